area: busy_keys
op: live
match: partial
cases:
  - id: the-budget-counts-the-wait
    description: One turn's budget runs out in the queue. The next has only what is left of its own.
    rules: [BUSY-5]
    input:
      timeline:
        - {at: 0, do: run, key: chat}
        - {at: 0, do: run, run_id: b, key: chat, if_busy: queue, timeout_ms: 50}
        - {at: 0, do: run, run_id: c, key: chat, if_busy: queue, timeout_ms: 130, idle_timeout_ms: 40}
        - {at: 100, do: return}
      until: 1000
    expect:
      runs:
        - {reason: completed}
        - {reason: hard_timeout, began_at: null, ended_at: 50}
        - {reason: hard_timeout, began_at: 100, ended_at: 130}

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
