area: merge
op: merge
match: partial
cases:
  - id: first-signal
    description: The first signal becomes the terminal.
    rules: [MERGE-1]
    input: {observations: [failed/provider]}
    expect: {terminal: failed/provider, status: failure}

  - id: stop-and-provider-error
    description: A stop wins over a provider error, whichever comes first.
    rules: [MERGE-2, MERGE-3]
    any_order: true
    input: {observations: [aborted/external (user /stop), failed/provider]}
    expect: {terminal: aborted/external (user /stop), status: cancelled}

  - id: idle-and-stop
    description: A stop wins over an idle timeout, whichever comes first.
    rules: [MERGE-2, MERGE-3]
    any_order: true
    input: {observations: [timeout/idle, aborted/external]}
    expect: {terminal: aborted/external, status: cancelled}

  - id: idle-and-budget
    description: The budget wins over an idle timeout, whichever comes first.
    rules: [MERGE-2, MERGE-4]
    any_order: true
    input: {observations: [timeout/idle, timeout/run_budget]}
    expect: {terminal: timeout/run_budget, status: timeout}

  - id: four-observers
    description: Once the budget has fired, a stop and a provider error change nothing.
    rules: [MERGE-2, MERGE-4]
    input: {observations: [timeout/idle, timeout/run_budget, aborted/external, failed/provider]}
    expect: {terminal: timeout/run_budget, status: timeout}

  - id: one-sticky-signal
    description: With one sticky signal among the ordinary ones, order does not matter.
    rules: [MERGE-2, MERGE-3, MERGE-5]
    any_order: true
    examples:
      - input: {observations: [ok/completion, failed/provider, timeout/idle, timeout/run_budget]}
        expect: {terminal: timeout/run_budget}
      - input: {observations: [ok/completion, failed/provider, timeout/idle, aborted/external]}
        expect: {terminal: aborted/external}
      - input: {observations: [ok/completion, failed/provider, timeout/idle, aborted/superseded]}
        expect: {terminal: aborted/superseded}

  - id: no-sticky-signal
    description: With no sticky signal the strongest kind wins, even over a completion.
    rules: [MERGE-3, MERGE-5]
    any_order: true
    input: {observations: [ok/completion, failed/provider, timeout/idle]}
    expect: {terminal: timeout/idle}

  - id: two-sticky-signals
    description: These three pairs of ordinary signals depend on order. The first one stays.
    rules: [MERGE-2]
    examples:
      - {input: {observations: [timeout/run_budget, aborted/external]}, expect: {terminal: timeout/run_budget}}
      - {input: {observations: [aborted/external, timeout/run_budget]}, expect: {terminal: aborted/external}}
      - {input: {observations: [timeout/run_budget, aborted/superseded]}, expect: {terminal: timeout/run_budget}}
      - {input: {observations: [aborted/superseded, timeout/run_budget]}, expect: {terminal: aborted/superseded}}
      - {input: {observations: [aborted/external, aborted/superseded]}, expect: {terminal: aborted/external}}
      - {input: {observations: [aborted/superseded, aborted/external]}, expect: {terminal: aborted/superseded}}

  - id: details-are-not-mixed
    description: The first of two like signals stays, and takes no detail from the second.
    rules: [MERGE-5]
    examples:
      - {input: {observations: [failed/provider (429), failed/provider (500)]}, expect: {terminal: failed/provider (429)}}
      - {input: {observations: [failed/provider, failed/provider (500)]}, expect: {terminal: failed/provider}}
      - {input: {observations: [failed/provider (500), timeout/idle]}, expect: {terminal: timeout/idle}}
