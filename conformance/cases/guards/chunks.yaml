area: guards
op: guard
match: partial
cases:
  - id: chat-completions
    description: Reasoning that comes twice counts once, tool calls are put together, and reasoning is part of the output.
    rules: [CHUNK-5]
    input:
      steps:
        - {do: begin}
        - &chat {do: chunk, format: chat_completions, chunk: {choices: [{delta: {reasoning: Hm, reasoning_content: Hm}}]}}
        - {<<: *chat, chunk: {choices: [{delta: {reasoning: "!"}}]}}
        - {<<: *chat, chunk: {choices: [{delta: {tool_calls: [{index: 0, id: a, function: {name: pay, arguments: '{"n":'}}]}}]}}
        - {<<: *chat, chunk: {choices: [{delta: {tool_calls: [{id: b, function: {name: look, arguments: "{}"}}]}}]}}
        - {<<: *chat, chunk: {choices: [{delta: {tool_calls: [{index: 0, function: {arguments: "12}"}}]}, finish_reason: tool_calls}]}}
        - <<: *chat
          chunk:
            model: small
            usage:
              {prompt_tokens: 10, completion_tokens: 3, total_tokens: 15, completion_tokens_details: {reasoning_tokens: 2},
               prompt_tokens_details: {cached_tokens: 4, cache_write_tokens: 1}}
        - {do: end}
    expect:
      events: [{type: reasoning, text: Hm}, {text: "!"}, {id: a, name: pay, input: {n: 12}}, {id: b, name: look, input: {}}]
      usage: &usage
        by_model: {small: {input_tokens: 10, output_tokens: 5, cache_read_tokens: 4, cache_write_tokens: 1, reasoning_tokens: 2}}

  - id: sources-and-files
    description: A page that is cited twice is one source, and a picture is a file.
    rules: [CHUNK-11]
    examples:
      - input:
          steps:
            - {do: begin}
            - {<<: *chat, chunk: {choices: [{delta: {annotations: [{url_citation: &page {url: "https://example.com", title: Atlas}}, {url_citation: *page}, {}]}}]}}
            - {<<: *chat, chunk: {choices: [{delta: {images: [{image_url: {url: &picture "data:image/png;base64,AA=="}}]}, finish_reason: stop}]}}
            - {do: end}
        expect:
          events:
            - &source {type: part, message: 1, value: {<<: *page, type: source-url, sourceId: "https://example.com"}}
            - &file {type: part, message: 1, value: {type: file, url: *picture, mediaType: image/png}}
      - input:
          steps:
            - {do: begin}
            - {do: chunk, format: responses, chunk: {type: response.output_text.annotation.added, annotation: *page}}
            - {do: chunk, format: responses, chunk: {type: response.output_item.done, item: {type: image_generation_call, id: i, result: AA==}}}
        expect: {events: [*source, {type: tool_call}, {type: tool_result}, *file]}
      - input: {steps: [{do: begin}, {do: chunk, format: anthropic_messages, chunk: {type: content_block_delta, delta: {type: citations_delta, citation: *page}}}]}
        expect: {events: [*source]}

  - id: responses-approval
    description: An approval that the provider asks for is one request, as its item last stood, and no tool call.
    rules: [CHUNK-9]
    examples:
      - input:
          steps:
            - {do: begin}
            - &approval
              do: chunk
              format: responses
              chunk: {type: response.output_item.added, item: {type: mcp_approval_request, id: a, name: pay}}
            - <<: *approval
              chunk: {type: response.output_item.done, item: {type: mcp_approval_request, id: a, name: pay, arguments: '{"n": 1}'}}
            - {<<: *approval, chunk: {type: response.output_item.done, item: {type: mcp_approval_request, id: b, name: look}}}
            - <<: *approval
              chunk: {type: response.output_item.done, item: {type: mcp_approval_request, id: c, name: pay, arguments: '{"n'}}
            - {<<: *approval, chunk: {type: response.completed}}
            - {do: end}
        expect:
          code: input_required
          events: []
          requests: [{id: a, tool: pay, input: {n: 1}}, {id: b, tool: look, input: {}}, {id: c, tool: pay, input: '{"n'}]

  - id: responses
    description: The provider's own tool is shown when it begins, and the caller's when the response is whole.
    rules: [CHUNK-6]
    examples:
      - input:
          steps:
            - {do: begin}
            - &event {do: chunk, format: responses, chunk: {type: response.reasoning_summary_text.delta, delta: Hm}}
            - &added {<<: *event, chunk: {type: response.output_item.added, item: {type: function_call, id: i, call_id: a, name: pay}}}
            - {<<: *event, chunk: {type: response.output_item.done, item: {type: function_call, call_id: a, arguments: '{"n": 1}'}}}
            - {<<: *event, chunk: {type: response.output_item.added, item: {type: web_search_call, id: s, action: {query: q}}}}
            - {<<: *event, chunk: {type: response.output_item.done, item: {type: web_search_call, id: s}}}
            - <<: *event
              chunk:
                type: response.completed
                response:
                  model: small
                  usage:
                    {input_tokens: 10, output_tokens: 5, output_tokens_details: {reasoning_tokens: 2},
                     input_tokens_details: {cached_tokens: 4, cache_write_tokens: 1}}
            - {do: end}
        expect:
          events:
            - {type: reasoning, text: Hm}
            - {type: tool_call, id: s, name: web_search, input: {query: q}}
            - {type: tool_result, id: s, output: null}
            - {type: tool_call, id: a, name: pay, input: {n: 1}}
          usage: *usage
      - input:
          steps:
            - {do: begin}
            - *added
            - {<<: *event, chunk: {type: response.incomplete, response: {incomplete_details: {reason: max_output_tokens}}}}
            - {do: end}
        expect: {events: [], raised: [{code: length_truncated}]}

  - id: anthropic
    description: Its input leaves the cache out, and its totals leave out a compaction.
    rules: [CHUNK-7, CHUNK-10]
    examples:
      - input:
          steps:
            - {do: begin}
            - &start
              do: chunk
              format: anthropic_messages
              chunk:
                type: message_start
                message:
                  model: small
                  usage: {input_tokens: 2, output_tokens: 1, cache_read_input_tokens: 4, cache_creation_input_tokens: 1}
            - {<<: *start, chunk: {type: content_block_delta, index: 0, delta: {type: thinking_delta, thinking: Hm}}}
            - {<<: *start, chunk: {type: content_block_start, index: 1, content_block: {type: server_tool_use, id: s, name: find, input: {}}}}
            - {<<: *start, chunk: {type: content_block_delta, index: 1, delta: {type: input_json_delta, partial_json: '{"q": 1}'}}}
            - {<<: *start, chunk: {type: content_block_stop, index: 1}}
            - {<<: *start, chunk: {type: content_block_delta, index: 2, delta: {type: text_delta, text: Wait}}}
            - {<<: *start, chunk: {type: content_block_start, index: 3, content_block: {type: web_search_tool_result, tool_use_id: s, content: []}}}
            - <<: *start
              chunk:
                type: message_delta
                delta: {stop_reason: end_turn}
                usage:
                  {input_tokens: 2, output_tokens: 4, output_tokens_details: {thinking_tokens: 2},
                   iterations: [{type: compaction, input_tokens: 3, output_tokens: 1},
                                {type: message, input_tokens: 2, output_tokens: 4, cache_read_input_tokens: 4, cache_creation_input_tokens: 1}]}
            - {do: end}
        expect:
          events: [{type: reasoning}, {type: tool_call, id: s, input: {q: 1}}, {text: Wait}, {type: tool_result, id: s, output: []}]
          usage: *usage
      - input: {steps: [{do: begin}, *start, {do: end}]}
        expect: {usage: {output_tokens: 0, unmeasured: 1, by_model: {small: {input_tokens: 7}}}}

  - id: anthropic-s-other-whole-replies
    description: A tool call from the provider's own code comes in the first event. A compaction's summary is no answer.
    rules: [CHUNK-7]
    examples:
      - input:
          steps:
            - {do: begin}
            - <<: *start
              chunk: {type: message_start, message: {stop_reason: tool_use, content: [{type: tool_use, id: a, name: pay, input: {n: 1}}]}}
            - {do: end}
        expect: {code: null, events: [{type: tool_call, id: a, input: {n: 1}}]}
      - input:
          steps:
            - {do: begin}
            - &summary {<<: *start, chunk: {type: content_block_delta, delta: {type: compaction_delta, content: So far}}}
            - {<<: *start, chunk: {type: message_delta, delta: {stop_reason: compaction}}}
            - {do: end}
        expect: {code: null, events: []}
      - input: {steps: [{do: begin}, *summary, {<<: *start, chunk: {type: message_delta, delta: {stop_reason: end_turn}}}, {do: end}]}
        expect: {code: empty_reply}

  - id: each-kind-of-item
    description: The kinds of tool keep their arguments under different names, and the provider's own have a result.
    rules: [CHUNK-6]
    input:
      steps:
        - {do: begin}
        - {<<: *event, chunk: {type: response.reasoning_text.delta, delta: Hm}}
        - {<<: *event, chunk: {type: response.output_item.done, item: {type: mcp_call, id: m, name: find, arguments: '{"q": 1}', output: Found}}}
        - {<<: *event, chunk: {type: response.output_item.done, item: {type: mcp_call, id: n, name: find, error: Down}}}
        - {<<: *event, chunk: {type: response.output_item.done, item: {type: custom_tool_call, call_id: a, name: sql, input: SELECT}}}
        - {<<: *event, chunk: {type: response.output_item.done, item: {type: computer_call, call_id: b, action: {type: click}}}}
        - {<<: *event, chunk: {type: response.output_item.done, item: {type: apply_patch_call, call_id: c, operation: {path: p}}}}
        - {<<: *event, chunk: {type: response.output_item.done, item: {type: function_call, call_id: d, name: look}}}
        - {<<: *event, chunk: {type: response.output_item.done, item: {type: function_call_output, call_id: e}}}
        - {<<: *event, chunk: {type: response.completed}}
        - {do: end}
    expect:
      events:
        - {type: reasoning, text: Hm}
        - {type: tool_call, id: m, name: find, input: {q: 1}}
        - {type: tool_result, id: m, output: Found}
        - {type: tool_call, id: n, input: {}}
        - {type: tool_result, id: n, error: Down}
        - {id: a, name: sql, input: SELECT}
        - {id: b, name: computer, input: {type: click}}
        - {id: c, name: apply_patch, input: {path: p}}
        - {id: d, name: look, input: {}}

  - id: older-and-other-forms-of-chat
    description: A function call is a tool call, and Groq keeps the usage in a field of its own.
    rules: [CHUNK-5]
    input:
      steps:
        - {do: begin}
        - {<<: *chat, chunk: {choices: [{delta: {function_call: {name: pay, arguments: '{"n": 1}'}}, finish_reason: function_call}]}}
        - {<<: *chat, chunk: {x_groq: {usage: {prompt_tokens: 7, completion_tokens: 2}}}}
        - {do: end}
    expect: {events: [{name: pay, input: {n: 1}}], usage: {input_tokens: 7, output_tokens: 2}}

  - id: blocks-that-interleave
    description: Each block has its own arguments, whether it came in the first event or later, and an index of 0 may be left out.
    rules: [CHUNK-7]
    input:
      steps:
        - {do: begin}
        - <<: *start
          chunk:
            type: message_start
            message: {content: [{type: thinking, thinking: Hm}, {type: tool_use, id: a, name: one}, {type: server_tool_use, id: b, name: two}]}
        - {<<: *start, chunk: {type: content_block_start, content_block: {type: tool_use, id: c, name: three}}}
        - {<<: *start, chunk: {type: content_block_start, index: 1, content_block: {type: tool_use, id: d, name: four}}}
        - {<<: *start, chunk: {type: content_block_delta, index: 0, delta: {type: input_json_delta, partial_json: "[0]"}}}
        - {<<: *start, chunk: {type: content_block_delta, index: 1, delta: {type: input_json_delta, partial_json: "[1]"}}}
        - {<<: *start, chunk: {type: message_delta, delta: {stop_reason: tool_use}}}
        - {do: end}
    expect:
      events:
        - {type: reasoning, text: Hm}
        - {id: b, name: two, input: {}}
        - {id: a, name: one, input: {}}
        - {id: c, name: three, input: [0]}
        - {id: d, name: four, input: [1]}

  - id: content-as-a-list
    description: Mistral and Databricks give their reasoning as parts of the content.
    rules: [CHUNK-5]
    input:
      steps:
        - {do: begin}
        - {<<: *chat, chunk: {choices: [{delta: {content: [{type: thinking, thinking: [{type: text, text: a}, {type: reference}, {text: b}]}]}}]}}
        - {<<: *chat, chunk: {choices: [{delta: {content: [{type: thinking, thinking: c}, {type: reasoning, summary: [{text: d}]}, {type: reasoning, text: e}]}}]}}
        - {<<: *chat, chunk: {choices: [{delta: {content: [{type: text, text: f}, {type: refusal, refusal: No.}]}, finish_reason: stop}]}}
        - {do: end}
    expect:
      events: [{type: reasoning, text: ab}, {type: reasoning, text: c}, {type: reasoning, text: d}, {type: reasoning, text: e}, {type: text, text: f}]
      error: "refused: No."
