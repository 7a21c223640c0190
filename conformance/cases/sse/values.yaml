area: sse
op: sse
match: partial
cases:
  - id: empty-values-are-values
    description: Zero, false and empty text are sent as they are, as an input, an output and a published value.
    rules: [SSE-9, SSE-11, SSE-3]
    examples:
      - input:
          protocol: ai-sdk
          events: &with-zero
            - {type: tool_call, message: 1, id: c, name: pay, input: 0}
            - {type: tool_result, id: c, output: 0}
            - {type: data, name: n, value: 0}
        expect: [{}, {}, {input: 0}, {output: 0}, {data: 0}, {}, {}, {}, {}, {type: error}]
      - input: {protocol: ag-ui, events: *with-zero}
        expect: [{}, {}, {delta: "0"}, {}, {content: "0"}, {value: 0}, {type: RUN_ERROR}]
      - input: {protocol: events, events: *with-zero}
        expect: [{input: 0}, {output: 0}, {value: 0}, {type: error}]
      - input:
          protocol: ai-sdk
          events: &with-false
            - {type: tool_call, message: 1, id: c, name: pay, input: false}
            - {type: tool_result, id: c, output: false}
            - {type: data, name: n, value: false}
        expect: [{}, {}, {input: false}, {output: false}, {data: false}, {}, {}, {}, {}, {type: error}]
      - input: {protocol: ag-ui, events: *with-false}
        expect: [{}, {}, {delta: "false"}, {}, {content: "false"}, {value: false}, {type: RUN_ERROR}]
      - input: {protocol: events, events: *with-false}
        expect: [{input: false}, {output: false}, {value: false}, {type: error}]
      - input:
          protocol: ai-sdk
          events: &with-empty-text
            - {type: tool_call, message: 1, id: c, name: pay, input: ""}
            - {type: tool_result, id: c, output: ""}
            - {type: data, name: n, value: ""}
        expect: [{}, {}, {input: ""}, {output: ""}, {data: ""}, {}, {}, {}, {}, {type: error}]
      - input: {protocol: ag-ui, events: *with-empty-text}
        expect: [{}, {}, {delta: '""'}, {}, {content: ""}, {value: ""}, {type: RUN_ERROR}]
      - input: {protocol: events, events: *with-empty-text}
        expect: [{input: ""}, {output: ""}, {value: ""}, {type: error}]

  - id: an-empty-error-is-an-error
    description: The tool has failed, though it gave no words.
    rules: [SSE-3, SSE-11]
    examples:
      - input:
          protocol: ai-sdk
          options: {errors: true}
          events: &failed [&call {type: tool_call, message: 1, id: c, name: pay}, {type: tool_result, id: c, error: ""}]
        expect: [{}, {}, {}, {type: tool-output-error, errorText: ""}, {}, {}, {}, {}, {}]
      - input: {protocol: ag-ui, options: {errors: true}, events: *failed}
        expect: [{}, {}, {}, {}, {content: '{"error":""}'}, {}]
      - input: {protocol: events, events: *failed}
        expect: [{}, {error: The tool failed.}, {}]

  - id: a-result-of-zero-or-false
    description: It is a JSON result like any other.
    rules: [SSE-6, SSE-9, SSE-12]
    examples:
      - input: {protocol: ai-sdk, events: &gives-0 [{type: end, outcome: {reason: completed, output: "0", output_json: true}}]}
        expect: [{}, {type: data-result, data: 0}, {}, {type: finish}]
      - input: {protocol: ag-ui, events: *gives-0}
        expect: [{}, {result: 0}]
      - input: {protocol: ai-sdk, events: &gives-false [{type: end, outcome: {reason: completed, output: "false", output_json: true}}]}
        expect: [{}, {type: data-result, data: false}, {}, {type: finish}]
      - input: {protocol: ag-ui, events: *gives-false}
        expect: [{}, {result: false}]

  - id: empty-values-in-requests
    description: A request keeps a value of zero, false or empty text, and a message that is empty.
    rules: [SSE-10, SSE-12, SSE-13]
    examples:
      - input:
          protocol: ai-sdk
          events: &asks
            - {type: end, outcome: {reason: completed, code: input_required, requests: &requests [{id: z, value: 0}, {id: "10", value: false}, {id: "9", value: "", message: ""}]}}
        expect: [{}, {data: {id: z, value: 0}}, {data: {id: "10", value: false}}, {data: {id: "9", value: "", message: ""}}, {}, {}]
      - input: {protocol: ag-ui, events: *asks}
        expect: [{}, {outcome: {interrupts: [{metadata: {value: 0}}, {metadata: {value: false}}, {message: "", metadata: {value: ""}}]}}]
      - input: {protocol: events, events: *asks}
        expect: [{outcome: {requests: *requests}}]

  - id: empty-answers-of-a-client
    description: Zero, false and empty text are a client's results. Zero does not deny an approval.
    rules: [SSE-8]
    input:
      protocol: ai-sdk
      earlier:
        - run_id: p
          answers: {a: 0, b: false, c: "", d: 0}
          events:
            - type: end
              outcome:
                reason: completed
                code: input_required
                requests:
                  - {id: a, tool_call_id: a, tool: ask, kind: client_tool}
                  - {id: b, tool_call_id: b, tool: ask, kind: client_tool}
                  - {id: c, tool_call_id: c, tool: ask, kind: client_tool}
                  - {id: d, tool_call_id: d, tool: pay}
      events: []
    expect: [{}, {}, {}, {}, {}, {}, {type: tool-approval-request}, {type: finish-step},
             {toolCallId: a, output: 0}, {toolCallId: b, output: false}, {toolCallId: c, output: ""},
             {type: start-step}, {type: finish-step}, {type: message-metadata}, {type: error}]

  - id: the-tenth-message
    description: It follows the ninth in what was emitted, so only the rest of the output is sent. Retracting the first leaves it alone.
    rules: [SSE-4, SSE-5, SSE-6]
    input:
      protocol: ag-ui
      events:
        - {type: text, message: 9, text: Nine}
        - {type: text, message: 10, text: Ten}
        - {type: tool_call, message: 10, id: c, name: pay}
        - {type: reasoning, message: 1, text: Hm}
        - {type: retract, message: 1}
        - {type: tool_result, id: c, output: paid}
        - {number: 10, type: end, outcome: {reason: completed, output: "Nine\n\nTen!"}}
    expect: [{}, {}, {delta: Nine}, {}, {}, {delta: Ten}, {}, {}, {}, {type: TOOL_CALL_END}, {}, {}, {delta: Hm}, {}, {}, {name: retract},
             {content: paid}, {messageId: r-0}, {delta: "!"}, {}, {type: RUN_FINISHED}]

  - id: a-denied-id-comes-again
    description: Only the next result for a denied call is left out. A later call with its id is sent like any other.
    rules: [SSE-8]
    input:
      protocol: ag-ui
      earlier:
        - {run_id: p, answers: {r: false}, events: [*call, &paused {type: end, outcome: {reason: completed, code: input_required, requests: [{id: r, tool_call_id: c}]}}]}
      events: [*call, {type: tool_result, id: c, output: refused}, {<<: *call, message: 2, input: {a: {b: [0]}}}, &paid {type: tool_result, id: c, output: paid}]
    expect: [{}, {type: TOOL_CALL_RESULT}, {parentMessageId: r-2}, {delta: '{"a":{"b":[0]}}'}, {}, {content: paid}, {type: RUN_ERROR}]

  - id: an-earlier-run-s-text
    description: It is no part of what this run has emitted, so this run's output is sent whole.
    rules: [SSE-6, SSE-8]
    input:
      protocol: ag-ui
      earlier: [{run_id: p, events: [{type: text, message: 1, text: Pay}, *paused]}]
      events: [{type: end, outcome: {reason: completed, output: Payment made}}]
    expect: [{}, {messageId: r-0}, {delta: Payment made}, {}, {type: RUN_FINISHED}]

  - id: a-call-after-its-retraction
    description: The client never had it, so it gets no result, even if it continues a reply.
    rules: [SSE-5]
    input: {protocol: ag-ui, events: [{type: retract, message: 1}, *call, *paid]}
    expect: [{type: RUN_STARTED}, {type: RUN_ERROR}]

  - id: a-run-id-alone
    description: It names the thread too.
    rules: [SSE-11]
    input: {protocol: ag-ui, options: {run_id: mine}, events: [{type: end, outcome: {reason: completed}}]}
    expect: [&ids {threadId: mine, runId: mine}, *ids]

  - id: null-in-a-request
    description: Our own protocol keeps it.
    rules: [SSE-13]
    input: {protocol: events, events: [{type: end, outcome: {reason: completed, code: input_required, requests: [{id: r, value: null}]}}]}
    expect: [{outcome: {requests: [{value: null}]}}]

  - id: two-retractions-in-a-step
    description: What the first took back is not sent again with the second.
    rules: [SSE-9]
    input:
      protocol: ai-sdk-7
      events: [&one {type: text, message: 1, text: Oh}, {type: text, message: 2, text: Ah}, *one, &retract {type: retract, message: 1}, {type: retract, message: 2}]
    expect: [{}, {}, {}, {}, {}, {type: finish-step}, {}, {id: r-2}, {}, {id: r-1}, {}, {type: text-end},
             {type: reset-step}, {id: r-2}, {delta: Ah}, {type: data-retract}, {type: text-end},
             {type: reset-step}, {type: data-retract}, {type: finish-step}, {}, {type: error}]

  - id: two-calls-at-once
    description: A retraction gives each of its calls an error, and each call that was refused is denied.
    rules: [SSE-5, SSE-8]
    examples:
      - input: {protocol: ag-ui, events: [*call, &other {<<: *call, id: d}, *retract]}
        expect: [{}, {}, {}, {}, {}, {}, {}, &c {messageId: c-result}, &d {messageId: d-result}, {name: retract}, {}]
      - input:
          protocol: ag-ui
          earlier:
            - run_id: p
              answers: {r: false, q: false}
              events: [*call, *other, {type: end, outcome: {reason: completed, code: input_required, requests: [{id: r, tool_call_id: c}, {id: q, tool_call_id: d}]}}]
          events: []
        expect: [{}, *c, *d, {}]

  - id: all-was-retracted
    description: Then nothing was emitted, and the output is sent.
    rules: [SSE-6]
    input: {protocol: ag-ui, events: [*one, *retract, {type: end, outcome: {reason: completed, output: Done}}]}
    expect: [{}, {}, {}, {}, {name: retract}, {messageId: r-0}, {delta: Done}, {}, {}]

  - id: a-null-output
    description: Its content is its JSON.
    rules: [SSE-11]
    input: {protocol: ag-ui, events: [{type: tool_result, id: c}]}
    expect: [{}, {content: "null"}, {}]
