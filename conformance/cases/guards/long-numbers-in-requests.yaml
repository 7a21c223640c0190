area: guards
op: guard
match: partial
cases:
  - id: an-input-that-was-parsed
    description: A request that repeats the arguments has the model's digits, also where parsing them has rounded a number.
    rules: [GUARD-11]
    examples:
      - input:
          steps:
            - &begin {do: begin}
            - &ban {do: tool_call, id: a, name: ban, text: &near "[10000000000000000001]"}
            - &tools {do: finish, text: tool_calls}
            - &end {do: end}
            - {do: request_input, requests: [{id: r, tool_call_id: a, input: [10000000000000000001]}]}
        expect: {requests: [{input: *near}]}
      - input:
          steps: [*begin, {<<: *ban, text: &far "[1000000000000000000000001]"}, *tools, *end,
                  {do: request_input, requests: [{id: r, tool_call_id: a, input: [1000000000000000000000001]}]}]
        expect: {requests: [{input: *far}]}

  - id: what-is-a-requests-own
    description: An input and a question that do not repeat the long number stay as they are.
    rules: [GUARD-9, GUARD-11]
    input:
      steps:
        - *begin
        - *ban
        - *tools
        - *end
        - do: request_input
          requests:
            - {id: r, tool_call_id: a, input: [5], message: &question "10000000000000000000e+5, or 10000000000000000001?"}
            - {id: s, tool_call_id: a, input: card 1234567812345678}
    expect: {requests: [{input: [5], message: *question}, {input: card 1234567812345678}]}
