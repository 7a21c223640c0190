area: live_runs
op: live
match: partial
cases:
  - id: the-budget-waits
    description: A person's approval costs no budget. The other 70 ms are left afterwards.
    rules: [LIVE-5]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 100, idle_timeout_ms: 80}
        - {at: 30, do: pause, budget: true}
        - {at: 5000, do: resume}
      until: 9000
    expect:
      runs: [{reason: hard_timeout, ended_at: 5070}]

  - id: overlapping-pauses
    description: The budget goes on when the last pause that holds it ends, even within a plain pause.
    rules: [LIVE-5]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 100}
        - {at: 10, do: pause, budget: true}
        - {at: 20, do: pause, budget: true}
        - {at: 30, do: pause}
        - {at: 200, do: resume}
        - {at: 400, do: resume}
      until: 9000
    expect:
      runs: [{reason: hard_timeout, ended_at: 490}]

  - id: a-spent-budget-stays-spent
    description: A pause that begins after the deadline does not save the run.
    rules: [LIVE-5]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 100}
        - {at: 150, do: pause, budget: true, busy: true}
      until: 9000
    expect:
      runs: [{reason: hard_timeout, ended_at: 150}]

  - id: a-drain-that-waits
    description: A short run finishes, a long one is aborted, and a new one is turned away.
    rules: [LIVE-7]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: run, run_id: long, key: chat}
        - {at: 10, do: drain, wait_ms: 100}
        - {at: 20, do: run, run_id: new, key: chat}
        - {at: 50, do: return}
      until: 1000
    expect:
      runs:
        - {reason: completed}
        - {reason: aborted, interrupted_at: 110}
        - {reason: aborted, began_at: null, ended_at: 20}
      drains: [110]

  - id: a-drain-ends-early
    description: It does not wait for longer than its runs need.
    rules: [LIVE-7]
    input:
      timeline: [{at: 0, do: run}, {at: 10, do: drain, wait_ms: 100}, {at: 50, do: return}]
      until: 1000
    expect: {drains: [50]}

  - id: a-second-drain
    description: A second request to shut down need not wait as the first does.
    rules: [LIVE-7]
    input:
      timeline:
        - {at: 0, do: run, on_interrupt: ignore}
        - {at: 10, do: drain, wait_ms: 500}
        - {at: 20, do: drain, wait_ms: 0}
        - {at: 30, do: return}
      until: 1000
    expect: {runs: [{reason: aborted, interrupted_at: 20}], drains: [30, 30]}
