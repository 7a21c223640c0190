area: sse
op: sse
match: partial
cases:
  - id: sources-and-files
    description: Each protocol has them in its own words, and only the AI SDK's client gets a provider's metadata.
    rules: [SSE-17]
    examples:
      - input:
          protocol: ai-sdk
          events: &shown
            - {type: part, message: 1, value: &file {type: file, url: "data:,", mediaType: image/png, providerMetadata: {p: {signature: s}}}}
            - {type: part, value: &state {type: STATE_SNAPSHOT, snapshot: {a: 1}}}
            - {type: part, value: {type: source-url, sourceId: s}}
            - {type: part, value: &progress {type: data-progress, id: p, data: 1, transient: true}}
            - &end {type: end, outcome: {reason: completed}}
        expect: [{}, &step {type: start-step}, *file, *progress, &stepped {type: finish-step}, {}, &finish {type: finish}]
      - input: {protocol: ag-ui, events: *shown}
        expect: [{}, {type: CUSTOM, name: file, value: {url: "data:,"}}, *state, {type: CUSTOM, name: progress, value: 1}, {type: RUN_FINISHED}]

  - id: blocks
    description: Two blocks of one kind stay apart, and one with no text still has its signature.
    rules: [SSE-18]
    input:
      protocol: ai-sdk
      events:
        - {type: part, message: 1, value: {type: reasoning-start, id: a}}
        - {type: part, message: 1, value: {type: reasoning-start, id: b}}
        - {type: reasoning, message: 1, text: Hm}
        - {type: part, message: 1, value: {type: reasoning-delta, id: a, providerMetadata: &signed {p: {signature: s}}}}
        - {type: part, message: 1, value: {type: reasoning-end, id: b}}
        - *end
    expect:
      - {}
      - *step
      - {type: reasoning-start, id: "r-1-reasoning:a"}
      - {type: reasoning-start, id: "r-1-reasoning:b"}
      - {type: reasoning-delta, id: "r-1-reasoning:b", delta: Hm}
      - {type: reasoning-delta, id: "r-1-reasoning:a", delta: "", providerMetadata: *signed}
      - {type: reasoning-end, id: "r-1-reasoning:b"}
      - {type: reasoning-end, id: "r-1-reasoning:a"}
      - *stepped
      - {}
      - *finish

  - id: half-an-input
    description: A call that never became whole is told that it did not run.
    rules: [SSE-18]
    input:
      protocol: ai-sdk
      events:
        - &begin {type: part, message: 1, value: &begun {type: tool-input-start, toolCallId: c, toolName: pay, dynamic: true}}
        - {type: part, message: 1, value: &half {type: tool-input-delta, toolCallId: c, inputTextDelta: "{"}}
        - {type: end, outcome: {reason: cancelled}}
    expect: [{}, *step, *begun, *half, {type: tool-input-error, toolName: pay, input: {}, errorText: The tool did not run., dynamic: true}, *stepped, {}, {type: abort}]

  - id: notes
    description: A refused input is never available, and an approval has its signature.
    rules: [SSE-19]
    examples:
      - input:
          protocol: ai-sdk
          events: [{type: part, message: 1, value: {type: tool-input-error, toolCallId: c}}, &call {type: tool_call, message: 1, id: c, name: pay, input: 7}, {type: tool_result, id: c, error: private}, *end]
        expect: [{}, *step, {type: tool-input-error, toolName: pay, input: 7}, {type: tool-output-error, errorText: The tool failed.}, *stepped, *step, *stepped, {}, *finish]
      - input:
          protocol: ai-sdk
          events: &paused
            - *call
            - {type: part, value: {type: tool-approval-request, toolCallId: c, approvalId: a, signature: s}}
            - {type: end, outcome: {reason: completed, code: input_required, requests: [{id: a, tool_call_id: c}]}}
        expect: [{}, *step, &input {type: tool-input-available}, &ask {type: tool-approval-request, approvalId: a, signature: s}, *stepped, {}, *finish]

  - id: a-preliminary-output
    description: It does not replace the result.
    rules: [SSE-19]
    input:
      protocol: ai-sdk
      events: [*call, &early {type: part, value: &soon {type: tool-output-available, toolCallId: c, output: 1, preliminary: true}}, &result {type: tool_result, id: c, output: 2}, *early, *end]
    expect: [{}, *step, *input, *soon, {output: 2}, *stepped, *step, *stepped, {}, *finish]

  - id: a-client-tool-that-was-answered
    description: A client that reads the reply again would run any call that is not the provider's.
    rules: [SCREEN-7]
    input:
      protocol: ai-sdk
      earlier:
        - run_id: p
          events: [*call, {type: end, outcome: {reason: completed, code: input_required, requests: [{id: a, tool_call_id: c, kind: client_tool}]}}]
          answers: {a: 0}
      events: [*end]
    expect: [{}, *step, {type: tool-input-available, providerExecuted: true}, *stepped, {output: 0, providerExecuted: false}, *step, *stepped, {}, *finish]

  - id: metadata-with-a-run-id
    description: A client's answer finds its paused run by ours.
    rules: [SSE-17]
    input: {protocol: ai-sdk, events: [{type: part, value: {type: message-metadata, messageMetadata: {run_id: mine, mood: calm}}}, *end]}
    expect: [{}, {messageMetadata: {run_id: r, mood: calm}}, {}, *finish]

  - id: older-clients
    description: They get no chunk that they would refuse. With no version, only the work can show one.
    rules: [SSE-20]
    examples:
      - input: {protocol: ai-sdk-6, events: [{type: part, message: 1, value: {type: custom, kind: a.b}}, {type: retract, message: 1}, *end]}
        expect: [{}, *step, {type: data-custom, data: {kind: a.b}}, {type: data-retract}, *stepped, {}, *finish]
      - input: {protocol: ai-sdk-6, earlier: &denied [{run_id: p, events: *paused, answers: {a: false}}], events: [*end]}
        expect: [{}, *step, *input, *ask, *stepped, {type: tool-output-denied}, *step, *stepped, {}, *finish]
      - input: {protocol: ai-sdk, earlier: *denied, events: [*end]}
        expect: [{}, *step, *input, *ask, *stepped, {type: tool-output-denied}, *step, *stepped, {}, *finish]
      - input: {protocol: ai-sdk, earlier: [{run_id: p, events: *paused, answers: {a: true}}], events: [*result, *end]}
        expect: [{}, *step, *input, *stepped, {type: tool-output-available}, *step, *stepped, {}, *finish]
      - input: {protocol: ai-sdk, events: [{type: part, message: 1, value: {type: custom, kind: a.b}}, {type: retract, message: 1}, *end]}
        expect: [{}, *step, {type: custom, kind: a.b}, {type: data-retract}, *stepped, {}, *finish]
      - input: {protocol: ai-sdk-5, earlier: *denied, events: [*end]}
        expect: [{}, *step, *input, {type: data-request, data: {id: a, toolCallId: c}}, *stepped, {type: tool-output-error, errorText: The call was denied.}, *step, *stepped, {}, *finish]

  - id: a-call-id-that-repeats
    description: In AG-UI the later call has an id of its own, also in the run that resumes it.
    rules: [SSE-21]
    examples:
      - input: {protocol: ag-ui, events: [*call, *result, {<<: *call, message: 2}, *result, *end]}
        expect: [{}, &c {toolCallId: c}, *c, *c, *c, &again {toolCallId: c-r-2}, *again, *again, {toolCallId: c-r-2, messageId: c-r-2-result}, {}]
      - input: {protocol: ag-ui, options: {known_calls: [c]}, events: *paused}
        expect: [{}, &own {toolCallId: c-r-1}, *own, *own, {outcome: {interrupts: [*own]}}]
      - input: {protocol: ag-ui, options: {known_calls: [c, c-p-1]}, earlier: *denied, events: [*end]}
        expect: [{}, {toolCallId: c-p-1}, {}]
      - input: {protocol: ag-ui, options: {known_calls: [c]}, earlier: *denied, events: [*end]}
        expect: [{}, *c, {}]

  - id: what-is-left-out
    description: The options for reasoning and tools hold for parts too.
    rules: [SSE-17]
    examples:
      - input: {protocol: ai-sdk, options: &bare {tools: false, reasoning: false}, events: &private [*begin, *early, {type: part, message: 1, value: {<<: *file, type: reasoning-file}}, *end]}
        expect: [{}, {}, *finish]
      - input: {protocol: events, options: *bare, events: *private}
        expect: [{type: end}]
