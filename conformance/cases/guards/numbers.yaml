area: guards
op: guard
match: partial
cases:
  - id: a-long-id-in-arguments
    description: The event and the approval show the digits that the model wrote, and the arguments count as whole.
    rules: [GUARD-11]
    examples:
      - input:
          accept: [no_finish_reason]
          steps:
            - &begin {do: begin}
            - {do: tool_call, id: a, name: ban, text: &id '{"user": 1234567890123456789}'}
            - &end {do: end}
            - &ask {do: request_input, requests: [{id: r, tool_call_id: a}]}
        expect: {code: input_required, events: [{input: *id}], requests: [{input: *id}]}
      - input:
          steps: [*begin, {do: tool_call, id: a, name: ban, text: &near "[9007199254741001]"}, &tools {do: finish, text: tool_calls}, *end, *ask]
        expect: {events: [{input: *near}], requests: [{input: *near}]}
      - input:
          steps: [*begin, {do: tool_call, id: a, name: ban, text: &long "[1234567890123456789012345]"}, *tools, *end, *ask]
        expect: {events: [{input: *long}], requests: [{input: *long}]}

  - id: digits-that-are-no-long-id
    description: Digits in text and in a fraction leave the arguments a value.
    rules: [GUARD-11]
    input:
      steps:
        - *begin
        - {do: tool_call, id: a, name: ban, text: '["\" 1234567890123456789", 0.30000000000000004, 1e20]'}
        - *tools
        - *end
    expect: {events: [{input: ['" 1234567890123456789', 0.30000000000000004, 1e20]}]}

  - id: a-long-id-in-an-output
    description: The run goes on.
    rules: [GUARD-11]
    input:
      steps:
        - {do: tool_result, id: a, output: {user: 1234567890123456789}}
        - {do: request_input, requests: [{id: r, value: 1234567890123456789}]}
    expect: {code: input_required, events: [{type: tool_result}], requests: [{id: r}]}
