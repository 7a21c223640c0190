area: bounds
op: live
match: partial
cases:
  - id: too-much-output
    description: The piece that passes the limit is dropped, and that run alone fails.
    rules: [BOUND-1]
    input:
      ledger: {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      keep_output: true
      timeline:
        - {at: 0, do: run, output_limit: 5}
        - {at: 0, do: run, run_id: b, output_limit: 6}
        - {at: 10, do: emit, text: abc}
        - {at: 10, do: emit, run_id: b, text: abc}
        - {at: 20, do: emit, text: def}
        - {at: 20, do: emit, run_id: b, text: def}
        - {at: 30, do: return, run_id: b}
      until: 100
    expect:
      runs:
        - reason: failed
          code: output_limit
          retryable: false
          output: abc
          interrupted_at: 20
          terminal: failed/provider (its output passed the limit)
          kept: {code: output_limit, output: abc}
        - {reason: completed, output: abcdef}

  - id: counted-in-code-points
    description: A character that takes two UTF-16 units counts once.
    rules: [BOUND-1]
    input:
      timeline:
        - {at: 0, do: run, output_limit: 2}
        - {at: 10, do: emit, text: "😀😀"}
        - {at: 20, do: return}
      until: 100
    expect: {runs: [{reason: completed, output: "😀😀"}]}

  - id: a-stop-still-wins
    description: The limit is a signal like any other, so a stop in the grace period takes its place and its code.
    rules: [BOUND-1]
    input:
      timeline:
        - {at: 0, do: run, output_limit: 1, on_interrupt: ignore}
        - {at: 10, do: emit, text: ab}
        - {at: 20, do: stop}
        - {at: 30, do: return}
      until: 100
    expect: {runs: [{reason: cancelled, code: null}]}

  - id: a-limit-that-is-no-count
    description: It is refused before the run starts.
    rules: [BOUND-1]
    input: {timeline: [{at: 0, do: run, output_limit: 0}], until: 100}
    expect: {runs: [{raised: invalid_count, began_at: null}]}
