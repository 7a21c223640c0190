area: replies
op: reply
match: partial
cases:
  - id: a-retry-makes-good
    description: A later turn replaces its speaker's earlier one, for better or worse.
    rules: [REPLY-5]
    examples:
      - input:
          format: events
          chunks:
            - &fails {do: error, text: overloaded}
            - {do: end}
            - &speaks {do: text, turn: 1, text: Hello}
            - &stops {do: finish, turn: 1, text: stop}
        expect: {code: null}
      - input:
          format: events
          chunks: [*speaks, *stops, {do: end, turn: 1}, {do: finish, turn: 2, text: length}]
        expect: {code: length_truncated}

  - id: another-speaker-does-not
    description: A second node's success does not hide that the first was cut short.
    rules: [REPLY-5]
    input:
      format: events
      chunks: [{do: finish, speaker: writer, text: length}, {do: end}, *speaks, *stops]
    expect: {code: length_truncated}

  - id: nor-does-a-parallel-turn
    description: Turns that overlap all count, and the earliest fault is the reply's.
    rules: [REPLY-5]
    input:
      format: events
      chunks: [*fails, *speaks, *stops, {do: finish, turn: 2, text: length}]
    expect: {error: overloaded}

  - id: no-model-at-all
    description: A graph may answer without a model.
    rules: [REPLY-5]
    input: {format: events, chunks: []}
    expect: {code: null}

  - id: a-frameworks-word
    description: The framework's word helps only where the provider's is unknown.
    rules: [REPLY-4]
    examples:
      - input: {format: events, chunks: [*speaks, {do: finish, turn: 1, text: all_done, normalized: stop}]}
        expect: {code: null}
      - input: {format: events, chunks: [*speaks, {do: finish, turn: 1, text: model_length, normalized: stop}]}
        expect: {code: length_truncated}

  - id: tools-overlap
    description: The clock is held until the last tool has ended.
    rules: [REPLY-2]
    input:
      format: events
      chunks:
        - {do: end_tool, text: a}
        - {do: begin_tool, text: a}
        - {do: begin_tool, text: a}
        - {do: begin_tool, text: b}
        - {do: end_tool, text: a}
        - {do: end_tool, text: b}
        - {do: begin_tool, text: a}
    expect: {idle_clock: [runs, held, held, held, held, runs, held]}

  - id: statuses
    description: The status tells whose fault it was.
    rules: [REPLY-6]
    examples:
      - {input: {format: events, chunks: [{do: error, status: 429}]}, expect: {code: rate_limited}}
      - {input: {format: events, chunks: [{do: error, status: 400}]}, expect: {code: bad_request}}
      - {input: {format: events, chunks: [{do: error, status: 499}]}, expect: {code: bad_request}}
      - {input: {format: events, chunks: [{do: error, status: 408}]}, expect: {code: provider_error}}
      - {input: {format: events, chunks: [{do: error, status: 399}]}, expect: {code: provider_error}}
      - {input: {format: events, chunks: [{do: error, status: 500}]}, expect: {code: provider_error}}

  - id: a-clients-own-error
    description: A client's error has its code without `follow`, but a tool's 429 is not the provider's.
    rules: [REPLY-6]
    op: ending.from_exception
    examples:
      - input: {thrown: {type: RateLimitError, family: provider, status: 429}}
        expect: {reason: failed, code: rate_limited, retryable: true}
      - input: {thrown: {type: APIConnectionError, family: provider}}
        expect: {reason: failed, code: provider_error}
      - input: {thrown: {type: HTTPStatusError, status: 429}}
        expect: {reason: failed, code: HTTPStatusError, retryable: false}

  - id: more-finish-reasons
    description: The words of Together, Hugging Face, Cohere, Mistral, Gemini and the servers that relay them.
    rules: [FINISH-7]
    op: finish_reason
    examples:
      - {input: {reason: eos}, expect: null}
      - {input: {reason: eos_token}, expect: null}
      - {input: {reason: completed}, expect: null}
      - {input: {reason: COMPLETE}, expect: null}
      - {input: {reason: TOOL_CALL}, expect: null}
      - {input: {reason: model_length}, expect: length_truncated}
      - {input: {reason: output_truncated}, expect: length_truncated}
      - {input: {reason: ERROR_LIMIT}, expect: length_truncated}
      - {input: {reason: IMAGE_PROHIBITED_CONTENT}, expect: content_filtered}
      - {input: {reason: IMAGE_RECITATION}, expect: content_filtered}
      - {input: {reason: MODEL_ARMOR}, expect: content_filtered}
      - {input: {reason: ERROR_TOXIC}, expect: content_filtered}
      - {input: {reason: "content_filter: OTHER:\nmore"}, expect: content_filtered}
      - {input: {reason: ": stop"}, expect: provider_error}
