area: sse
op: sse
cases:
  - id: a-whole-reply
    description: Each message has a step, each part is opened and closed, and usage is metadata.
    rules: [SSE-4, SSE-9, SSE-10]
    input:
      protocol: ai-sdk
      events:
        - {type: reasoning, message: 1, text: Hm}
        - &call {type: tool_call, message: 1, id: c, name: pay, input: {cents: 5}}
        - &result {type: tool_result, id: c, output: paid}
        - {type: child, id: k}
        - {type: text, message: 2, text: Hel}
        - {type: text, message: 2, text: lo}
        - {type: end, outcome: {reason: completed, output: Hello, usage: {unmeasured: 1, by_model: {}}}}
    expect:
      - &start {type: start, messageId: r, messageMetadata: {run_id: r, ending: null}}
      - &step {type: start-step}
      - {type: reasoning-start, id: r-1-reasoning}
      - {type: reasoning-delta, id: r-1-reasoning, delta: Hm}
      - {type: reasoning-end, id: r-1-reasoning}
      - &input {type: tool-input-available, toolCallId: c, toolName: pay, input: {cents: 5}}
      - &output {type: tool-output-available, toolCallId: c, output: paid}
      - &stepped {type: finish-step}
      - *step
      - &open2 {type: text-start, id: r-2}
      - {type: text-delta, id: r-2, delta: Hel}
      - &lo2 {type: text-delta, id: r-2, delta: lo}
      - &close2 {type: text-end, id: r-2}
      - *stepped
      - type: message-metadata
        messageMetadata:
          ending: completed
          usage: {input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0, reasoning_tokens: 0, unmeasured: 1, by_model: {}}
      - &finish {type: finish, finishReason: stop}

  - id: a-stop-during-a-tool
    description: The call gets an error, and an empty step keeps the client from sending it back.
    rules: [SSE-5, SSE-10]
    input: {protocol: ai-sdk, events: [*call, {type: end, outcome: {reason: cancelled}}]}
    expect:
      - *start
      - *step
      - *input
      - &unfinished {type: tool-output-error, toolCallId: c, errorText: The tool did not finish.}
      - *stepped
      - *step
      - *stepped
      - {type: message-metadata, messageMetadata: {ending: stopped}}
      - {type: abort, reason: stopped}

  - id: failures
    description: Each is an error with a plain sentence, also where the projection is a finish.
    rules: [SSE-3, SSE-10]
    examples:
      - input: {protocol: ai-sdk, events: [&cut {type: end, outcome: {reason: failed, code: length_truncated, error: private}}]}
        expect: [*start, &truncated {type: message-metadata, messageMetadata: {ending: length_truncated}}, {type: error, errorText: The reply was cut off because it was too long.}]
      - input: {protocol: ai-sdk, options: {errors: true}, events: [*cut]}
        expect: [*start, *truncated, {type: error, errorText: private}]

  - id: a-read-that-fails
    description: The text is closed, and the stream ends with an error.
    rules: [SSE-2]
    input: {protocol: ai-sdk, events: [&hel {type: text, message: 1, text: Hel}]}
    expect:
      - *start
      - *step
      - &open1 {type: text-start, id: r-1}
      - &hel1 {type: text-delta, id: r-1, delta: Hel}
      - &close1 {type: text-end, id: r-1}
      - *stepped
      - {type: message-metadata, messageMetadata: {ending: stream_failed}}
      - {type: error, errorText: The rest of the reply could not be read.}

  - id: a-retraction
    description: The step is reset, what else it had comes again, and nothing more of the message does.
    rules: [SSE-4, SSE-5, SSE-9]
    input:
      protocol: ai-sdk-7
      events: [*call, {type: data, name: status, value: 1}, &retract {type: retract, message: 1}, *hel, *result, &lo {type: text, message: 2, text: lo}, &end {type: end, outcome: {reason: completed}}]
    expect: [*start, *step, *input, &status {type: data-status, data: 1}, *unfinished, {type: reset-step}, *status, *stepped, *step, *open2, *lo2, *close2, *stepped, &completed {type: message-metadata, messageMetadata: {ending: completed}}, *finish]

  - id: a-late-retraction
    description: An earlier step cannot be taken back, and the current one is left alone.
    rules: [SSE-9]
    input: {protocol: ai-sdk, events: [*hel, *lo, *retract, *end]}
    expect: [*start, *step, *open1, *hel1, *close1, *stepped, *step, *open2, *lo2, {type: data-retract, data: {message: r-1}}, *close2, *stepped, *completed, *finish]

  - id: the-output-stands-in
    description: It gives the text that no event had, and a JSON result is a part of its own.
    rules: [SSE-6]
    examples:
      - input: {protocol: ai-sdk, events: [{type: end, outcome: {reason: completed, output: lo}}]}
        expect: [*start, *step, &open0 {type: text-start, id: r-0}, &lo0 {type: text-delta, id: r-0, delta: lo}, &close0 {type: text-end, id: r-0}, *stepped, *completed, *finish]
      - input: {protocol: ai-sdk, events: [*hel, {number: 3, type: end, outcome: {reason: completed, output: Hello}}]}
        expect: [*start, *step, *open1, *hel1, *close1, *stepped, *step, *open0, *lo0, *close0, *stepped, *completed, *finish]
      - input: {protocol: ai-sdk, events: [{type: end, outcome: {reason: completed, output: "[1]", output_json: true}}]}
        expect: [*start, {type: data-result, data: [1]}, *completed, *finish]

  - id: requests
    description: An approval shows its call even without tools, and a question is a part of its own.
    rules: [SSE-7, SSE-10]
    input:
      protocol: ai-sdk
      options: {tools: false}
      events:
        - *call
        - {type: tool_call, message: 1, id: other, name: look}
        - type: end
          outcome:
            reason: completed
            code: input_required
            requests:
              - &approval {id: a, tool_call_id: c, message: "Pay?"}
              - {id: b, tool_call_id: d, tool: locate, kind: client_tool}
              - {id: q, tool_call_id: c, value: 7, private: 1}
    expect:
      - *start
      - *step
      - *input
      - {type: tool-input-available, toolCallId: d, toolName: locate, input: null}
      - &ask {type: tool-approval-request, approvalId: a, toolCallId: c, reason: "Pay?"}
      - {type: data-request, data: {id: q, value: 7}}
      - *stepped
      - {type: message-metadata, messageMetadata: {ending: input_required}}
      - {type: finish, finishReason: tool-calls}

  - id: a-resumed-run
    description: A replay has the whole message under its first id, and a client that continues gets the rest.
    rules: [SSE-5, SSE-8, SSE-9]
    examples:
      - input:
          protocol: ai-sdk-7
          earlier: [{run_id: p, events: &paused [*call, {type: end, outcome: {reason: completed, code: input_required, requests: [*approval]}}], answers: {a: true}}]
          events: [*call, *result, *end]
        expect: [{type: start, messageId: p, messageMetadata: {run_id: r, ending: null}}, *step, *input, *ask, *stepped, {type: tool-approval-response, approvalId: a, approved: true}, *output, *step, *stepped, *completed, *finish]
      - input: {protocol: ai-sdk, options: {continues: true}, earlier: [{run_id: p, events: *paused, answers: {a: false}}], events: [*result, *end]}
        expect: [&go-on {type: start, messageMetadata: {run_id: r, ending: null}}, {type: tool-output-denied, toolCallId: c}, *step, *stepped, *completed, *finish]
      - input: {protocol: ai-sdk, options: {continues: true}, events: [*result, *end]}
        expect: [*go-on, *output, *completed, *finish]
      - input: {protocol: ai-sdk, events: [*result, *end]}
        expect: [*start, *completed, *finish]

  - id: internals
    description: A class, a model's name and a paused run's state stay on the server.
    rules: [SSE-3, SSE-6, SSE-13]
    examples:
      - input: {protocol: ai-sdk, events: [{type: end, outcome: {reason: failed, code: TypeError, usage: {by_model: {private: {input_tokens: 3}}}}}]}
        expect:
          - *start
          - type: message-metadata
            messageMetadata:
              ending: failed
              usage: {input_tokens: 3, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0, reasoning_tokens: 0, unmeasured: 0, by_model: {}}
          - {type: error, errorText: The reply could not be completed.}
      - input: {protocol: ai-sdk, events: [&state {type: end, outcome: {reason: completed, code: input_required, output: lo}}]}
        expect: [*start, &waits {type: message-metadata, messageMetadata: {ending: input_required}}, &pause {type: finish, finishReason: tool-calls}]
      - input: {protocol: ai-sdk, options: {internals: true}, events: [*state]}
        expect: [*start, *step, *open0, *lo0, *close0, *stepped, *waits, *pause]
      - input: {protocol: ai-sdk, events: [*hel, {number: 3, type: end, outcome: {reason: completed, code: input_required, output: Hello}}]}
        expect: [*start, *step, *open1, *hel1, *close1, *stepped, *step, *open0, *lo0, *close0, *stepped, *waits, *pause]

  - id: no-claim-about-a-tool
    description: Its result may be among events that expired, were never kept, died with their owner or could not be read.
    rules: [SSE-2, SSE-5]
    examples:
      - input: {protocol: ai-sdk, options: {continues: true}, earlier: &approved [{run_id: p, events: *paused, answers: {a: true}}], events: [{<<: *end, number: 5}]}
        expect: [*go-on, *step, *stepped, *completed, *finish]
      - input: {protocol: ai-sdk, options: {continues: true}, earlier: *approved, events: [*end]}
        expect: [*go-on, *step, *stepped, *completed, *finish]
      - input: {protocol: ai-sdk, events: [*call, {<<: *end, number: 3}]}
        expect: [*start, *step, *input, *stepped, *step, *stepped, *completed, *finish]
      - input: {protocol: ai-sdk, events: [*call, {type: end, outcome: {reason: failed, terminal: {kind: timeout, source: idle, detail: owner lost}}}]}
        expect: [*start, *step, *input, *stepped, *step, *stepped, {type: message-metadata, messageMetadata: {ending: idle_timeout}}, {type: error, errorText: The reply stalled.}]
      - input: {protocol: ai-sdk, events: [*call]}
        expect: [*start, *step, *input, *stepped, *step, *stepped, {type: message-metadata, messageMetadata: {ending: stream_failed}}, {type: error, errorText: The rest of the reply could not be read.}]

  - id: an-answer-that-is-not-there
    description: What neither the events nor the output have in full does not pass for the answer.
    rules: [SSE-6, SSE-14]
    examples:
      - input: {protocol: ai-sdk, events: [&missing {type: end, outcome: {reason: completed, output_missing: true}}]}
        expect: [*start, &lacks {type: message-metadata, messageMetadata: {ending: output_missing}}, &not-whole {type: error, errorText: "The reply was completed, but it cannot be shown in full."}]
      - input: {protocol: ai-sdk, events: [*hel, {<<: *missing, number: 3}]}
        expect: [*start, *step, *open1, *hel1, *close1, *stepped, *lacks, *not-whole]
      - input: {protocol: ai-sdk, events: [{type: end, outcome: {reason: completed, output: lo, output_cut: true}}]}
        expect: [*start, *step, *open0, *lo0, *close0, *stepped, *lacks, *not-whole]
      - input: {protocol: ai-sdk, events: [*hel, *missing]}
        expect: [*start, *step, *open1, *hel1, *close1, *stepped, *completed, *finish]
      - input: {protocol: ai-sdk, events: [*hel, {number: 3, type: end, outcome: {reason: completed, output: lo}}]}
        expect: [*start, *step, *open1, *hel1, *close1, *stepped, *step, *open0, *lo0, *close0, *stepped, *completed, *finish]

  - id: a-lapsed-request
    description: There is nothing to approve, and both the call and the message say why.
    rules: [SSE-5, SSE-7, SSE-10]
    input: {protocol: ai-sdk, events: [*call, {type: end, outcome: {reason: completed, code: input_lapsed, output: private, requests: [*approval]}}]}
    expect:
      - *start
      - *step
      - *input
      - {type: tool-output-error, toolCallId: c, errorText: &lapsed "A newer message came first, so the request has lapsed and its tool did not run."}
      - *stepped
      - *step
      - *stepped
      - {type: message-metadata, messageMetadata: {ending: input_lapsed}}
      - {type: error, errorText: *lapsed}
