area: guards
op: guard
cases:
  - id: no-failed-call
    description: The run's own signal has cut the call, so the provider has not failed.
    rules: [GUARD-14, GUARD-15]
    input: {steps: [{do: begin}, {do: measure}, {do: signal}, {do: end}]}
    expect:
      events: []
      idle_clock: [runs, runs, runs, runs]
      raised: [{call: 0, code: interrupted}]
      code: provider_error
      error: "provider_error: the stream ended with no finish reason"
      retry_after_ms: null
      measured: [&nothing {input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0, reasoning_tokens: 0, unmeasured: 1, by_model: {}}]
      usage: *nothing
