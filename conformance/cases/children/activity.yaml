area: children
op: live
match: partial
cases:
  - id: a-busy-grandchild
    description: Activity below holds off the idle clock, but the text stays the child's own.
    rules: [CHILD-5]
    input:
      timeline:
        - {at: 0, do: run, idle_timeout_ms: 50}
        - {at: 40, do: run, run_id: b, parent: a}
        - {at: 80, do: run, run_id: c, parent: b}
        - {at: 120, do: emit, run_id: c, text: Hel}
        - {at: 160, do: touch, run_id: c}
        - {at: 200, do: return, run_id: c}
      until: 1000
    expect:
      runs:
        - {terminal: &idle timeout/idle (no activity within the idle timeout), output: null, ended_at: 250}
        - {terminal: *idle}
        - {reason: completed, output: Hel}

  - id: a-paused-child
    description: A child's pause holds its parent's idle clock, but never its parent's budget.
    rules: [CHILD-5]
    input:
      timeline:
        - {at: 0, do: run, idle_timeout_ms: 50, timeout_ms: 300}
        - {at: 10, do: run, run_id: b, parent: a}
        - {at: 20, do: pause, run_id: b, budget: true}
      until: 1000
    expect:
      runs: [{reason: hard_timeout, ended_at: 300}, {reason: hard_timeout}]

  - id: abandoned-in-a-pause
    description: A child that is gone holds nothing, whatever its work still does.
    rules: [CHILD-5]
    input:
      timeline:
        - {at: 0, do: run, idle_timeout_ms: 50}
        - {at: 0, do: run, run_id: b, parent: a, timeout_ms: 100, grace_ms: 10, on_interrupt: ignore}
        - {at: 20, do: pause, run_id: b}
        - {at: 140, do: touch, run_id: b}
      until: 1000
    expect:
      runs: [{terminal: *idle, ended_at: 160}, {abandoned: true, ended_at: 110}]

  - id: not-downwards
    description: A busy parent does not keep a silent child alive.
    rules: [CHILD-5]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: run, run_id: b, parent: a, idle_timeout_ms: 50}
        - {at: 10, do: pause}
        - {at: 40, do: touch}
      until: 1000
    expect:
      runs: [{reason: null}, {terminal: *idle, ended_at: 50}]
