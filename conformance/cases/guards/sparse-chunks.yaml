area: guards
op: guard
match: partial
cases:
  - id: chat-completions
    description: Whatever a chunk leaves out, or gives in another type, counts as empty.
    rules: [CHUNK-1, CHUNK-5]
    examples:
      - input:
          steps:
            - &begin {do: begin, model: m}
            - &chat {do: chunk, format: chat_completions, chunk: null}
            - {<<: *chat, chunk: {choices: [null, {delta: Hel}, {delta: [Hel]}, {delta: {content: 7, audio: {}, images: []}}]}}
            - {<<: *chat, chunk: {choices: [{delta: {reasoning_content: Hm}}]}}
            - {<<: *chat, chunk: {choices: [{delta: {tool_calls: [{id: a}, {id: b, function: {name: pay}}, null]}}]}}
            - {<<: *chat, chunk: {usage: {prompt_tokens: 3, completion_tokens: 2}}}
            - &tools {do: finish, text: tool_calls}
            - &end {do: end}
        expect:
          idle_clock: [runs, runs, runs, restarted, restarted, runs, runs, restarted]
          events: [{type: reasoning, text: Hm}, {id: a, name: unknown, input: {}}, {id: b, name: pay}, {id: unknown}]
          usage: &usage {by_model: {m: {input_tokens: 3, output_tokens: 2}}}
      - input:
          steps: [*begin, {<<: *chat, chunk: {usage: {}, x_groq: {usage: {prompt_tokens: 3, completion_tokens: 2}}}}, *end]
        expect: {usage: *usage}
      - input:
          steps: [*begin, {<<: *chat, chunk: {usage: {prompt_tokens: 3, completion_tokens: 2}, x_groq: {}}}, {<<: *chat, chunk: {usage: 7, model: 7}}, *end]
        expect: {usage: *usage}

  - id: responses
    description: Only a delta is progress, and only an incomplete response has a reason of its own.
    rules: [CHUNK-2, CHUNK-6]
    input:
      steps:
        - *begin
        - &responses {do: chunk, format: responses, chunk: null}
        - {<<: *responses, chunk: {type: response.function_call_arguments.delta, delta: "{"}}
        - {<<: *responses, chunk: {type: response.output_item.done, item: {type: function_call_output, call_id: a}}}
        - {<<: *responses, chunk: {type: response.output_item.done, item: {type: other_call, id: b}}}
        - {<<: *responses, chunk: {type: response.output_item.done, item: {type: my_call_me_call, call_id: c}}}
        - {<<: *responses, chunk: {type: response.completed, response: {incomplete_details: {reason: max_output_tokens}}}}
        - *end
    expect:
      code: null
      idle_clock: [runs, runs, restarted, restarted, restarted, held, held, restarted]
      events: [{id: b, name: other}, {id: b, output: null}, {id: c, name: my_call_me, input: {}}]

  - id: empty-arguments-of-an-item
    description: An empty field gives way to the next one that can hold the arguments.
    rules: [CHUNK-6]
    input:
      steps:
        - *begin
        - {<<: *responses, chunk: {type: response.output_item.done, item: {type: shell_call, call_id: a, arguments: 7, input: {}, action: {run: ls}}}}
        - {<<: *responses, chunk: {type: response.output_item.done, item: {type: web_search_call, id: b, action: []}}}
        - {<<: *responses, chunk: {type: response.output_item.done, item: {type: web_search_call, id: c, action: 7}}}
        - *tools
        - *end
    expect: {events: [{id: b, input: {}}, {type: tool_result}, {id: c, input: {}}, {type: tool_result}, {id: a, input: {run: ls}}]}

  - id: anthropic-messages
    description: Events with nothing in them change nothing, and the model stays the one that was asked for.
    rules: [CHUNK-7, CHUNK-10]
    input:
      steps:
        - *begin
        - &anthropic {do: chunk, format: anthropic_messages, chunk: null}
        - {<<: *anthropic, chunk: {type: message_start}}
        - {<<: *anthropic, chunk: {type: content_block_stop, index: 4}}
        - {<<: *anthropic, chunk: {type: message_delta, delta: {stop_reason: end_turn}, usage: {input_tokens: 3, output_tokens: 2, iterations: [null]}}}
        - *end
    expect: {code: empty_reply, events: [], usage: *usage}

  - id: converse-stream
    description: Arguments with no tool call before them make one, and counts need no total.
    rules: [CHUNK-8]
    examples:
      - input:
          steps:
            - *begin
            - &converse {do: chunk, format: converse_stream, chunk: null}
            - {<<: *converse, chunk: {contentBlockStart: {}, contentBlockDelta: {delta: {}}}}
            - {<<: *converse, chunk: {contentBlockStart: {start: {toolUse: [a]}}, contentBlockDelta: {delta: Hel}}}
            - {<<: *converse, chunk: {contentBlockDelta: {delta: {citation: {}}}}}
            - {<<: *converse, chunk: {contentBlockDelta: {delta: {toolUse: null}}}}
            - &piece {<<: *converse, chunk: {contentBlockDelta: {delta: {toolUse: {input: "[1]"}}}}}
            - *tools
            - *converse
            - {<<: *converse, chunk: {metadata: {usage: {inputTokens: 3, outputTokens: 2, cacheWriteInputTokens: 1}}}}
            - *end
        expect:
          idle_clock: [runs, runs, runs, runs, restarted, restarted, restarted, runs, runs, runs, restarted]
          events: [{id: unknown, name: unknown, input: [1]}]
          usage: {input_tokens: 3, output_tokens: 2, cache_write_tokens: 1}
      - input: {steps: [*begin, *piece, {<<: *converse, chunk: {contentBlockStart: {start: {toolUse: {name: pay}}}}}, *tools, *end]}
        expect: {events: [{id: unknown, name: pay, input: [1]}]}

  - id: pieces-of-a-tool-call
    description: The pieces are joined with nothing between them, to judge them and to ask about them.
    rules: [CHUNK-7, GUARD-2, GUARD-3, GUARD-9]
    input:
      accept: [no_finish_reason]
      steps:
        - *begin
        - {<<: *anthropic, chunk: {type: content_block_delta, delta: {type: input_json_delta, partial_json: "[1,"}}}
        - {<<: *anthropic, chunk: {type: content_block_delta, delta: {type: input_json_delta, partial_json: "2]"}}}
        - *end
        - {do: request_input, requests: [{id: r, tool_call_id: unknown}, {id: s}]}
    expect: {raised: [], events: [{id: unknown, name: unknown, input: [1, 2]}], requests: [{input: [1, 2]}, {id: s}]}

  - id: fields-that-say-little
    description: An unknown field of a delta is progress, and tool calls that are no list are still content.
    rules: [CHUNK-1]
    input:
      steps: [*begin, {<<: *chat, chunk: {choices: [{delta: {annotations: [a]}}]}},
              {<<: *chat, chunk: {choices: [{delta: {tool_calls: {id: a}}, finish_reason: stop}]}}, *end]
    expect: {code: null, events: [], idle_clock: [runs, restarted, restarted, runs]}
