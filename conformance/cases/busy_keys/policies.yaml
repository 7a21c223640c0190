area: busy_keys
op: live
match: partial
cases:
  - id: supersede
    description: The new turn does not wait for the old one's clean-up.
    rules: [BUSY-1]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore}
        - {at: 10, do: run, run_id: b, key: chat, if_busy: supersede}
        - {at: 40, do: return}
      until: 100
    expect:
      runs: [{terminal: aborted/superseded, ended_at: 40}, {began_at: 10}]

  - id: take-over
    description: The new turn begins only when the old one has saved its history.
    rules: [BUSY-2]
    examples:
      - input:
          timeline: &take-over
            - {at: 0, do: run, key: chat, on_interrupt: ignore}
            - {at: 10, do: run, run_id: b, key: chat, if_busy: take_over}
            - {at: 40, do: return}
          until: 100
        expect: &taken-over
          runs: [{terminal: aborted/superseded, interrupted_at: 10, ended_at: 40}, {began_at: 40}]
      - input:
          ledger: &ledger {lease_ms: 300, tick_ms: 100, timeout_ms: 1000}
          timeline: *take-over
          until: 100
        expect: *taken-over

  - id: a-third-message
    description: A turn that is superseded while it waits never begins, and the last waits for the first.
    rules: [BUSY-2, BUSY-5]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, grace_ms: 50}
        - {at: 10, do: run, run_id: b, key: chat, if_busy: take_over}
        - {at: 20, do: run, run_id: c, key: chat, if_busy: take_over}
      until: 100
    expect:
      runs:
        - {abandoned: true, ended_at: 60}
        - {terminal: aborted/superseded, began_at: null, ended_at: 20}
        - {began_at: 60}

  - id: take-over-waits-for-children
    description: The old turn's sub-agents are part of its clean-up.
    rules: [BUSY-2]
    input:
      timeline:
        - {at: 0, do: run, key: chat}
        - {at: 0, do: run, run_id: child, parent: a, on_interrupt: ignore}
        - {at: 10, do: run, run_id: b, key: chat, if_busy: take_over}
        - {at: 40, do: return, run_id: child}
      until: 100
    expect:
      runs: [{ended_at: 40}, {terminal: aborted/superseded}, {began_at: 40}]

  - id: queue
    description: Turns go one at a time and in order, however each ends. Another key does not wait.
    rules: [BUSY-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, if_busy: queue}
        - {at: 10, do: run, run_id: z, key: chat, if_busy: queue}
        - {at: 10, do: run, run_id: b, key: chat, if_busy: queue}
        - {at: 10, do: run, run_id: other, key: elsewhere, if_busy: queue}
        - {at: 30, do: return}
        - {at: 50, do: throw, run_id: z, thrown: {type: KeyError}}
      until: 100
    expect:
      runs:
        - {reason: completed, began_at: 0}
        - {reason: failed, began_at: 30}
        - {began_at: 50}
        - {began_at: 10}

  - id: reject
    description: The caller learns who holds the key, and nothing is stored. A free key is taken.
    rules: [BUSY-4]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, run_id: z, key: chat, if_busy: reject}
        - {at: 0, do: run, key: chat, if_busy: queue}
        - {at: 10, do: run, run_id: b, key: chat, if_busy: reject}
        - {at: 20, do: return, run_id: z}
        - {at: 30, do: return}
        - {at: 40, do: run, run_id: c, key: chat, if_busy: reject}
      until: 100
    expect:
      runs:
        - {reason: completed}
        - {reason: completed}
        - {raised: key_busy, busy_with: [z, a], began_at: null, stored: null, sealed: false}
        - {began_at: 40}
      announced: [a, z]

  - id: mistakes
    description: A policy that is unknown, or that has no key to act on, is refused.
    rules: [BUSY-6]
    input:
      timeline:
        - {at: 0, do: run, key: chat, if_busy: takeover}
        - {at: 0, do: run, run_id: b, if_busy: queue}
      until: 100
    expect:
      runs: [{raised: unknown_if_busy}, {raised: invalid_id}]

  - id: a-start-that-spares
    description: The ledger starts a queued turn without superseding the one ahead.
    rules: [BUSY-7]
    op: ledger
    steps:
      - {do: start, run_id: a, key: chat}
      - {do: start, run_id: b, key: chat, supersede: false, expect: {key: chat}}
      - {do: get, run_id: a, expect: {terminal: null}}
