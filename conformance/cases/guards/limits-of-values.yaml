area: guards
op: guard
match: partial
cases:
  - id: deep-arguments
    description: Arguments that are too deep to be JSON are given as text, and are not whole.
    rules: [GUARD-2, GUARD-3, GUARD-9]
    examples:
      - input:
          steps:
            - &begin {do: begin}
            - &deep {do: tool_call, id: a, name: pay, text: &levels-101 {$repeat: ["[", 101, "]", 101]}}
            - &tools {do: finish, text: tool_calls}
            - &end {do: end}
            - &ask {do: request_input, requests: [{id: r, tool_call_id: a}]}
        expect: {events: [{input: *levels-101}], requests: [{input: *levels-101}]}
      - input: {accept: [no_finish_reason], steps: [*begin, *deep, *end]}
        expect: {raised: [{code: provider_error}]}

  - id: deep-requests
    description: The list and the request are two of the 100 levels, and a value that would pass them becomes its JSON.
    rules: [GUARD-9]
    input:
      steps:
        - do: request_input
          requests: [{id: r, input: {$repeat: ["[", 98, "]", 98]}}, {id: s, input: &levels-99 {$repeat: ["[", 99, "]", 99]}}]
    expect:
      requests:
        - input: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[
            ]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]
        - input: *levels-99

  - id: no-room-for-a-request
    description: The run still pauses, with the requests that it had.
    rules: [GUARD-10]
    input:
      steps:
        - {do: request_input, requests: [{id: r, value: {$repeat: [x, 999970]}}]}
        - {do: request_input, requests: [{id: s, value: {$repeat: [y, 100]}}]}
    expect: {code: input_required, requests: [{id: r}]}

  - id: long-names
    description: An id or a name is cut to the length of an id.
    rules: [GUARD-2, LEDGER-12]
    input: {steps: [*begin, {do: tool_call, id: &long {$repeat: [a, 513]}, name: *long}, *tools, *end]}
    expect: {events: [{id: &cut {$repeat: [a, 512]}, name: *cut}]}

  - id: a-question-that-rounds
    description: A request's own question and input are kept where the arguments have no long number.
    rules: [GUARD-9, GUARD-11]
    input:
      steps:
        - *begin
        - {do: tool_call, id: a, name: pay, text: '{"cents": 125}'}
        - *tools
        - *end
        - do: request_input
          requests:
            - {id: r, tool_call_id: a, message: "Pay 125, or 1.5e+30?", input: [1.5e+30]}
            - {id: s, tool_call_id: a, message: [125]}
    expect: {requests: [{message: "Pay 125, or 1.5e+30?", input: [1.5e+30]}, {message: "[125]"}]}

  - id: a-deep-output
    description: An output that is too deep to be a value is given as its JSON, so nothing of it is lost.
    rules: [GUARD-2]
    input:
      steps:
        - do: tool_result
          id: a
          output: {a: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[
            true]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]}
    expect: {events: [{output: {$repeat: ['{"a":', 1, "[", 100, "true", 1, "]", 100, "}", 1]}}]}
