area: guards
op: guard
cases:
  - id: a-request-about-a-hidden-call
    description: No client could point at that call, so the request does not.
    rules: [GUARD-9]
    input:
      steps:
        - {do: begin, shown: false}
        - {do: tool_call, id: a, name: pay, text: '{"cents": 125}'}
        - {do: finish, text: tool_calls}
        - {do: end}
        - {do: request_input, requests: [{id: r, tool_call_id: a}, {id: s, tool_call_id: b}]}
    expect:
      code: input_required
      requests: [{id: r}, {id: s, tool_call_id: b}]
      events: []
      raised: []
      error: null
      retry_after_ms: null
      idle_clock: [runs, restarted, runs, runs, runs]
      usage:
        {input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0, reasoning_tokens: 0,
         unmeasured: 1, by_model: {}}
