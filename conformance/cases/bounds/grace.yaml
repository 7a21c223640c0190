area: bounds
op: live
match: partial
cases:
  - id: a-parent-waits-for-its-child
    description: The parent cannot end before its slow child, so its own grace counts from the child's end.
    rules: [BOUND-2]
    examples:
      - input:
          timeline:
            - {at: 0, do: run, grace_ms: 100, on_interrupt: ignore}
            - {at: 0, do: run, run_id: child, parent: a, grace_ms: 500, on_interrupt: ignore}
            - {at: 10, do: stop}
            - {at: 300, do: return, run_id: child}
            - {at: 390, do: return}
          until: 1000
        expect: {runs: [{abandoned: false, ended_at: 390}, {abandoned: false}], warned: false}
      - input:
          timeline:
            - {at: 0, do: run, grace_ms: 100, on_interrupt: ignore}
            - {at: 0, do: run, run_id: child, parent: a, grace_ms: 500, on_interrupt: ignore}
            - {at: 10, do: stop}
            - {at: 300, do: return, run_id: child}
          until: 1000
        expect: {runs: [{abandoned: true, ended_at: 400}, {abandoned: false}]}

  - id: a-chain-takes-one-grace
    description: A child that is abandoned gives its parent no more time.
    rules: [BOUND-2]
    input:
      timeline:
        - {at: 0, do: run, grace_ms: 100, on_interrupt: ignore}
        - {at: 0, do: run, run_id: b, parent: a, grace_ms: 100, on_interrupt: ignore}
        - {at: 0, do: run, run_id: c, parent: b, grace_ms: 100, on_interrupt: ignore}
        - {at: 10, do: stop}
      until: 1000
    expect:
      runs: [&abandoned {abandoned: true, ended_at: 110}, *abandoned, *abandoned]
