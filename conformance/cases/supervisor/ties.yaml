area: supervisor
op: supervisor
match: partial
cases:
  - id: budget-and-idle
    description: The budget wins a tie with the idle timeout.
    rules: [SUPERVISOR-12]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 100, idle_timeout_ms: 100}
      until: 5000
    expect:
      runs:
        - {reason: hard_timeout}

  - id: deadline-and-return
    description: Work that returns exactly at a deadline is too late.
    rules: [SUPERVISOR-12]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 100, on_interrupt: ignore}
        - {at: 0, do: run, run_id: b, idle_timeout_ms: 100, on_interrupt: ignore}
        - {at: 100, do: return, text: late}
        - {at: 100, do: return, run_id: b, text: late}
      until: 5000
    expect:
      runs:
        - {reason: hard_timeout, output: null}
        - {reason: failed, output: null}

  - id: deadline-and-emit
    description: A token that comes exactly at the idle timeout does not reset it.
    rules: [SUPERVISOR-12]
    input:
      timeline:
        - {at: 0, do: run, idle_timeout_ms: 100, on_interrupt: ignore}
        - {at: 100, do: emit, text: late}
      until: 5000
    expect:
      runs:
        - {reason: failed, output: null, interrupted_at: 100}

  - id: budget-and-stop
    description: The budget wins a tie with a stop.
    rules: [SUPERVISOR-12]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 100, on_interrupt: ignore}
        - {at: 100, do: stop}
      until: 5000
    expect:
      runs:
        - {reason: hard_timeout}
      stops: [false]

  - id: budget-and-end-of-grace
    description: A budget that is spent just as the work is abandoned still counts.
    rules: [SUPERVISOR-5, SUPERVISOR-12]
    input:
      timeline:
        - {at: 0, do: run, idle_timeout_ms: 100, grace_ms: 50, timeout_ms: 150, on_interrupt: ignore}
      until: 5000
    expect:
      runs:
        - {reason: hard_timeout, ended_at: 150}

  - id: stop-and-return
    description: A stop and a return at one instant count in their order.
    rules: [SUPERVISOR-12]
    input:
      timeline:
        - {at: 0, do: run, on_interrupt: ignore}
        - {at: 0, do: run, run_id: b}
        - {at: 10, do: stop}
        - {at: 10, do: return}
        - {at: 10, do: return, run_id: b}
        - {at: 10, do: stop, run_id: b}
      until: 5000
    expect:
      runs:
        - {reason: cancelled}
        - {reason: completed}
      stops: [true, false]
