area: shared_runs
op: live
match: partial
cases:
  - id: the-ledger-keeps-the-outcome
    description: It keeps what the work returned if that ending stands, and else what was emitted.
    rules: [SHARE-1]
    input:
      ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      keep_output: true
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: run, run_id: b}
        - {at: 0, do: run, run_id: c}
        - {at: 0, do: run, run_id: d, tags: {chat: 42}}
        - {at: 5, do: emit, text: Hel}
        - {at: 5, do: emit, run_id: b, text: Hel}
        - {at: 10, do: elsewhere, step: {do: observe, run_id: b, terminal: aborted/external}}
        - {at: 20, do: return, text: Hello}
        - {at: 20, do: return, run_id: b, text: Hello}
        - {at: 20, do: request_input, run_id: c}
        - {at: 20, do: return, run_id: c}
      until: 50
    expect:
      runs:
        - {output: Hello, kept: {reason: completed, output: Hello}}
        - {output: Hel, kept: {reason: cancelled, output: Hel}}
        - {kept: {code: input_required, output: null}}
        - {raised: invalid_tags, began_at: null, kept: null}

  - id: outputs-are-kept-by-default
    description: Another process gets the answer with no option. An output that is not kept is marked.
    rules: [SHARE-1, MEMORY-8]
    examples:
      - input: &outputs
          ledger: *ledger
          timeline:
            - {at: 0, do: run}
            - {at: 0, do: run, run_id: b, deliver: true}
            - {at: 0, do: run, run_id: c}
            - {at: 5, do: emit, text: Hel}
            - {at: 10, do: throw, thrown: {type: KeyError}}
            - {at: 10, do: return, run_id: b, text: Hello}
            - {at: 10, do: return, run_id: c, text: Hi}
          until: 50
        expect:
          runs: [{kept: {output: Hel, code: KeyError}}, {kept: {output: Hello}}, {kept: {output: Hi}}]
      - input: {<<: *outputs, keep_output: false}
        expect:
          runs:
            - {output: Hel, kept: {output: null, output_missing: true, code: KeyError}}
            - {kept: {output: Hello}}
            - {output: Hi, kept: {output: null, output_missing: true}}

  - id: behind-another-process
    description: A queued turn and one that takes over both begin only when the other process has sealed its run.
    rules: [SHARE-2]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: x, key: one}}
        - {at: 0, do: elsewhere, step: {do: start, run_id: y, key: two}}
        - {at: 0, do: run, key: one, if_busy: queue}
        - {at: 0, do: run, run_id: b, key: two, if_busy: take_over}
        - {at: 0, do: wait, run_id: y}
        - {at: 10, do: elsewhere, step: {do: start, run_id: later, key: one, supersede: false}}
        - {at: 150, do: elsewhere, step: {do: finish, run_id: x, terminal: ok/completion}}
        - {at: 250, do: elsewhere, step: {do: finish, run_id: y, terminal: ok/completion}}
      until: 500
    expect:
      runs: [{began_at: 200}, {began_at: 300}]
      waits: [{outcome: {terminal: aborted/superseded}}]

  - id: another-process-in-between
    description: Turns keep their order of arrival when the processes alternate.
    rules: [SHARE-2]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, key: chat, if_busy: queue}
        - {at: 0, do: elsewhere, step: {do: start, run_id: x, key: chat, supersede: false}}
        - {at: 0, do: run, run_id: b, key: chat, if_busy: queue}
        - {at: 10, do: return}
        - {at: 150, do: elsewhere, step: {do: finish, run_id: x, terminal: ok/completion}}
      until: 500
    expect:
      runs: [{began_at: 0}, {began_at: 210}]

  - id: rejected-for-another-process
    description: The key is busy until the other owner's lease has run out, and nothing is stored meanwhile.
    rules: [SHARE-2, SHARE-4]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: y, key: chat, lease_ms: 100}}
        - {at: 0, do: elsewhere, step: {do: start, run_id: x, key: chat, lease_ms: 100, supersede: false}}
        - {at: 99, do: run, key: chat, if_busy: reject}
        - {at: 100, do: run, key: chat, if_busy: reject}
        - {at: 100, do: wait, run_id: x}
      until: 150
    expect:
      runs: [{raised: key_busy, busy_with: [y, x]}, {began_at: 100}]
      waits: [{outcome: {error: owner lost}}]

  - id: a-dead-owner-ahead
    description: It holds the key, and keeps a waiter waiting, only until its lease has run out.
    rules: [SHARE-4]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: x, key: chat, lease_ms: 250}}
        - {at: 0, do: elsewhere, step: {do: start, run_id: x2, key: chat, lease_ms: 250, supersede: false}}
        - {at: 0, do: elsewhere, step: {do: start, run_id: x3, key: chat, lease_ms: 250, supersede: false}}
        - {at: 0, do: elsewhere, step: {do: start, run_id: y, lease_ms: 350}}
        - {at: 0, do: run, key: chat, if_busy: queue}
        - {at: 0, do: wait, run_id: y}
      until: 500
    expect:
      runs: [{began_at: 300}]
      waits: [{outcome: {reason: failed, error: owner lost}, ended_at: 400}]

  - id: waiting
    description: A wait is for a run of this process, a sealed one, one that has yet to start, or one that never ends.
    rules: [SHARE-3]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: elsewhere, step: {do: finish, run_id: sealed, terminal: ok/completion, output: Hi}}
        - {at: 0, do: wait}
        - {at: 0, do: wait, run_id: sealed}
        - {at: 10, do: wait, run_id: later}
        - {at: 10, do: wait, run_id: never, timeout_ms: 25}
        - {at: 20, do: return, text: done}
        - {at: 30, do: outage, mode: refuse}
        - {at: 50, do: elsewhere, step: {do: finish, run_id: later, terminal: aborted/external}}
        - {at: 150, do: restore}
      until: 500
    expect:
      waits:
        - {outcome: {output: done}, ended_at: 20}
        - {outcome: {output: Hi}, ended_at: 0}
        - {outcome: {reason: cancelled}, ended_at: 210}
        - {raised: TimeoutError, ended_at: 35}

  - id: without-a-ledger
    description: Only the supervisor's own runs can be waited for, and nothing can be delivered.
    rules: [SHARE-3, SHARE-6]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: run, run_id: b, deliver: true}
        - {at: 0, do: wait}
        - {at: 0, do: wait, run_id: x}
        - {at: 0, do: deliver}
        - {at: 10, do: return}
      until: 50
    expect:
      runs: [{reason: completed}, {raised: needs_a_ledger}]
      waits: [{outcome: {reason: completed}}, {raised: needs_a_ledger}]
      consumers: [needs_a_ledger]

  - id: recovery-from-time-to-time
    description: The run whose lease ended before the drain is sealed, and the later one is not.
    rules: [SHARE-5]
    input:
      ledger: *ledger
      recover_every_ms: 200
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: x, lease_ms: 350}}
        - {at: 0, do: elsewhere, step: {do: start, run_id: y, lease_ms: 450}}
        - {at: 10, do: run, run_id: x}
        - {at: 10, do: run, run_id: y}
        - {at: 500, do: drain}
      until: 2000
    expect:
      runs: [{stored: timeout/idle (owner lost), sealed: true}, {stored: null}]
      warned: true

  - id: any-supervisor-recovers
    description: With no option, it ends a dead owner's run within a third of its own lease.
    rules: [SHARE-5]
    input:
      ledger: *ledger
      timeline: [{at: 10, do: elsewhere, step: {do: start, run_id: a, lease_ms: 500}}, {at: 20, do: run}]
      until: 1000
    expect: {runs: [{raised: already_started, stored: timeout/idle (owner lost), sealed: true}]}

  - id: abandoned-in-the-ledger
    description: Another process learns that the work may still be going.
    rules: [MEMORY-8]
    input:
      ledger: *ledger
      timeline: [{at: 0, do: run, on_interrupt: ignore, grace_ms: 50}, {at: 10, do: stop}]
      until: 1000
    expect: {runs: [{abandoned: true, kept: {reason: cancelled, abandoned: true}}]}
