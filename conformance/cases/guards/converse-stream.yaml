area: guards
op: guard
match: partial
cases:
  - id: a-whole-reply
    description: A piece of arguments belongs to the latest tool call, and the cache is part of the input.
    rules: [CHUNK-8]
    input:
      steps:
        - &begin {do: begin, model: m}
        - {do: chunk, format: converse_stream, chunk: {contentBlockDelta: {delta: {reasoningContent: {text: Hm.}}}}}
        - &speaks {do: chunk, format: converse_stream, chunk: {contentBlockDelta: {delta: {text: Hello}}}}
        - {do: chunk, format: converse_stream, chunk: {contentBlockStart: {start: {toolUse: {toolUseId: a, name: look}}}}}
        - {do: chunk, format: converse_stream, chunk: {contentBlockStart: {start: {toolUse: {toolUseId: b, name: pay}}}}}
        - {do: chunk, format: converse_stream, chunk: {contentBlockDelta: {delta: {toolUse: {input: '{"cents": 12'}}}}}
        - {do: chunk, format: converse_stream, chunk: {contentBlockDelta: {delta: {toolUse: {input: '500}'}}}}}
        - {do: chunk, format: converse_stream, chunk: {messageStop: {stopReason: tool_use}}}
        - &counts
          do: chunk
          format: converse_stream
          chunk: {metadata: {usage: {inputTokens: 6, outputTokens: 5, totalTokens: 15, cacheReadInputTokens: 4}}}
        - &end {do: end}
    expect:
      code: null
      events:
        - {type: reasoning, message: 1, text: Hm.}
        - {type: text, message: 1, text: Hello}
        - {type: tool_call, message: 1, id: a, name: look, input: {}}
        - {type: tool_call, message: 1, id: b, name: pay, input: {cents: 12500}}
      usage:
        input_tokens: 10
        output_tokens: 5
        cache_read_tokens: 4
        cache_write_tokens: 0
        reasoning_tokens: 0
        unmeasured: 0
        by_model: {m: {input_tokens: 10, output_tokens: 5, cache_read_tokens: 4, cache_write_tokens: 0, reasoning_tokens: 0}}

  - id: usage-with-no-stop
    description: Counts that come before the end are not the call's usage.
    rules: [CHUNK-8]
    input: {steps: [*begin, *speaks, *counts, *end]}
    expect:
      code: provider_error
      usage: {input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0, reasoning_tokens: 0, unmeasured: 1, by_model: {}}

  - id: a-picture-and-odd-fields
    description: A picture is an answer, and fields of other types say nothing.
    rules: [CHUNK-8]
    input:
      steps:
        - *begin
        - {do: chunk, format: converse_stream, chunk: {contentBlockStart: {start: {toolUse: [1]}}, contentBlockDelta: {delta: text}}}
        - {do: chunk, format: converse_stream, chunk: {contentBlockDelta: {delta: {image: {source: {}}}}}}
        - {do: chunk, format: converse_stream, chunk: {messageStop: {stopReason: end_turn}, metadata: 1}}
        - *end
    expect: {code: null, events: [], idle_clock: [runs, runs, restarted, runs, runs]}
