area: guards
op: guard
match: partial
cases:
  - id: half-a-tool-call
    description: A call with a tool call and any fault raises at its end, and none of its tool calls becomes an event.
    rules: [GUARD-1, GUARD-2]
    examples:
      - input:
          steps:
            - &begin {do: begin}
            - &whole {do: tool_call, id: a, name: look, text: '{"user": 7}'}
            - &half {do: tool_call, id: b, name: refund, text: '{"cents": 12'}
            - &end {do: end}
        expect: &cut {raised: [{call: 0, code: provider_error}], events: [], code: provider_error}
      - input: {steps: [*begin, *whole, *half, &length {do: finish, text: length}, *end]}
        expect: &truncated {raised: [{code: length_truncated}], events: [], code: length_truncated}
      - input: {steps: [*begin, *whole, {do: finish, text: content_filter}, *end]}
        expect: {raised: [{code: content_filtered}], events: []}

  - id: broken-text
    description: Text that was cut off, or ended with an error or an unknown word, raises too, and stays in the output.
    rules: [GUARD-1, GUARD-6]
    examples:
      - input: {steps: [*begin, &hel {do: text, text: Hel}, *end]}
        expect: &broken {raised: [{code: provider_error}], events: [{type: text, message: 1, text: Hel}]}
      - input: {steps: [*begin, *hel, &stop {do: finish, text: stop}, {do: error, thrown: {type: Lost}}, *end]}
        expect: *broken
      - input: {steps: [*begin, *hel, {do: finish, text: MALFORMED_FUNCTION_CALL, normalized: error}, *end]}
        expect: {raised: [{}], error: "provider_error: the finish reason was MALFORMED_FUNCTION_CALL"}

  - id: flawed-text
    description: Whole text that hit a limit, or no text, goes through, and fails the reply only in the end.
    rules: [GUARD-1]
    examples:
      - {input: {steps: [*begin, *hel, *length, *end]}, expect: {raised: [], code: length_truncated}}
      - {input: {steps: [*begin, *stop, *end]}, expect: {raised: [], code: empty_reply}}
      - input: {steps: [*begin, *whole, &own {do: begin_own_tool, id: a}, *length, *end]}
        expect: {raised: [], code: length_truncated, events: [{type: tool_call}]}

  - id: a-message-and-its-tools
    description: Tool calls wait for the end of their call, and odd ones are passed on as they are.
    rules: [GUARD-2]
    input:
      steps:
        - *begin
        - *whole
        - *half
        - {do: tool_call, id: "", name: "", text: ""}
        - {do: reasoning, text: Hm}
        - *hel
        - &tools {do: finish, text: tool_calls}
        - *end
        - {do: tool_result, id: a, output: [25]}
        - {do: tool_result, id: b, error: no such tool}
    expect:
      code: null
      events:
        - {type: reasoning, message: 1, text: Hm}
        - {type: text, message: 1, text: Hel}
        - {type: tool_call, message: 1, id: a, name: look, input: {user: 7}}
        - {type: tool_call, message: 1, id: b, name: refund, input: '{"cents": 12'}
        - {type: tool_call, message: 1, id: unknown, name: unknown, input: {}}
        - {type: tool_result, id: a, output: [25]}
        - {type: tool_result, id: b, error: no such tool}

  - id: hidden-calls
    description: They say nothing, but they are watched and guarded.
    rules: [GUARD-2]
    examples:
      - input:
          steps: [&hidden {do: begin, shown: false}, *hel, {do: reasoning, text: Hm}, *whole, *tools, *end, {do: tool_result, id: a}]
        expect: {events: [], code: null, idle_clock: [runs, restarted, restarted, restarted, runs, runs, runs]}
      - {input: {steps: [*hidden, *half, *length, *end]}, expect: *truncated}

  - id: accepted-flaws
    description: A caller may tolerate a flaw, but never half a tool call.
    rules: [GUARD-3]
    examples:
      - {input: {accept: [no_finish_reason], steps: [*begin, *hel, *end]}, expect: &fine {raised: [], code: null}}
      - {input: {accept: [no_finish_reason], steps: [*begin, *whole, *end]}, expect: *fine}
      - {input: {accept: [no_finish_reason], steps: [*begin, *whole, *half, *end]}, expect: *cut}
      - {input: {accept: [no_finish_reason], steps: [*begin, {do: tool_call, id: a, name: b}, *end]}, expect: *cut}
      - {input: {accept: [no_finish_reason], steps: [*begin, *end]}, expect: {raised: [], code: empty_reply}}
      - {input: {accept: [length_truncated], steps: [*begin, *hel, *length, *end]}, expect: *fine}
      - {input: {accept: [length_truncated], steps: [*begin, *whole, *length, *end]}, expect: *truncated}
      - {input: {accept: [empty_reply], steps: [*begin, *stop, *end]}, expect: *fine}
      - {input: {accept: [empty_reply], steps: [*begin, *hel, *length, *end]}, expect: {code: length_truncated}}
      - {input: {accept: [step_limit], steps: [*begin, {do: finish, text: pause_turn}, *end]}, expect: *fine}
      - {input: {accept: [provider_error], steps: []}, refuse: {code: unknown_accept, field: accept}}
      - {input: {accept: empty_reply, steps: []}, refuse: {code: not_a_list, field: accept}}

  - id: a-call-within-a-tool
    description: The idle clock runs while a sub-agent's model is asked, and is held again for the rest of the tool.
    rules: [GUARD-8]
    examples:
      - input: {steps: [{do: begin_tool, id: t}, *hidden, *hel, *stop, *end, {do: tool_result, id: t}]}
        expect: {idle_clock: [held, runs, restarted, runs, held, restarted]}
      - input: {steps: [*begin, *own, {do: begin, call: 1}, {do: abandon, call: 1}, *end]}
        expect: {idle_clock: [runs, held, runs, held, runs]}

  - id: each-call-has-its-own-tools
    description: A call is watched again when its last tool ends, whatever runs around it or in another call.
    rules: [GUARD-8, REPLY-2]
    examples:
      - input:
          steps:
            - {do: begin_tool, id: outer}
            - *begin
            - &begin-x {do: begin_own_tool, id: x}
            - *begin-x
            - &begin-y {do: begin_own_tool, id: y}
            - {do: end_own_tool, id: never-begun}
            - &end-x {do: end_own_tool, id: x}
            - &end-y {do: end_own_tool, id: y}
            - *begin-x
            - *end-x
            - {do: abandon}
        expect: {idle_clock: [held, runs, held, held, held, held, held, runs, held, runs, held]}
      - input: {steps: [*begin, {do: begin, call: 1}, *begin-x, {do: begin_own_tool, call: 1, id: z}, *end-x, *begin-y, {do: abandon, call: 1}, *end-y]}
        expect: {idle_clock: [runs, runs, runs, held, runs, held, held, runs]}

  - id: usage
    description: A call is measured once it has its output tokens and a finish reason. What came before is kept, and nothing is guessed.
    rules: [GUARD-7]
    examples:
      - input: {steps: [*begin, {do: usage, counts: {input_tokens: 9}}, *end]}
        expect: {usage: {input_tokens: 9, unmeasured: 1}}
      - {input: {steps: [*begin, {do: usage, counts: {input_tokens: 0, output_tokens: 0}}]}, expect: {usage: {input_tokens: 0, unmeasured: 1, by_model: {}}}}
      - {input: {steps: [*begin, {do: usage, counts: {output_tokens: 5}}, {do: cached}]}, expect: {usage: null}}
      - input:
          steps:
            - {do: begin, model: small}
            - {do: usage, counts: {uncached_input_tokens: 6, cache_read_tokens: 3, cache_write_tokens: 1, output_tokens: 1}}
            - {do: usage, counts: {output_tokens: 5, reasoning_tokens: -1, cache_read_tokens: null}}
            - {do: finish, text: stop}
            - *end
            - {do: begin, call: 1}
            - {do: usage, call: 1, counts: {output_tokens: 2}}
            - {do: finish, call: 1, text: stop}
        expect:
          usage:
            output_tokens: 7
            unmeasured: 0
            by_model:
              small: {input_tokens: 10, output_tokens: 5, cache_read_tokens: 3, cache_write_tokens: 1, reasoning_tokens: 0}
              unknown: {output_tokens: 2}

  - id: a-flaw-accepted-later
    description: It counts for the calls that end from then on.
    rules: [GUARD-3]
    examples:
      - {input: {steps: [*begin, *hel, *length, &allow {do: accept, text: length_truncated}, *end]}, expect: {code: null}}
      - {input: {steps: [*begin, *hel, *length, *end, *allow]}, expect: {code: length_truncated}}
      - {input: {accept: [content_filtered], steps: [*begin, *hel, {do: finish, text: content_filter}, *end]}, expect: {code: null}}
      - {input: {accept: [refused], steps: [*begin, *hel, {do: finish, text: refusal}, *end]}, expect: {code: null}}
      - {input: {steps: [{do: accept, text: provider_error}]}, refuse: {code: unknown_accept, field: accept}}

  - id: the-range-of-a-count
    description: Zero and the greatest count are taken, and what lies beyond them is ignored.
    rules: [GUARD-7]
    input:
      steps:
        - *begin
        - {do: usage, counts: {input_tokens: 5, output_tokens: 2147483647, reasoning_tokens: 3}}
        - {do: usage, counts: {input_tokens: 0, output_tokens: 2147483648, reasoning_tokens: -1}}
        - *end
    expect: {usage: {input_tokens: 0, output_tokens: 2147483647, reasoning_tokens: 3}}

  - id: input-without-a-cache
    description: Where no cached tokens are told, the uncached input is all of it.
    rules: [GUARD-7]
    input: {steps: [*begin, {do: usage, counts: {uncached_input_tokens: 5, output_tokens: 1}}, *end]}
    expect: {usage: {input_tokens: 5}}
