area: guards
op: guard
match: partial
cases:
  - id: a-request-about-a-tool-call
    description: It gets the tool and the input that the user saw, unless it has its own.
    rules: [GUARD-9]
    input:
      steps:
        - &begin {do: begin}
        - &pay {do: tool_call, id: a, name: pay, text: '{"cents": 125}'}
        - &tools {do: finish, text: tool_calls}
        - &end {do: end}
        - do: request_input
          requests:
            - {id: r, tool_call_id: a, input: null}
            - {id: s, tool_call_id: a, tool: refund, input: {cents: 5}}
    expect:
      code: input_required
      requests:
        - &filled {id: r, tool_call_id: a, tool: pay, input: {cents: 125}}
        - {id: s, tool_call_id: a, tool: refund, input: {cents: 5}}

  - id: an-id-that-comes-again
    description: The latest call with an id decides whether its request and its result are shown.
    rules: [GUARD-2, GUARD-9]
    input:
      steps:
        - {do: begin, shown: false}
        - *pay
        - *tools
        - *end
        - *begin
        - *pay
        - *tools
        - *end
        - {do: request_input, requests: [{id: r, tool_call_id: a}]}
        - {do: tool_result, id: a, output: 1}
    expect: {requests: [*filled], events: [{type: tool_call}, {type: tool_result}]}

  - id: odd-requests
    description: Whatever a framework asks, the run pauses and does not fail.
    rules: [GUARD-9]
    examples:
      - input: {steps: [{do: request_input, requests: [{value: [1]}]}]}
        expect: {requests: [{id: unknown, value: [1]}]}
      - input: {steps: [{do: request_input, requests: [{id: 1, tool_call_id: 2, tool: 3, kind: 4, own: 5}]}]}
        expect: {requests: [{id: "1", tool_call_id: "2", tool: "3", kind: "4", own: 5}]}
      - input: {steps: [{do: request_input, requests: [{id: r, message: {ask: [é]}}]}]}
        expect: {requests: [{message: '{"ask":["é"]}'}]}
      - input: {steps: [{do: request_input, requests: []}]}
        expect: {code: input_required}

  - id: requests-that-are-too-large
    description: The longest values are cut and marked, and the others stay whole.
    rules: [GUARD-10]
    examples:
      - input:
          steps:
            - do: request_input
              requests: [{id: r, value: [{$repeat: [x, 1000000]}]}, {id: s, value: [{$repeat: [y, 99996]}]}]
        expect:
          requests: [{value: {$repeat: ['["', 1, x, 99998]}, cut: true}, {value: [{$repeat: [y, 99996]}]}]
      - input:
          steps:
            - {do: request_input, requests: [{id: r, value: {$repeat: [x, 950000]}}]}
            - {do: request_input, requests: [{id: s, value: &long {$repeat: [y, 100000]}}]}
        expect: {requests: [{value: {$repeat: [x, 950000]}}, {value: {$repeat: [y, 10000]}, cut: true}]}
      - input:
          steps:
            - {do: request_input, requests: [{id: r, value: {$repeat: [x, 995000]}}]}
            - {do: request_input, requests: [{id: s, value: *long}]}
        expect: {requests: [{id: r}, {value: {$repeat: [y, 1000]}}]}
      - input:
          steps:
            - {do: request_input, requests: [{id: r, value: {$repeat: [x, 999300]}}]}
            - {do: request_input, requests: [{id: &id {$repeat: [s, 200]}, value: *long}]}
        expect: {requests: [{id: r}, {id: *id, value: {$repeat: [y, 100]}}]}

  - id: arguments-that-are-too-large
    description: The tool still runs on all of them, but its event has only their beginning.
    rules: [GUARD-10]
    examples:
      - input: {steps: [*begin, {<<: *pay, text: {$repeat: ['"', 1, x, 999998, '"', 1]}}, *tools, *end]}
        expect: {code: null, events: [{input: {$repeat: [x, 999998]}}]}
      - input: {steps: [*begin, {<<: *pay, text: {$repeat: ['"', 1, x, 999999, '"', 1]}}, *tools, *end]}
        expect: {code: null, events: [{input: {$repeat: ['"', 1, x, 124999]}}]}
      - input: {steps: [*begin, {<<: *pay, text: {$repeat: [x, 125001]}}, *tools, *end]}
        expect: {events: [{input: {$repeat: [x, 125000]}}]}
