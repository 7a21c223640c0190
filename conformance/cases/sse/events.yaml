area: sse
op: sse
cases:
  - id: text-stays-text
    description: Nothing in a user's text can end a line, and a failed read has no id.
    rules: [SSE-1, SSE-2]
    input: {protocol: events, as_text: true, events: [{type: text, message: 1, text: "é\r\n\ndata: x\u0085\u2028\u2029"}]}
    expect: |+
      id: 1
      data: {"number":1,"type":"text","message":1,"text":"é\r\n\ndata: x\u0085\u2028\u2029"}

      data: {"type":"error","code":"stream_failed","error":"The rest of the reply could not be read."}

  - id: the-end-mark
    description: The AI SDK's stream has one, and no ids.
    rules: [SSE-1]
    input: {protocol: ai-sdk, as_text: true, events: [{type: end, outcome: {reason: cancelled}}]}
    expect: |+
      data: {"type":"start","messageId":"r","messageMetadata":{"run_id":"r","ending":null}}

      data: {"type":"message-metadata","messageMetadata":{"ending":"stopped"}}

      data: {"type":"abort","reason":"stopped"}

      data: [DONE]

  - id: what-is-left-out
    description: Errors' texts are sent only on request, and the numbers stay as they were.
    rules: [SSE-3]
    examples:
      - input:
          protocol: events
          options: {reasoning: false}
          events: &events
            - &thought {number: 1, type: reasoning, message: 1, text: Hm}
            - {type: tool_result, id: c, error: private}
            - &end {number: 3, type: end, outcome: {reason: failed, output: null, code: refused, error: private, terminal: {kind: failed, source: provider, detail: private}}}
        expect:
          - {number: 2, type: tool_result, id: c, error: The tool failed.}
          - {number: 3, type: end, outcome: {reason: failed, output: null, code: refused, error: The model declined to answer., terminal: {kind: failed, source: provider, detail: null}}}
      - input: {protocol: events, options: {tools: false, errors: true}, events: *events}
        expect: [*thought, *end]

  - id: another-protocol
    description: A2A has a projection, but no stream.
    rules: [SSE-1]
    input: {protocol: a2a, events: []}
    refuse: {code: unknown_protocol, field: protocol}
