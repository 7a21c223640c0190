area: replies
op: reply
match: partial
cases:
  - id: a-normal-answer
    description: Reasoning is progress, and a text's repetition at its end is not emitted again.
    rules: [CHUNK-2, CHUNK-3]
    input:
      format: responses
      chunks:
        - {type: response.created, response: {status: in_progress}}
        - &reasoning {type: response.output_item.added, item: {type: reasoning, id: rs_1}}
        - {type: response.reasoning_summary_text.delta, delta: Hm}
        - {type: keepalive}
        - &hel {type: response.output_text.delta, delta: Hel}
        - {type: response.output_text.done, text: Hel}
        - &completed {type: response.completed, response: {status: completed}}
    expect:
      pieces: [Hel]
      idle_clock: [runs, restarted, restarted, runs, restarted, runs, runs]
      code: null

  - id: incomplete
    description: The details say why the response is incomplete.
    rules: [CHUNK-2]
    examples:
      - input:
          format: responses
          chunks: [*hel, {type: response.incomplete, response: {incomplete_details: {reason: max_output_tokens}}}]
        expect: {code: length_truncated}
      - input:
          format: responses
          chunks: [*hel, {type: response.incomplete, response: {incomplete_details: {reason: content_filter}}}]
        expect: {code: content_filtered}
      - input: {format: responses, chunks: [*hel, {type: response.incomplete}]}
        expect: {code: provider_error, error: "provider_error: the finish reason was incomplete"}

  - id: failures
    description: A failure, an error and a refusal each keep their words.
    rules: [CHUNK-2]
    examples:
      - input: {format: responses, chunks: [{type: response.failed, response: {error: {message: overloaded}}}]}
        expect: &overloaded {code: provider_error, error: overloaded}
      - input: {format: responses, chunks: [{type: response.failed}]}
        expect: {error: the response failed}
      - input: {format: responses, chunks: [{type: error, code: server_error, message: overloaded}]}
        expect: *overloaded
      - input: {format: responses, chunks: [{type: error, error: {message: overloaded}}]}
        expect: *overloaded
      - input: {format: responses, chunks: [{type: response.refusal.delta, delta: No.}, *completed]}
        expect: {pieces: [], code: refused, error: "refused: No."}

  - id: items
    description: A function call is an answer. Reasoning and an empty message are not.
    rules: [CHUNK-3]
    examples:
      - input:
          format: responses
          chunks: [{type: response.output_item.added, item: {type: function_call, id: fc_1}}, *completed]
        expect: {idle_clock: [restarted, runs], code: null}
      - input:
          format: responses
          chunks: [*reasoning, {type: response.output_item.done, item: {type: message}}, null, *completed]
        expect: {code: empty_reply}
      - input:
          format: responses
          chunks: [{type: response.output_item.done, item: {type: mcp_approval_request}}, *completed]
        expect: {code: input_required, error: null}

  - id: hosted-tools
    description: The idle clock waits for the tools that the provider runs itself.
    rules: [CHUNK-3, REPLY-2]
    input:
      format: responses
      chunks:
        - {type: response.output_item.added, item: {type: web_search_call, id: a}}
        - {type: response.output_item.done, item: {type: web_search_call, id: a}}
        - {type: response.output_item.added, item: {type: file_search_call, id: b}}
        - {type: response.output_item.done, item: {type: file_search_call, id: b}}
        - {type: response.output_item.added, item: {type: code_interpreter_call, id: c}}
        - {type: response.output_item.done, item: {type: code_interpreter_call, id: c}}
        - {type: response.output_item.added, item: {type: image_generation_call, id: d}}
        - {type: response.output_item.added, item: {type: mcp_call, id: e}}
        - {type: response.output_item.done, item: {type: image_generation_call, id: d}}
        - {type: response.output_item.done, item: {type: mcp_call, id: e}}
    expect:
      idle_clock: [held, restarted, held, restarted, held, restarted, held, held, held, restarted]
