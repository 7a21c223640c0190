area: guards
op: guard
match: partial
cases:
  - id: what-is-missing
    description: A response that is not there names no model, and a piece of thinking that is null says nothing.
    rules: [CHUNK-5, CHUNK-6]
    input:
      steps:
        - {do: begin}
        - {do: chunk, format: responses, chunk: {type: response.created}}
        - {do: chunk, format: chat_completions, chunk: {choices: [{delta: {content: [{type: thinking, thinking: [null, {text: Hm}]}]}}]}}
    expect: {events: [{type: reasoning, text: Hm}]}

  - id: empty-arguments
    description: Only an `mcp_call` is still waiting for its input when it is added with `{}`.
    rules: [CHUNK-6, CHUNK-12]
    examples:
      - input: {steps: [{do: begin}, {do: chunk, format: responses, chunk: {type: response.output_item.added, item: {type: search_call, id: s, arguments: "{}"}}}]}
        expect: {events: [{type: tool_call, id: s}]}
      - input: {steps: [{do: begin}, {do: chunk, format: responses, chunk: {type: response.output_item.done, item: {type: mcp_call, id: m, arguments: "{}"}}}]}
        expect: {events: [{type: tool_call, id: m, input: {}}, {type: tool_result}]}

  - id: code-for-an-item-that-was-never-added
    description: The call is shown all the same, without a name.
    rules: [CHUNK-12, GUARD-2]
    input: {steps: [{do: begin}, {do: chunk, format: responses, chunk: {type: response.code_interpreter_call_code.done, item_id: c, code: 1 + 1}}]}
    expect: {events: [{type: tool_call, id: c, name: unknown, input: {code: 1 + 1}}]}

  - id: a-message-is-no-result
    description: Only an item whose type ends in `_output` ends a hosted tool.
    rules: [CHUNK-12]
    input:
      steps:
        - {do: begin}
        - {do: chunk, format: responses, chunk: {type: response.output_item.done, item: {type: clock_call, call_id: c}}}
        - {do: chunk, format: responses, chunk: {type: response.output_item.done, item: {type: message}}}
    expect: {events: [{type: tool_call, id: c}], idle_clock: [runs, held, held]}

  - id: an-error-during-a-compaction
    description: The provider had begun its work, so the error is the provider's.
    rules: [CHUNK-14, ERROR-5]
    input:
      steps:
        - {do: begin}
        - {do: chunk, format: responses, chunk: {type: response.compaction.compacting}}
        - {do: error, thrown: {type: Error, message: terminated}}
        - {do: end}
    expect: {code: provider_error}
