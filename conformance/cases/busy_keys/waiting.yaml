area: busy_keys
op: live
match: partial
cases:
  - id: the-budget-begins-with-the-work
    description: Three turns that each need two thirds of their budget all complete, and a fourth has its whole budget.
    rules: [BUSY-5, SUPERVISOR-5]
    examples:
      - input: &three-turns
          timeline:
            - &turn {at: 0, do: run, run_id: a, key: chat, if_busy: queue, timeout_ms: 120, idle_timeout_ms: 130}
            - {<<: *turn, run_id: b}
            - {<<: *turn, run_id: c}
            - {<<: *turn, run_id: d}
            - {at: 80, do: return}
            - {at: 160, do: return, run_id: b}
            - {at: 240, do: return, run_id: c}
          until: 1000
        expect: &all-complete
          runs:
            - {reason: completed}
            - {reason: completed, began_at: 80}
            - {reason: completed, began_at: 160}
            - {reason: hard_timeout, began_at: 240, ended_at: 360}
      - {input: {<<: *three-turns, ledger: {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}}, expect: *all-complete}

  - id: a-stop-empties-the-queue
    description: A stop by key ends the waiting turns too, so that none of them begins.
    rules: [BUSY-5]
    input:
      timeline:
        - {at: 0, do: run, key: chat}
        - {at: 0, do: run, run_id: b, key: chat, if_busy: queue}
        - {at: 10, do: stop, key: chat}
      until: 100
    expect:
      runs: [{reason: cancelled}, {reason: cancelled, began_at: null, ended_at: 10}]

  - id: a-drain-works-off-the-queue
    description: Turns that were already waiting are open runs, and get their chance.
    rules: [BUSY-5, LIVE-7]
    input:
      timeline:
        - {at: 0, do: run, key: chat}
        - {at: 0, do: run, run_id: b, key: chat, if_busy: queue}
        - {at: 0, do: run, run_id: c, key: chat, if_busy: queue}
        - {at: 10, do: drain, wait_ms: 100}
        - {at: 20, do: return}
      until: 1000
    expect:
      runs: [{reason: completed}, {reason: aborted, began_at: 20}, {reason: aborted, began_at: null}]

  - id: waiting-in-the-ledger
    description: A waiting turn keeps its lease, and can be stopped from another process.
    rules: [BUSY-3, BUSY-5]
    input:
      ledger: {lease_ms: 300, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: run, key: chat}
        - {at: 0, do: run, run_id: b, key: chat, if_busy: queue}
        - {at: 0, do: run, run_id: c, key: chat, if_busy: queue}
        - {at: 1950, do: elsewhere, step: {do: recover}}
        - {at: 1950, do: elsewhere, step: {do: observe, run_id: b, terminal: aborted/external}}
        - {at: 2500, do: return}
      until: 3000
    expect:
      runs:
        - {reason: completed}
        - {reason: cancelled, began_at: null, ended_at: 2000}
        - {reason: null, began_at: 2500}
