area: usage
op: ending.read
cases:
  - id: in-an-outcome
    description: The sums are made anew, and a key of the user's own with the same name is passed over.
    rules: [USAGE-1]
    examples:
      - input: {reason: completed, usage: {input_tokens: 99, by_model: {m: {input_tokens: 2}}}, retry_after_ms: 7}
        expect:
          reason: completed
          output: null
          error: null
          terminal: null
          retryable: false
          retry_after_ms: 7
          usage:
            <<: &two {input_tokens: 2, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0, reasoning_tokens: 0}
            unmeasured: 0
            by_model: {m: *two}
      - input: {reason: completed, usage: {prompt_tokens: 3}, retry_after_ms: soon}
        expect: &plain {reason: completed, output: null, error: null, terminal: null, retryable: false}
      - {input: {reason: completed, usage: {by_model: {m: {input_tokens: -1}}}, retry_after_ms: -1}, expect: *plain}
      - {input: {reason: completed, usage: {by_model: {}}}, expect: *plain}

  - id: out-of-credit-over-http
    description: It is the gateway's fault, and no reason for its client to slow down.
    rules: [PROJECT-5]
    op: project
    needs: [protocols]
    input: {outcome: {reason: failed, code: quota_exhausted}, protocol: http}
    expect: 502

  - id: at-the-limits
    description: A sum stops at the greatest whole number that every language has, and a wait at a year.
    rules: [USAGE-1, USAGE-5]
    examples:
      - input: {reason: completed, usage: {by_model: {m: &most {input_tokens: 9007199254740991}, n: {input_tokens: 2}}, unmeasured: 3}}
        expect: {<<: *plain, usage: {<<: [*most, *two], unmeasured: 3, by_model: {m: {<<: [*most, *two]}, n: *two}}}
      - {input: {reason: completed, retry_after_ms: 0}, expect: {<<: *plain, retry_after_ms: 0}}
      - {input: {reason: completed, retry_after_ms: 31536000000}, expect: {<<: *plain, retry_after_ms: 31536000000}}

  - id: past-the-limits
    description: A count, a wait or a request that is not valid is passed over, like a key of the user's own.
    rules: [USAGE-1, USAGE-5, TURN-8]
    examples:
      - {input: {reason: completed, usage: {by_model: {m: {input_tokens: 9007199254740992}}}, retry_after_ms: 31536000001}, expect: *plain}
      - {input: {reason: completed, usage: {by_model: {"": {input_tokens: 1}}}, requests: [{id: r, message: 7}]}, expect: *plain}
      - {input: {reason: completed, usage: {by_model: {m: 1}}, requests: [{id: r, tool_call_id: ""}]}, expect: *plain}
      - {input: {reason: completed, usage: {by_model: {}, unmeasured: -1}, requests: {id: r}}, expect: *plain}
      - input: {reason: completed, requests: [{id: r, own: [1]}]}
        expect: {<<: *plain, requests: [{id: r, own: [1]}]}
