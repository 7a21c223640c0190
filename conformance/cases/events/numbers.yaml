area: events
op: events
match: partial
cases:
  - id: numbers-that-would-be-rounded
    description: Each is refused where it is written, and adds no event.
    rules: [EVENT-9]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: attach, run_id: a}
        - {at: 10, do: publish, name: n, value: {ids: [1234567890123456789]}}
        - {at: 10, do: publish, name: n, value: -9007199254740992}
        - {at: 10, do: publish, name: n, value: 1.23456789e20}
        - {at: 10, do: tool_call, message: x, id: c, name: ban, value: {user: 9007199254740993}}
        - {at: 10, do: tool_result, id: c, value: 1.2345678901234568e18}
        - {at: 20, do: return}
      until: 100
    expect:
      runs:
        - refused: ["not_json value.ids[0]", not_json value, not_json value, not_json input.user, not_json output]
      attachments: [{events: [{type: end}]}]

  - id: numbers-that-all-read-alike
    description: Large numbers are fine if they are round, or are written with an exponent everywhere.
    rules: [EVENT-9]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: attach, run_id: a}
        - {at: 10, do: publish, name: n, value: &all [9007199254740991, -1.5e18, 1e20, 100000000000000000000, 1e21, 6.02214076e23, 1e300]}
        - {at: 20, do: return}
      until: 100
    expect:
      attachments: [{events: [{value: *all}, {type: end}]}]
