area: sse
op: screen.messages
cases:
  - id: an-exchange-is-one-reply
    description: The posted message comes back whole, and a denial keeps its reason.
    rules: [SCREEN-1, SCREEN-7]
    input:
      protocol: ai-sdk
      turns: &denied
        - &asked
          run_id: a
          input:
            - {type: file, url: "data:image/png;base64,AA==", media_type: image/png, ai-sdk: {id: m, role: user, metadata: {n: 1}, parts: [{type: file, mediaType: image/png, filename: f}, {type: data-x, data: 1}, {type: text}]}}
            - {type: text, text: Pay}
          events: [{type: text, message: 1, text: "On "}, {type: text, message: 1, text: it}, &call {type: tool_call, message: 1, id: c, name: pay, input: {sum: 5}}]
          outcome: &paused {reason: completed, code: input_required, requests: [{id: q, tool_call_id: c}]}
        - {run_id: b, resumes: a, input: {q: false, reasons: {q: Too much}}, events: [{type: text, message: 1, text: OK}], outcome: &done {reason: completed}}
    expect:
      - &posted {id: m, role: user, metadata: {n: 1}, parts: [{type: file, mediaType: image/png, filename: f, url: "data:image/png;base64,AA=="}, {type: data-x, data: 1}, {type: text, text: Pay}]}
      - &whole
        id: a
        role: assistant
        metadata: {run_id: b, ending: completed}
        parts:
          - &step {type: step-start}
          - {type: text, text: On it, state: done}
          - {type: tool-pay, toolCallId: c, state: output-denied, input: {sum: 5}, approval: {id: q, approved: false, reason: Too much}}
          - *step
          - {type: text, text: OK, state: done}

  - id: an-older-client-has-the-answer-too
    description: Although it has no chunk for one. Nor has it any text that was taken back.
    rules: [SCREEN-1]
    examples:
      - input: {protocol: ai-sdk-6, turns: *denied}
        expect: [*posted, *whole]
      - input:
          protocol: ai-sdk
          turns: [{run_id: a, events: [{type: text, message: 1, text: Broken}, {type: retract, message: 1}, {type: text, message: 2, text: Hello}], outcome: {reason: completed, output: Hello}}]
        expect: [{id: a, role: assistant, parts: [*step, {type: text, text: Hello, state: done}], metadata: {run_id: a, ending: completed}}]

  - id: an-older-client-has-no-newer-part
    description: It would refuse a history with one.
    rules: [SCREEN-1]
    input:
      protocol: ai-sdk-6
      turns: [{run_id: a, events: [{type: part, message: 1, value: {type: custom, kind: a.b}}], outcome: {reason: completed}}]
    expect: [{id: a, role: assistant, parts: [*step, {type: data-custom, data: {kind: a.b}}], metadata: {run_id: a, ending: completed}}]

  - id: the-last-tokens-that-were-counted
    description: A client keeps those of the paused run if the next one has none.
    rules: [SCREEN-1, SSE-10]
    input:
      protocol: ai-sdk
      turns:
        - {run_id: a, events: [*call], outcome: {<<: *paused, usage: {by_model: {m: {input_tokens: 3}}}}}
        - {run_id: b, resumes: a, input: {q: true}, outcome: {reason: cancelled}}
    expect:
      - id: a
        role: assistant
        metadata:
          run_id: b
          ending: stopped
          usage: {input_tokens: 3, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0, reasoning_tokens: 0, unmeasured: 0, by_model: {}}
        parts: [*step, {type: tool-pay, toolCallId: c, state: approval-responded, input: {sum: 5}, approval: {id: q, approved: true}}, *step]

  - id: a-reply-under-way-is-left-to-its-stream
    description: That has the paused part too.
    rules: [SCREEN-2]
    input: {protocol: ai-sdk, turns: [*asked, &open {run_id: b, resumes: a, input: {q: true}, events: [{type: text, message: 1, text: Pai}]}]}
    expect: [*posted]

  - id: ag-ui-names-the-run-under-way
    description: Its stream has only that run. Another client's message is given in this one's form.
    rules: [SCREEN-1, SCREEN-2]
    input: {protocol: ag-ui, turns: [*asked, *open]}
    expect:
      - {id: m, role: user, content: [{type: image, source: {type: url, mimeType: image/png, value: "data:image/png;base64,AA=="}}, {type: text, text: Pay}]}
      - {id: a-1, role: assistant, content: On it, metadata: {runId: b}, toolCalls: [{id: c, type: function, function: &pay {name: pay, arguments: '{"sum":5}'}}]}

  - id: only-the-last-request-is-open
    description: The calls have one id, and each keeps its own place.
    rules: [SCREEN-1, SCREEN-2]
    input:
      protocol: ag-ui
      turns: [{run_id: a, input: Pay, events: [*call], outcome: *paused}, {run_id: b, input: {not: a message}, events: [*call], outcome: *paused}]
    expect:
      - {id: "a:input", role: user, content: Pay}
      - {id: a-1, role: assistant, toolCalls: [{id: c, type: function, function: *pay}]}
      - {id: c-result, role: tool, toolCallId: c, content: '{"error":"A newer message came first, so the request has lapsed and its tool did not run."}'}
      - {id: b-1, role: assistant, toolCalls: [{id: c-b-1, type: function, function: *pay}], metadata: {interrupts: [{id: q, reason: tool_call, toolCallId: c-b-1}]}}

  - id: two-approvals-with-one-id
    description: Each card has its own answer.
    rules: [SCREEN-7]
    input:
      protocol: ai-sdk
      turns:
        - {run_id: a, events: [*call], outcome: *paused}
        - {run_id: b, resumes: a, input: {q: true}, events: [{type: tool_result, id: c, output: Paid}, *call], outcome: *paused}
        - {run_id: d, resumes: b, input: {q: false}, outcome: *done}
    expect:
      - id: a
        role: assistant
        metadata: {run_id: d, ending: completed}
        parts:
          - *step
          - {type: tool-pay, toolCallId: c, state: output-available, input: {sum: 5}, output: Paid, approval: {id: q, approved: true}}
          - *step
          - {type: tool-pay, toolCallId: c, state: output-denied, input: {sum: 5}, approval: {id: q-b, approved: false}}
          - *step

  - id: every-kind-of-part
    description: A retracted message and a transient value are gone, and a value with an id is replaced.
    rules: [SCREEN-1]
    input:
      protocol: ai-sdk
      turns:
        - run_id: a
          outcome: *done
          events:
            - {type: text, message: 1, text: Broken}
            - {type: retract, message: 1}
            - {type: reasoning, message: 2, text: Hm}
            - {type: part, message: 2, value: &source {type: source-url, sourceId: s, url: "https://example.com"}}
            - {type: part, message: 2, value: {type: data-x, id: x, data: 1}}
            - {type: part, message: 2, value: &latest {type: data-x, id: x, data: 2}}
            - {type: part, message: 2, value: {type: data-y, data: 3, transient: true}}
            - {type: part, message: 2, value: {type: message-metadata, messageMetadata: {own: {a: 1}}}}
            - {type: part, message: 2, value: {type: message-metadata, messageMetadata: {own: {b: 2}}}}
            - {type: part, message: 2, value: {type: tool-input-start, toolCallId: c, toolName: pay, dynamic: true, title: T}}
            - {type: part, message: 2, value: {type: tool-input-delta, toolCallId: c, inputTextDelta: "{"}}
            - {type: tool_call, message: 2, id: c, name: pay, input: {}}
            - {type: part, value: {type: tool-output-available, toolCallId: c, output: 1, preliminary: true}}
            - {type: tool_result, id: c, output: 2}
    expect:
      - id: a
        role: assistant
        metadata: {run_id: a, ending: completed, own: {a: 1, b: 2}}
        parts:
          - *step
          - {type: reasoning, id: a-2-reasoning, text: Hm, state: done}
          - *source
          - *latest
          - {type: dynamic-tool, toolName: pay, toolCallId: c, title: T, state: output-available, input: {}, output: 2}
          - *step

  - id: an-activity-is-patched
    description: A patch that does not fit changes nothing.
    rules: [SCREEN-1]
    input:
      protocol: ag-ui
      turns:
        - run_id: a
          outcome: *done
          events:
            - {type: part, value: {type: ACTIVITY_SNAPSHOT, messageId: p, activityType: plan, content: {steps: [1], a/b: 2, old: 0}}}
            - {type: part, value: {type: ACTIVITY_DELTA, messageId: p, activityType: plan, patch: [{op: move, from: /a~1b, path: /steps/-}, {op: replace, path: /steps/0, value: 3}, {op: remove, path: /old}]}}
            - {type: part, value: {type: ACTIVITY_DELTA, messageId: p, activityType: plan, patch: [{op: add, path: /new, value: 1}, {op: test, path: /new, value: 2}]}}
    expect: [{id: p, role: activity, activityType: plan, content: {steps: [3, 2]}}]

  - id: ag-ui-has-reasons-and-its-own-results
    description: The work's report of a client's result is left out.
    rules: [SCREEN-1, SCREEN-7]
    input:
      protocol: ag-ui
      turns:
        - run_id: a
          events: [*call, {type: tool_call, message: 1, id: d, name: pay, input: {sum: 5}}]
          outcome: {reason: completed, code: input_required, requests: [{id: q, tool_call_id: c}, {id: d, tool_call_id: d, kind: client_tool}]}
        - {run_id: b, resumes: a, input: {q: false, d: null, reasons: {q: Why}}, events: [{type: tool_result, id: d, output: again}], outcome: *done}
    expect:
      - {id: a-1, role: assistant, toolCalls: [{id: c, type: function, function: *pay}, {id: d, type: function, function: *pay}]}
      - {id: d-result, role: tool, toolCallId: d, content: "null"}
      - {id: c-result, role: tool, toolCallId: c, content: '{"error":"The call was denied.","reason":"Why"}'}
