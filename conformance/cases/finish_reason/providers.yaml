area: finish_reason
op: finish_reason
cases:
  - id: normal
    description: A normal stop, as each provider spells it, is no problem.
    rules: [FINISH-2]
    examples:
      - {input: {reason: stop}, expect: null}
      - {input: {reason: STOP}, expect: null}
      - {input: {reason: end_turn}, expect: null}
      - {input: {reason: stop_sequence}, expect: null}
      - {input: {reason: pause_turn}, expect: null}
      - {input: {reason: tool_calls}, expect: null}
      - {input: {reason: tool-calls}, expect: null}
      - {input: {reason: tool_use}, expect: null}
      - {input: {reason: function_call}, expect: null}

  - id: absent
    description: A chunk in mid-stream has no reason, which says nothing yet.
    rules: [FINISH-2]
    examples:
      - {input: {reason: null}, expect: null}
      - {input: {reason: ""}, expect: null}

  - id: truncated
    description: The model ran out of room.
    rules: [FINISH-3]
    examples:
      - {input: {reason: length}, expect: length_truncated}
      - {input: {reason: max_tokens}, expect: length_truncated}
      - {input: {reason: MAX_TOKENS}, expect: length_truncated}
      - {input: {reason: max_output_tokens}, expect: length_truncated}
      - {input: {reason: model_context_window_exceeded}, expect: length_truncated}
      - {input: {reason: max-output-tokens}, expect: length_truncated}

  - id: filtered
    description: A filter or a guardrail stopped the text.
    rules: [FINISH-4]
    examples:
      - {input: {reason: content_filter}, expect: content_filtered}
      - {input: {reason: content-filter}, expect: content_filtered}
      - {input: {reason: content_filtered}, expect: content_filtered}
      - {input: {reason: guardrail_intervened}, expect: content_filtered}
      - {input: {reason: SAFETY}, expect: content_filtered}
      - {input: {reason: IMAGE_SAFETY}, expect: content_filtered}
      - {input: {reason: RECITATION}, expect: content_filtered}
      - {input: {reason: BLOCKLIST}, expect: content_filtered}
      - {input: {reason: PROHIBITED_CONTENT}, expect: content_filtered}
      - {input: {reason: SPII}, expect: content_filtered}

  - id: refused
    description: A refusal counts even when the reason is a normal stop. An empty one is none.
    rules: [FINISH-1, FINISH-5]
    examples:
      - {input: {reason: refusal}, expect: refused}
      - {input: {reason: stop, refusal: I cannot help with that.}, expect: refused}
      - {input: {reason: length, refusal: true}, expect: refused}
      - {input: {reason: null, refusal: Sorry.}, expect: refused}
      - {input: {reason: stop, refusal: ""}, expect: null}
      - {input: {reason: stop, refusal: false}, expect: null}

  - id: anything-else
    description: An error, or a word that is not known, is never taken for success.
    rules: [FINISH-6]
    examples:
      - {input: {reason: error}, expect: provider_error}
      - {input: {reason: other}, expect: provider_error}
      - {input: {reason: OTHER}, expect: provider_error}
      - {input: {reason: MALFORMED_FUNCTION_CALL}, expect: provider_error}
      - {input: {reason: malformed_model_output}, expect: provider_error}
      - {input: {reason: stopped}, expect: provider_error}
      - {input: {reason: constructor}, expect: provider_error}
      - {input: {reason: 0}, refuse: {code: not_text, field: reason}}
