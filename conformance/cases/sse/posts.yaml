area: sse
op: screen.post
cases:
  - id: only-the-last-message-is-read
    description: Its run's id depends on the key.
    rules: [SCREEN-3, SCREEN-4]
    examples:
      - input: {protocol: ai-sdk, body: &send {id: c, messages: [{role: system, parts: 1}, &hi {id: m, role: user, parts: [{type: text, text: Hi}]}]}}
        expect: {chat: c, run_id: "43805d9e8abe3e0dab2ea236e4c76846", input: &input [{type: text, text: Hi, ai-sdk: &rest {id: m, role: user, parts: [{type: text}]}}], resumes: null, replaces: null}
      - input: {protocol: ai-sdk, key: other, body: *send}
        expect: {chat: c, run_id: "cb1ff0d2fa88c3c07f15b593a9a59f09", input: *input, resumes: null, replaces: null}
      - input: {protocol: ag-ui, body: {threadId: c, runId: u, messages: [{id: m, role: user, content: [{type: image, source: {type: data, mimeType: image/png, value: AA==}}]}]}}
        expect:
          chat: c
          run_id: "8f48decfdca143e6324690ffe1123b81"
          input: [{type: file, url: "data:image/png;base64,AA==", media_type: image/png, ag-ui: {id: m, role: user, content: [{type: image, source: {type: data, mimeType: image/png}}]}}]
          resumes: null
          replaces: null

  - id: a-bad-body
    description: The field is the place.
    rules: [SCREEN-3]
    examples:
      - {input: {protocol: ai-sdk, body: []}, refuse: {code: not_an_object, field: body}}
      - {input: {protocol: ai-sdk, body: {messages: [*hi]}}, refuse: {code: invalid_id, field: id}}
      - {input: {protocol: ai-sdk, body: {id: c, messages: []}}, refuse: {code: not_a_message, field: messages}}
      - {input: {protocol: ai-sdk, body: {id: c, messages: [{id: m, role: system, parts: []}]}}, refuse: {code: unknown_role, field: role}}
      - {input: {protocol: ai-sdk, body: {id: c, messages: [{id: m, role: user, parts: [{type: text, text: 1}]}]}}, refuse: {code: not_text, field: "messages[0].parts[0].text"}}
      - {input: {protocol: ai-sdk, body: {id: c, messages: [{id: m, role: user, parts: []}]}}, refuse: {code: not_a_message, field: input}}
      - {input: {protocol: ag-ui, body: {threadId: c, runId: u, messages: [{id: m, role: user, content: 1}]}}, refuse: {code: not_a_list, field: "messages[0].content"}}
      - {input: {protocol: ag-ui, body: {threadId: c, runId: u, messages: [], resume: [{}]}}, refuse: {code: not_text, field: "resume[0].interruptId"}}
      - {input: {protocol: ai-sdk, body: {id: c, messages: [{id: m, role: user, parts: [{type: file, mediaType: image/png, url: "s3://bucket/a.png"}]}]}}, refuse: {code: not_a_message, field: "input[0].url"}}
      - {input: {protocol: ai-sdk, body: {id: c, messages: [{id: m, role: user, parts: [{type: file, mediaType: image/png, url: "file:///a.png"}]}]}}, refuse: {code: not_a_message, field: "input[0].url"}}
      - {input: {protocol: ag-ui, body: {threadId: c, runId: u, messages: [{id: m, role: user, content: [{type: text, text: ""}, {type: image, source: {type: url, value: "gs://bucket/a.png"}}]}]}}, refuse: {code: not_a_message, field: "input[1].url"}}

  - id: a-known-message
    description: It runs again only if it is edited or regenerated.
    rules: [SCREEN-4, SCREEN-5]
    examples:
      - input: {protocol: ai-sdk, body: *send, turns: [&ended {run_id: a, input: *input, outcome: {reason: completed}}]}
        expect: &same {chat: c, run_id: a, input: null, resumes: null, replaces: null}
      - input: {protocol: ai-sdk, body: &edit {id: c, messageId: m, messages: [*hi]}, turns: [*ended]}
        expect: *same
      - input: {protocol: ai-sdk, body: *edit, turns: [*ended, {run_id: b, input: Later}]}
        expect: &again {chat: c, run_id: "0ef81ddf6d7f15ade8ae9b79d9ee640b", input: *input, resumes: null, replaces: a}
      - input: {protocol: ai-sdk, body: {id: c, messageId: m, messages: [{id: m, role: user, parts: [{type: text, text: Ho}]}]}, turns: [*ended]}
        expect: {chat: c, run_id: "fe307e5de3494d841b747873b0207c67", input: [{type: text, text: Ho, ai-sdk: *rest}], resumes: null, replaces: a}
      - input: {protocol: ai-sdk, body: &regenerate {id: c, trigger: regenerate-message, messages: [*hi]}, turns: [*ended]}
        expect: *again
      - input: {protocol: ai-sdk, body: *regenerate, turns: [{run_id: a, input: *input}]}
        expect: *same
      - input: {protocol: ai-sdk, body: *regenerate, turns: [{run_id: "43805d9e8abe3e0dab2ea236e4c76846", input: *input}]}
        expect: {chat: c, run_id: "5438322abea28e463917d10a797ef358", input: *input, resumes: null, replaces: "43805d9e8abe3e0dab2ea236e4c76846"}
      - input: {protocol: ag-ui, body: {threadId: c, runId: a, messages: [{id: m, role: user, content: Hi}]}, turns: [*ended]}
        expect: *same

  - id: an-answer
    description: It answers all of the requests of the run that the client shows.
    rules: [SCREEN-4, SCREEN-6]
    examples:
      - input:
          protocol: ai-sdk
          turns: [&paused {run_id: a, outcome: {reason: completed, code: input_required, requests: [{id: q, tool_call_id: c}, {id: d, tool_call_id: d, kind: client_tool}]}}]
          body: &answer {id: c, messages: [{role: assistant, metadata: {run_id: a}, parts: [&no {toolCallId: c, input: forged, approval: {approved: false, reason: Why}}, {toolCallId: d, state: output-error, errorText: Lost}]}]}
        expect: {chat: c, run_id: "a5ae38e88dcdd6c6d2c5652865e569a7", input: {q: false, d: {error: Lost}, reasons: {q: Why, d: Lost}}, resumes: a, replaces: null}
      - input: {protocol: ai-sdk, body: *answer, turns: [{run_id: b}]}
        refuse: &none {code: not_resumable, field: messages}
      - input: {protocol: ai-sdk, turns: [*paused], body: {id: c, messages: [{role: assistant, metadata: {run_id: a}, parts: [*no]}]}}
        refuse: {code: not_an_answer, field: input}
      - input:
          protocol: ag-ui
          turns: [*paused]
          body: &resume {threadId: c, runId: u, messages: [{id: a-1, role: assistant}, {role: tool, toolCallId: d-a-1, content: Oslo}], resume: [{interruptId: q, status: cancelled, payload: {approved: true}}]}
        expect: {chat: c, run_id: "8f48decfdca143e6324690ffe1123b81", input: {q: false, d: Oslo}, resumes: a, replaces: null}
      - input: {protocol: ag-ui, body: *resume, turns: [{run_id: b, outcome: {reason: completed, code: input_required, requests: [{id: q}]}}]}
        refuse: *none
