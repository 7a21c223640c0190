area: sse
op: sse
cases:
  - id: a-stop
    description: Everything is closed before the run finishes, under the client's own ids.
    rules: [SSE-4, SSE-5, SSE-11, SSE-12]
    input:
      protocol: ag-ui
      options: {thread_id: t, run_id: u}
      events:
        - {type: reasoning, message: 1, text: Hm}
        - &call {type: tool_call, message: 1, id: c, name: pay}
        - &hel {type: text, message: 1, text: Hel}
        - {type: end, outcome: {reason: cancelled}}
    expect:
      - {type: RUN_STARTED, threadId: t, runId: u, protocolVersion: "1.0"}
      - {type: REASONING_START, messageId: r-1-reasoning}
      - {type: REASONING_MESSAGE_START, messageId: r-1-reasoning, role: reasoning}
      - {type: REASONING_MESSAGE_CONTENT, messageId: r-1-reasoning, delta: Hm}
      - {type: REASONING_MESSAGE_END, messageId: r-1-reasoning}
      - {type: REASONING_END, messageId: r-1-reasoning}
      - &named {type: TOOL_CALL_START, toolCallId: c, toolCallName: pay, parentMessageId: r-1}
      - &args {type: TOOL_CALL_ARGS, toolCallId: c, delta: "{}"}
      - &called {type: TOOL_CALL_END, toolCallId: c}
      - &open {type: TEXT_MESSAGE_START, messageId: r-1, role: assistant}
      - &text {type: TEXT_MESSAGE_CONTENT, messageId: r-1, delta: Hel}
      - &close {type: TEXT_MESSAGE_END, messageId: r-1}
      - {type: TOOL_CALL_RESULT, messageId: c-result, toolCallId: c, content: '{"error":"The tool did not finish."}'}
      - {type: RUN_FINISHED, threadId: t, runId: u, outcome: {type: cancelled}}

  - id: a-retraction-and-a-failure
    description: A retraction is only announced, and no error's text is sent.
    rules: [SSE-3, SSE-11, SSE-12]
    input:
      protocol: ag-ui
      events: [{type: tool_result, id: earlier, error: private}, *hel, {type: retract, message: 1}, {type: end, outcome: {reason: failed, code: provider_error, error: private}}]
    expect:
      - &start {type: RUN_STARTED, threadId: r, runId: r, protocolVersion: "1.0"}
      - {type: TOOL_CALL_RESULT, messageId: earlier-result, toolCallId: earlier, content: '{"error":"The tool failed."}'}
      - *open
      - *text
      - *close
      - {type: CUSTOM, name: retract, value: {message: r-1}}
      - {type: RUN_ERROR, message: The reply could not be completed., code: provider_error}

  - id: sentences
    description: The endings that have a sentence of their own.
    rules: [SSE-2, SSE-3]
    examples:
      - input: {protocol: ag-ui, events: [{type: end, outcome: {reason: aborted}}]}
        expect: [*start, {type: RUN_ERROR, message: The server shut down before the reply was complete., code: aborted}]
      - input: {protocol: ag-ui, events: [{type: end, outcome: {reason: failed, code: content_filtered}}]}
        expect: [*start, {type: RUN_ERROR, message: The reply was blocked by a content filter., code: content_filtered}]
      - input: {protocol: ag-ui, events: [{type: end, outcome: {reason: failed, code: guardrail}}]}
        expect: [*start, {type: RUN_ERROR, message: The reply was blocked by a safety check., code: guardrail}]
      - input: {protocol: ag-ui, events: [{type: end, outcome: {reason: hard_timeout}}]}
        expect: [*start, {type: RUN_ERROR, message: The reply took too long., code: hard_timeout}]
      - input: {protocol: ag-ui, events: [{type: end, outcome: {reason: failed, code: idle_timeout}}]}
        expect: [*start, {type: RUN_ERROR, message: The reply stalled., code: idle_timeout}]
      - input: {protocol: ag-ui, events: [{type: end, outcome: {reason: failed, code: length_truncated}}]}
        expect: [*start, {type: RUN_ERROR, message: The reply was cut off because it was too long., code: length_truncated}]
      - input: {protocol: ag-ui, events: [{type: end, outcome: {reason: failed, code: rate_limited}}]}
        expect: [*start, {type: RUN_ERROR, message: The model is busy. Try again in a moment., code: rate_limited}]
      - input: {protocol: ag-ui, events: [{type: end, outcome: {reason: failed, code: refused}}]}
        expect: [*start, {type: RUN_ERROR, message: The model declined to answer., code: refused}]
      - input: {protocol: ag-ui, events: [{type: end, outcome: {reason: hard_timeout, code: token_budget}}]}
        expect: [*start, {type: RUN_ERROR, message: The reply used up its budget., code: token_budget}]
      - input: {protocol: ag-ui, events: []}
        expect: [*start, {type: RUN_ERROR, message: The rest of the reply could not be read., code: stream_failed}]

  - id: requests
    description: An approval or a question is an interrupt, and a tool that the client runs is not.
    rules: [SSE-7, SSE-12]
    examples:
      - input:
          protocol: ag-ui
          events: &paused [*call, {type: end, outcome: {reason: completed, code: input_required, requests: [{id: a, tool_call_id: c, message: "Pay?"}, {id: q, value: 7}]}}]
        expect:
          - *start
          - *named
          - *args
          - *called
          - type: RUN_FINISHED
            threadId: r
            runId: r
            outcome: {type: interrupt, interrupts: [{id: a, reason: tool_call, message: "Pay?", toolCallId: c}, {id: q, reason: input_required, metadata: {value: 7}}]}
      - input:
          protocol: ag-ui
          events: [*call, {type: end, outcome: {reason: completed, code: input_required, requests: [{id: a, tool_call_id: c, kind: client_tool}]}}]
        expect: [*start, *named, *args, *called, {type: RUN_FINISHED, threadId: r, runId: r, outcome: {type: success, pendingToolCallIds: [c]}}]

  - id: a-denial
    description: The paused run is not sent again, and its call gets a result.
    rules: [SSE-6, SSE-8, SSE-12]
    input:
      protocol: ag-ui
      earlier: [{run_id: p, events: *paused, answers: {a: false}}]
      events: [{type: end, outcome: {reason: completed, output: "[1]", output_json: true}}]
    expect:
      - *start
      - {type: TOOL_CALL_RESULT, messageId: c-result, toolCallId: c, content: '{"error":"The call was denied."}'}
      - {type: RUN_FINISHED, threadId: r, runId: r, outcome: {type: success}, result: [1]}

  - id: internals
    description: A class is sent only with errors, and a model's name only with internals.
    rules: [SSE-3, SSE-13]
    examples:
      - input: {protocol: ag-ui, events: &raised [{type: end, outcome: {reason: failed, code: TypeError, error: private, usage: {by_model: {m: {input_tokens: 3}}}}}]}
        expect:
          - *start
          - type: RUN_ERROR
            message: The reply could not be completed.
            code: failed
            usage: [&tokens {inputTokens: 3, outputTokens: 0, totalTokens: 3, reasoningTokens: 0, cachedInputTokens: 0, cacheWriteInputTokens: 0}]
      - input: {protocol: ag-ui, options: {errors: true, internals: true}, events: *raised}
        expect: [*start, {type: RUN_ERROR, message: private, code: TypeError, usage: [{<<: *tokens, model: m}]}]

  - id: a-completed-run-that-is-no-success
    description: Its request has lapsed, or its answer was not kept.
    rules: [SSE-12, SSE-14]
    examples:
      - input: {protocol: ag-ui, events: [{type: end, outcome: {reason: completed, code: input_lapsed, output: "[1]", output_json: true}}]}
        expect: [*start, {type: RUN_ERROR, message: "A newer message came first, so the request has lapsed and its tool did not run.", code: input_lapsed}]
      - input: {protocol: ag-ui, events: [{type: end, outcome: {reason: completed, output_missing: true}}]}
        expect: [*start, {type: RUN_ERROR, message: "The reply was completed, but it cannot be shown in full.", code: output_missing}]
