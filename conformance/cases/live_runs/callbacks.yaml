area: live_runs
op: live
match: partial
cases:
  - id: on-stop
    description: A callback is called once, whatever signals follow. A late one is called at once.
    rules: [LIVE-4]
    input:
      timeline:
        - {at: 0, do: run, idle_timeout_ms: 20, on_interrupt: ignore}
        - {at: 10, do: on_stop}
        - {at: 30, do: stop}
        - {at: 40, do: on_stop}
        - {at: 50, do: return}
      until: 100
    expect:
      runs: [{reason: cancelled, called_back_at: [20, 40]}]

  - id: no-stop-no-call
    description: Work that ends by itself has nothing to cancel.
    rules: [LIVE-4]
    input:
      timeline: [{at: 0, do: run}, {at: 10, do: on_stop}, {at: 20, do: return}, {at: 30, do: stop}]
      until: 100
    expect:
      runs: [{reason: completed, called_back_at: []}]

  - id: a-callback-throws
    description: Its error is logged, and the other callbacks are still called.
    rules: [LIVE-4, LIVE-8]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: on_stop, thrown: {type: KeyError}}
        - {at: 10, do: on_stop}
        - {at: 20, do: stop}
      until: 100
    expect:
      runs: [{reason: cancelled, called_back_at: [20, 20], ended_at: 20}]
      warned: true

  - id: on-end
    description: Each outcome is announced once. A refusal is no outcome.
    rules: [LIVE-6]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: run, run_id: b}
        - {at: 0, do: run, run_id: c}
        - {at: 5, do: run}
        - {at: 10, do: stop, run_id: b}
        - {at: 20, do: return}
        - {at: 30, do: stop}
      until: 100
    expect: {announced: [a, b], open: [c]}

  - id: on-end-without-the-ledger
    description: An outcome that the ledger did not confirm is announced too, and the fault is logged.
    rules: [LIVE-6, LIVE-8]
    input:
      ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 50}
      timeline: [{at: 0, do: run}, {at: 10, do: outage, mode: refuse}, {at: 20, do: return}]
      until: 90
    expect: {runs: [{raised: unrecorded}], announced: [a], warned: true}

  - id: a-failed-heartbeat
    description: An outage that the run survives is still logged.
    rules: [LIVE-8]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: outage, mode: refuse}
        - {at: 150, do: restore}
        - {at: 160, do: return}
      until: 500
    expect: {runs: [{reason: completed, sealed: true}], warned: true}
