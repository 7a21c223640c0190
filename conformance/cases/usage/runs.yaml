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

  - id: within-half-a-second
    description: An owner that is cut off leaves all but its last half second, and the record says that it may be short.
    rules: [USAGE-7, USAGE-9]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, run_id: a}
        - *ten
        - {at: 510, do: elsewhere, step: &get {do: get, run_id: a}}
        - {<<: *ten, at: 1500}
        - {<<: *ten, at: 2500}
        - {at: 2600, do: outage, mode: refuse}
        - {at: 6000, do: elsewhere, step: {do: recover}}
      until: 6000
    expect:
      answers: [{usage: {input_tokens: 8, unmeasured: 0}}, [{usage: {input_tokens: 16, unmeasured: 1}}]]

  - id: dead-in-its-first-call
    description: An owner that has stored no tokens may have used some, whichever ending stands.
    rules: [USAGE-9]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, run_id: a}
        - {at: 0, do: run, run_id: b}
        - *ten
        - {at: 30, do: outage, mode: refuse}
        - {at: 40, do: elsewhere, step: {do: observe, run_id: b, terminal: failed/external}}
        - {at: 6000, do: elsewhere, step: {do: recover}}
        - {at: 6000, do: elsewhere, step: {do: outcome, run_id: a}}
      until: 6000
    expect:
      answers:
        - {run_id: b}
        - [&short {usage: {input_tokens: 0, unmeasured: 1}}, *short]
        - *short

  - id: a-parent-dies
    description: A child's tokens are its own, and its dead parent's total has them.
    rules: [USAGE-7, USAGE-8, USAGE-9]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, run_id: a}
        - {at: 5, do: run, run_id: b, parent: a}
        - {<<: *ten, run_id: b}
        - {at: 20, do: return, run_id: b}
        - {at: 30, do: outage, mode: refuse}
        - {at: 6000, do: elsewhere, step: {do: recover}}
        - {at: 6000, do: elsewhere, step: {do: get, run_id: b}}
      until: 6000
    expect:
      answers:
        - [{usage: {input_tokens: 8, unmeasured: 1}, own_usage: {input_tokens: 0}}]
        - {usage: {input_tokens: 8, unmeasured: 0}}

  - id: after-the-seal
    description: What abandoned work uses is still its run's own, though the outcome stays as it was.
    rules: [USAGE-2, USAGE-7]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, run_id: a, on_interrupt: ignore, grace_ms: 100}
        - *ten
        - {at: 20, do: stop, run_id: a}
        - {<<: *ten, at: 500}
        - {at: 500, do: elsewhere, step: *get}
      until: 500
    expect:
      answers: [{usage: {input_tokens: 8}, own_usage: {input_tokens: 16}}]

  - id: sealed-elsewhere
    description: An owner that has not yet heard of the seal cannot change the total either.
    rules: [USAGE-7]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, run_id: a}
        - *ten
        - {<<: *ten, at: 600}
        - {at: 610, do: elsewhere, step: {do: finish, run_id: a, terminal: aborted/external}}
        - {at: 2000, do: elsewhere, step: *get}
      until: 2000
    expect:
      answers: [{usage: {input_tokens: 8}}, {usage: {input_tokens: 8}, own_usage: {input_tokens: 16}}]

  - id: with-its-events
    needs: [stored_events]
    description: Events that are stored at once take their run's usage along.
    rules: [USAGE-7]
    input:
      ledger: *ledger
      keep_events_ms: 60000
      timeline:
        - {at: 0, do: run, run_id: a}
        - *ten
        - {at: 20, do: emit, run_id: a, text: Hi}
        - {at: 20, do: elsewhere, step: *get}
      until: 20
    expect:
      answers: [{usage: {input_tokens: 8}}]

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
