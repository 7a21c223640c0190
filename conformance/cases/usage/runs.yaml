area: usage
op: events
match: partial
cases:
  - id: every-ending-has-it
    description: What was used before a stop, and in the grace after it, is in the outcome and in the ledger.
    rules: [USAGE-2, USAGE-4]
    input:
      ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: run, run_id: a, on_interrupt: ignore, grace_ms: 100}
        - &ten {at: 10, do: add_usage, run_id: a, model: small, counts: {input_tokens: 8, output_tokens: 2, cache_read_tokens: 4}}
        - {at: 20, do: stop, run_id: a}
        - {at: 30, do: add_usage, run_id: a, model: large, counts: {output_tokens: 1}}
        - {<<: *ten, at: 500}
      until: 1000
    expect:
      runs:
        - reason: cancelled
          usage: &eleven
            input_tokens: 8
            output_tokens: 3
            cache_read_tokens: 4
            unmeasured: 0
            by_model: {large: {input_tokens: 0, output_tokens: 1}, small: {input_tokens: 8, output_tokens: 2}}
          kept: {usage: *eleven}

  - id: the-budget
    description: A run may use all of it. One token more, also by a child, ends the run and its children.
    rules: [USAGE-2, USAGE-3]
    examples:
      - input:
          timeline: [&budget {at: 0, do: run, run_id: a, token_budget: 10}, *ten, {at: 20, do: return, run_id: a}]
          until: 100
        expect: {runs: [{reason: completed, code: null}]}
      - input:
          ledger: *ledger
          timeline:
            - *budget
            - *ten
            - {at: 20, do: run, run_id: b, parent: a}
            - {at: 30, do: add_usage, run_id: b, model: large, counts: {output_tokens: 1}}
          until: 100
        expect:
          runs:
            - reason: hard_timeout
              code: token_budget
              terminal: timeout/run_budget (its tokens passed the budget)
              usage: *eleven
              kept: {code: token_budget}
            - {reason: hard_timeout, usage: {input_tokens: 0, output_tokens: 1}}
      - input:
          timeline: [{<<: *budget, token_budget: 9, on_interrupt: ignore}, {at: 5, do: stop, run_id: a}, *ten]
          until: 2000
        expect: {runs: [{reason: cancelled, code: null, usage: {input_tokens: 8}}]}
      - input: {timeline: [{<<: *budget, token_budget: 0}], until: 10}
        expect: {runs: [{raised: invalid_count}]}

  - id: with-each-renewal
    description: An owner that is cut off leaves what it had when it last renewed its lease.
    rules: [USAGE-4]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, run_id: a}
        - *ten
        - {<<: *ten, at: 1500}
        - {at: 1600, do: elsewhere, step: &get {do: get, run_id: a}}
        - {<<: *ten, at: 2500}
        - {at: 2600, do: outage, mode: refuse}
        - {at: 6000, do: elsewhere, step: {do: recover}}
      until: 6000
    expect:
      answers: [{usage: {input_tokens: 8}}, [{usage: {input_tokens: 16}}]]

  - id: retry-after
    description: The provider's wish reaches the outcome and the ledger, with its code.
    rules: [USAGE-5]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, run_id: a}
        - {at: 0, do: run, run_id: b}
        - {at: 10, do: throw, run_id: a, thrown: {type: Busy, family: provider, status: 429, headers: {retry-after: "1.5"}}}
        - {at: 10, do: return, run_id: b, verdict: {reason: failed, retry_after_ms: 0}}
      until: 100
    expect:
      runs:
        - {code: rate_limited, retry_after_ms: 1500, kept: {retry_after_ms: 1500}}
        - {retry_after_ms: 0, kept: {retry_after_ms: 0}}
