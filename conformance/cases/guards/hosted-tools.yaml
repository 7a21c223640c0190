area: guards
op: guard
match: partial
cases:
  - id: a-failure-in-responses
    description: However a hosted tool says that it failed, its result is an error with the words that it gave.
    rules: [CHUNK-13]
    input:
      steps:
        - &begin {do: begin}
        - &event {do: chunk, format: responses, chunk: {type: response.output_item.done, item: {type: mcp_call, id: a, error: {type: http_error, code: 502, message: Down}}}}
        - {<<: *event, chunk: {type: response.output_item.done, item: {type: mcp_call, id: b, output: x, error: {content: [{text: One}, {type: image}, {text: Two}]}}}}
        - {<<: *event, chunk: {type: response.output_item.done, item: {type: mcp_call, id: c, error: {code: 7}}}}
        - {<<: *event, chunk: {type: response.output_item.done, item: {type: web_search_call, id: d, status: failed}}}
        - {<<: *event, chunk: {type: response.output_item.done, item: {type: file_search_call, id: e, status: incomplete}}}
        - {<<: *event, chunk: {type: response.output_item.done, item: {type: image_generation_call, id: f, error: {code: blocked}}}}
        - {<<: *event, chunk: {type: response.output_item.done, item: {type: mcp_call, id: g, error: [[[[[Deep]]]], [[[[[Deeper]]]]]]}}}
        - {<<: *event, chunk: {type: response.output_item.done, item: {type: mcp_call, id: h, error: {}, status: completed, output: ""}}}
    expect:
      events:
        - &call {type: tool_call}
        - {id: a, error: Down}
        - *call
        - {id: b, error: "One\nTwo"}
        - *call
        - {id: c, error: the tool failed}
        - *call
        - {id: d, error: the tool failed}
        - *call
        - {id: e, error: the tool failed}
        - *call
        - {id: f, error: blocked}
        - *call
        - {id: g, error: Deep}
        - *call
        - {id: h, output: ""}

  - id: a-failure-in-anthropic-messages
    description: A result is an error if it is marked so, or if its content has the type of one.
    rules: [CHUNK-13]
    examples:
      - input:
          steps:
            - *begin
            - &use {do: chunk, format: anthropic_messages, chunk: {type: content_block_start, content_block: {type: mcp_tool_use, id: a}}}
            - {<<: *use, chunk: {type: content_block_start, content_block: {type: mcp_tool_result, tool_use_id: a, is_error: true, content: [{type: text, text: Down}]}}}
        expect: {events: [*call, {id: a, error: Down}]}
      - input: {steps: [*begin, *use, {<<: *use, chunk: {type: content_block_start, content_block: {type: mcp_tool_result, tool_use_id: a, is_error: true}}}]}
        expect: {events: [*call, {id: a, error: the tool failed}]}
      - input: {steps: [*begin, *use, {<<: *use, chunk: {type: content_block_start, content_block: {type: mcp_tool_result, tool_use_id: a, is_error: false, content: Found}}}]}
        expect: {events: [*call, {id: a, output: Found}]}
      - input:
          steps:
            - *begin
            - *use
            - {<<: *use, chunk: {type: content_block_start, content_block: {type: web_search_tool_result, tool_use_id: a, content: &error {type: web_search_tool_result_error, error_code: unavailable}}}}
        expect: {events: [*call, {id: a, error: unavailable}]}
      - input: {steps: [*begin, *use, {<<: *use, chunk: {type: content_block_start, content_block: {type: edit_tool_result, tool_use_id: a, content: {<<: *error, error_message: No file}}}}]}
        expect: {events: [*call, {id: a, error: No file}]}

  - id: input-that-comes-later
    description: A hosted tool holds the clock from its beginning, and is shown once its input is known.
    rules: [CHUNK-12]
    examples:
      - input:
          steps:
            - *begin
            - {<<: *event, chunk: {type: response.output_item.added, item: {type: mcp_call, id: a, name: find, arguments: ""}}}
            - &arguments {<<: *event, chunk: {type: response.mcp_call_arguments.done, item_id: a, arguments: '{"q": 1}'}}
        expect: &found {idle_clock: [runs, held, held], events: [{id: a, name: find, input: {q: 1}}]}
      - input: {steps: [*begin, {<<: *event, chunk: {type: response.output_item.added, item: {type: mcp_call, id: a, name: find, arguments: "{}"}}}, *arguments]}
        expect: *found
      - input: {steps: [*begin, {<<: *event, chunk: {type: response.mcp_call_arguments.done, arguments: "{}"}}]}
        expect: {idle_clock: [runs, runs], events: []}
      - input:
          steps:
            - *begin
            - {<<: *event, chunk: {type: response.output_item.added, item: {type: code_interpreter_call, id: a, code: ""}}}
            - {<<: *event, chunk: {type: response.code_interpreter_call_code.done, item_id: a, code: 1 + 1}}
            - {<<: *event, chunk: {type: response.output_item.added, item: {type: web_search_call, id: b}}}
            - {<<: *event, chunk: {type: response.output_item.added, item: {type: image_generation_call, id: c}}}
            - {<<: *event, chunk: {type: response.output_item.done, item: {type: code_interpreter_call, id: a, outputs: [{logs: "2"}]}}}
            - {<<: *event, chunk: {type: response.output_item.done, item: {type: web_search_call, id: b, action: {query: q}}}}
            - {<<: *event, chunk: {type: response.output_item.done, item: {type: image_generation_call, id: c, result: AA==}}}
            - {<<: *event, chunk: {type: response.output_item.done, item: {type: file_search_call, id: d, queries: [q], results: []}}}
        expect:
          idle_clock: [runs, held, held, held, held, held, held, restarted, restarted]
          events:
            - {id: a, name: code_interpreter, input: {code: 1 + 1}}
            - {id: c, name: image_generation, input: {}}
            - {id: a, output: [{logs: "2"}]}
            - {id: b, name: web_search, input: {query: q}}
            - {id: b, output: null}
            - {id: c, output: null}
            - {type: part}
            - {id: d, input: {queries: [q]}}
            - {id: d, output: []}

  - id: a-result-in-an-item-of-its-own
    description: The clock is held until the result comes. The same item is the client's to run if it says so.
    rules: [CHUNK-12]
    examples:
      - input:
          steps:
            - *begin
            - {<<: *event, chunk: {type: response.output_item.added, item: &shell {type: shell_call, call_id: a, action: {commands: []}, environment: {type: container_reference}}}}
            - {<<: *event, chunk: {type: response.output_item.done, item: {<<: *shell, action: {commands: [ls]}}}}
            - {<<: *event, chunk: {type: response.output_item.added, item: {type: shell_call_output, call_id: a, output: []}}}
            - {<<: *event, chunk: {type: response.output_item.done, item: {type: shell_call_output, call_id: a, output: [{stdout: x}]}}}
        expect:
          idle_clock: [runs, held, held, held, restarted]
          events: [{id: a, name: shell, input: {commands: [ls]}}, {id: a, output: [{stdout: x}]}]
      - input:
          steps:
            - *begin
            - {<<: *event, chunk: {type: response.output_item.done, item: {type: tool_search_call, id: a, execution: server, arguments: {q: 1}}}}
            - {<<: *event, chunk: {type: response.output_item.done, item: {type: tool_search_output, id: b, tools: [pay]}}}
            - {<<: *event, chunk: {type: response.output_item.done, item: {type: clock_call, call_id: c}}}
            - {<<: *event, chunk: {type: response.output_item.done, item: {type: program, call_id: d, code: go()}}}
            - {<<: *event, chunk: {type: response.output_item.done, item: {type: program_output, call_id: d, result: Done}}}
        expect:
          idle_clock: [runs, held, restarted, held, held, held]
          events: [{id: a, input: {q: 1}}, {id: a, output: [pay]}, {id: c, name: clock, input: {}}, {id: d, name: program, input: {code: go()}}, {id: d, output: Done}]
      - input:
          steps:
            - *begin
            - {<<: *event, chunk: {type: response.output_item.added, item: {<<: *shell, environment: {type: local}}}}
            - {<<: *event, chunk: {type: response.output_item.done, item: {<<: *shell, environment: null}}}
            - {<<: *event, chunk: {type: response.output_item.added, item: {type: tool_search_call, call_id: b, execution: client}}}
            - {<<: *event, chunk: {type: response.output_item.added, item: {type: function_call, call_id: c}}}
            - {<<: *event, chunk: {type: response.output_item.added, item: {type: custom_tool_call, call_id: d}}}
            - {<<: *event, chunk: {type: response.output_item.added, item: {type: computer_call, call_id: e}}}
            - {<<: *event, chunk: {type: response.output_item.added, item: {type: local_shell_call, call_id: f}}}
            - {<<: *event, chunk: {type: response.output_item.added, item: {type: apply_patch_call, call_id: g}}}
        expect: {idle_clock: [runs, restarted, restarted, restarted, restarted, restarted, restarted, restarted, restarted], events: []}

  - id: other-work
    description: A compaction, and whatever is unknown, is taken for work until the next item or the end of its block.
    rules: [CHUNK-14]
    examples:
      - input:
          steps:
            - *begin
            - {<<: *event, chunk: {type: response.compaction.compacting}}
            - {<<: *event, chunk: {type: response.output_item.done, item: {type: compaction}}}
            - {<<: *event, chunk: {type: response.output_item.added, item: {type: mcp_list_tools}}}
            - {<<: *event, chunk: {type: response.output_item.added, item: {type: reasoning}}}
            - {<<: *event, chunk: {type: response.output_item.done, item: {type: novel_call, call_id: a}}}
            - {<<: *event, chunk: {type: response.output_item.added, item: {type: message}}}
            - {<<: *event, chunk: {type: response.output_item.added, item: {type: mcp_approval_request}}}
            - {<<: *event, chunk: {type: response.output_item.added}}
        expect: {idle_clock: [runs, held, restarted, held, restarted, held, restarted, restarted, restarted], events: []}
      - input:
          steps:
            - *begin
            - {<<: *event, chunk: {type: response.output_item.done, item: {type: novel_call, call_id: a, input: {n: 1}}}}
            - {<<: *event, chunk: {type: response.output_item.done, item: {type: novel_call_output, call_id: a, output: 0}}}
        expect: {idle_clock: [runs, held, restarted], events: [{id: a, name: novel, input: {n: 1}}, {id: a, output: 0}]}
      - input:
          steps:
            - *begin
            - {<<: *use, chunk: {type: content_block_start, content_block: {type: compaction}}}
            - {<<: *use, chunk: {type: content_block_stop}}
            - {<<: *use, chunk: {type: content_block_start, content_block: {type: redacted_thinking}}}
            - {<<: *use, chunk: {type: content_block_start}}
            - {<<: *use, chunk: {type: message_start, message: {content: [{type: compaction}]}}}
        expect: {idle_clock: [runs, held, runs, restarted, restarted, restarted]}
