area: children
op: live
match: partial
cases:
  - id: a-grandchild-holds-the-idle-clock
    description: Its activity and its pause reach the topmost run, through a parent that has no idle timeout.
    rules: [CHILD-5]
    input:
      timeline:
        - {at: 0, do: run, idle_timeout_ms: 100}
        - {at: 10, do: run, run_id: b, parent: a}
        - {at: 20, do: run, run_id: c, parent: b}
        - {at: 110, do: touch, run_id: c}
        - {at: 200, do: pause, run_id: c}
        - {at: 500, do: resume, run_id: c}
      until: 1000
    expect: {runs: [{terminal: &idle timeout/idle (no activity within the idle timeout), interrupted_at: 600}, {terminal: *idle}, {terminal: *idle}]}

  - id: the-key-of-a-grandparent
    description: It is refused like that of a parent.
    rules: [CHILD-8]
    input:
      timeline:
        - {at: 0, do: run, key: chat}
        - {at: 10, do: run, run_id: b, parent: a}
        - {at: 20, do: run, run_id: c, parent: b, key: chat}
      until: 100
    expect: {runs: [{terminal: null}, {terminal: null}, {raised: key_of_ancestor}]}
