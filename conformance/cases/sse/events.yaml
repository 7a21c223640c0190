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

  - id: internals
    description: A child's id, a model's name, a paused run's result and a request's own keys need asking for.
    rules: [SSE-13]
    examples:
      - input:
          protocol: events
          events: &paused
            - {number: 1, type: child, id: k}
            - number: 2
              type: end
              outcome:
                <<: &asks {reason: completed, error: null, terminal: null, code: input_required}
                output: '["private"]'
                output_json: true
                requests: [{<<: &request {id: a, kind: k, message: m, value: 1, tool_call_id: c, tool: pay, input: 2, cut: true}, metadata: private}]
                usage: {<<: &tokens {input_tokens: 3, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0, reasoning_tokens: 0}, unmeasured: 0, by_model: {private: *tokens}}
        expect:
          - {number: 2, type: end, outcome: {<<: *asks, output: null, requests: [*request], usage: {<<: *tokens, unmeasured: 0, by_model: {}}}}
      - input: {protocol: events, options: {internals: true}, events: *paused}
        expect: *paused
      - input: {protocol: events, events: [{type: end, outcome: {reason: completed, code: input_lapsed, output: private, requests: [*request]}}]}
        expect: [{number: 1, type: end, outcome: {<<: *asks, code: input_lapsed, output: null}}]
      - input: {protocol: events, events: [{type: end, outcome: {reason: cancelled, code: CancelledError, output: '["private"]', output_json: true}}]}
        expect: [{number: 1, type: end, outcome: {reason: cancelled, output: null, error: null, terminal: null}}]
      - input: {protocol: events, events: [{type: end, outcome: {<<: *asks, output: private, output_cut: true}}]}
        expect: [{number: 1, type: end, outcome: {<<: *asks, output: null}}]
