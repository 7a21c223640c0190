area: supervisor
op: supervisor
match: partial
cases:
  - id: budget
    description: Activity does not extend the budget, and the partial output is kept.
    rules: [SUPERVISOR-4, SUPERVISOR-5]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 100}
        - {at: 50, do: emit, text: Hel}
        - {at: 99, do: emit, text: lo}
      until: 5000
    expect:
      runs:
        - {reason: hard_timeout, output: Hello, error: null, interrupted_at: 100, ended_at: 100}

  - id: budget-then-teardown-throws
    description: An error in the teardown does not downgrade the timeout.
    rules: [SUPERVISOR-3, SUPERVISOR-5]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 100, on_interrupt: throw}
      until: 5000
    expect:
      runs:
        - {reason: hard_timeout, error: null}

  - id: budget-then-late-value
    description: What the work emits or returns after the budget is not the output.
    rules: [SUPERVISOR-3, SUPERVISOR-4]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 100, on_interrupt: ignore}
        - {at: 50, do: emit, text: Hel}
        - {at: 110, do: emit, text: lo}
        - {at: 120, do: return, text: Hello}
      until: 5000
    expect:
      runs:
        - {reason: hard_timeout, output: Hel, ended_at: 120}

  - id: budget-while-busy
    description: Work that hogs the event loop past its budget has still spent it.
    rules: [SUPERVISOR-5]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 100}
        - {at: 150, do: return, text: late, busy: true}
      until: 5000
    expect:
      runs:
        - {reason: hard_timeout, output: null, ended_at: 150}

  - id: very-long-budget
    description: A budget of 30 days does not fire early.
    rules: [SUPERVISOR-5, SUPERVISOR-13]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 2592000000}
      until: 3000000000
    expect:
      runs:
        - {reason: hard_timeout, ended_at: 2592000000}

  - id: stall
    description: The idle clock restarts on each emit and touch, and a stall is a failure.
    rules: [SUPERVISOR-6]
    input:
      timeline:
        - {at: 0, do: run, idle_timeout_ms: 100}
        - {at: 90, do: emit, text: Hel}
        - {at: 180, do: touch}
      until: 5000
    expect:
      runs:
        - {reason: failed, output: Hel, terminal: timeout/idle (no activity within the idle timeout), ended_at: 280}

  - id: long-tool
    description: The idle clock waits during a pause, and restarts after it.
    rules: [SUPERVISOR-7]
    input:
      timeline:
        - {at: 0, do: run, idle_timeout_ms: 100}
        - {at: 90, do: pause}
        - {at: 1030, do: resume}
      until: 5000
    expect:
      runs:
        - {reason: failed, ended_at: 1130}

  - id: overlapping-pauses
    description: There is no idle timeout until the last of several waits has ended.
    rules: [SUPERVISOR-7]
    input:
      timeline:
        - {at: 0, do: run, idle_timeout_ms: 100}
        - {at: 10, do: pause}
        - {at: 20, do: pause}
        - {at: 30, do: resume}
        - {at: 1030, do: resume}
      until: 5000
    expect:
      runs:
        - {reason: failed, ended_at: 1130}

  - id: pause-spends-the-budget
    description: A pause does not hold the budget.
    rules: [SUPERVISOR-7]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 500, idle_timeout_ms: 100}
        - {at: 10, do: pause}
      until: 5000
    expect:
      runs:
        - {reason: hard_timeout, ended_at: 500}

  - id: abandoned
    description: Work that ignores its interruption is abandoned after the grace period.
    rules: [SUPERVISOR-11]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 100, grace_ms: 50, on_interrupt: ignore}
        - {at: 0, do: run, run_id: b, timeout_ms: 100, on_interrupt: ignore}
        - {at: 0, do: run, run_id: c, timeout_ms: 100, grace_ms: null, on_interrupt: ignore}
        - {at: 200, do: return, text: late}
        - {at: 4000, do: return, run_id: c}
      until: 5000
    expect:
      runs:
        - {reason: hard_timeout, output: null, interrupted_at: 100, ended_at: 150}
        - {reason: hard_timeout, ended_at: 1100}
        - {reason: hard_timeout, ended_at: 4000}

  - id: grace-is-not-extended
    description: A stronger signal in the grace period changes the ending, but not its time.
    rules: [SUPERVISOR-3, SUPERVISOR-11]
    input:
      timeline:
        - {at: 0, do: run, idle_timeout_ms: 100, grace_ms: 50, on_interrupt: ignore}
        - {at: 140, do: stop}
        - {at: 160, do: stop}
      until: 5000
    expect:
      runs:
        - {reason: cancelled, interrupted_at: 100, ended_at: 150}
      stops: [true, false]
