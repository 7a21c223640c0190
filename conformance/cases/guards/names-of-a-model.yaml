area: guards
op: guard
cases:
  - id: no-failure-and-one-name
    description: A flaw, a request that never left and an abandoned call are no failures, and the fuller name replaces the asked one.
    rules: [GUARD-7, GUARD-14]
    examples:
      - input: {steps: [&begin {do: begin, model: asked}]}
        expect: &nothing
          events: []
          raised: []
          code: null
          error: null
          retry_after_ms: null
          idle_clock: [runs]
          usage:
            <<: &zeros {input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0, reasoning_tokens: 0}
            unmeasured: 1
            by_model: {asked: *zeros}
      - input: {steps: [*begin, &silent {do: chunk, format: chat_completions, chunk: {model: full}}]}
        expect: {<<: *nothing, idle_clock: [runs, runs], usage: {<<: *zeros, unmeasured: 1, by_model: {full: *zeros}}}
      - input: {steps: [*begin, {do: error, thrown: {type: Mistake, message: Bad}}, &end {do: end}]}
        expect: {<<: *nothing, idle_clock: [runs, runs, runs], code: Mistake, error: Bad, raised: [{call: 0, code: Mistake}]}
      - input: {steps: [*begin, {do: finish, text: length}, *end]}
        expect: {<<: *nothing, idle_clock: [runs, runs, runs], code: length_truncated, error: "length_truncated: the finish reason was length"}
      - input: {steps: [*begin, *silent, {do: finish, text: error}, *end]}
        expect:
          <<: *nothing
          idle_clock: [runs, runs, runs, runs]
          code: provider_error
          error: "provider_error: the finish reason was error"
          raised: [{call: 0, code: provider_error}]
          usage: {<<: *zeros, failed_calls: 1, unmeasured: 1, by_model: {asked: {<<: *zeros, failed_calls: 1}}}
