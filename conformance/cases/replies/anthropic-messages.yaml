area: replies
op: reply
match: partial
cases:
  - id: a-normal-answer
    description: Thinking is progress, and a ping is not.
    rules: [CHUNK-4]
    input:
      format: anthropic_messages
      chunks:
        - {type: message_start, message: {id: msg_1, content: []}}
        - &thinking {type: content_block_start, index: 0, content_block: {type: thinking, thinking: ""}}
        - {type: content_block_delta, index: 0, delta: {type: thinking_delta, thinking: Hm}}
        - {type: ping}
        - {type: content_block_start, index: 1, content_block: {type: text, text: He}}
        - &text {type: content_block_delta, index: 1, delta: {type: text_delta, text: llo}}
        - &end {type: message_delta, delta: {stop_reason: end_turn}}
        - {type: message_stop}
    expect:
      pieces: [He, llo]
      idle_clock: [runs, restarted, restarted, runs, restarted, restarted, runs, runs]
      code: null

  - id: no-finished-answer
    description: A paused turn is to be sent back, and is no answer for the user.
    rules: [CHUNK-4, REPLY-3]
    examples:
      - input: {format: anthropic_messages, chunks: [*text, {type: message_delta, delta: {stop_reason: pause_turn}}]}
        expect: {code: step_limit, error: "step_limit: the provider paused the turn before its answer"}
      - input: {format: anthropic_messages, chunks: [*text, {type: message_delta, delta: {stop_reason: max_tokens}}]}
        expect: {code: length_truncated}
      - input: {format: anthropic_messages, chunks: [*text, {type: message_delta, delta: {stop_reason: refusal}}]}
        expect: {code: refused}
      - input: {format: anthropic_messages, chunks: [*text, null, {type: message_stop}]}
        expect: {code: provider_error}
      - input: {format: anthropic_messages, chunks: [*thinking, *end]}
        expect: {code: empty_reply}
      - input:
          format: anthropic_messages
          chunks: [*text, {type: error, error: {type: overloaded_error, message: Overloaded}}]
        expect: {code: provider_error, error: Overloaded}

  - id: tools
    description: The caller's tool is an answer. The provider's own holds the idle clock until its result.
    rules: [CHUNK-4, REPLY-2]
    examples:
      - input:
          format: anthropic_messages
          chunks:
            - {type: content_block_start, content_block: {type: tool_use, id: toolu_1, name: look}}
            - {type: message_delta, delta: {stop_reason: tool_use}}
        expect: {idle_clock: [restarted, runs], code: null}
      - input:
          format: anthropic_messages
          chunks:
            - {type: content_block_start, content_block: {type: server_tool_use, id: srv_1}}
            - {type: content_block_start, content_block: {type: mcp_tool_result, tool_use_id: other}}
            - {type: content_block_start, content_block: {type: web_search_tool_result, tool_use_id: srv_1}}
        expect: {idle_clock: [held, held, restarted]}
