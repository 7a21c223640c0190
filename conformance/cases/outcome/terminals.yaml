area: outcome
op: outcome.from_terminal
match: partial
cases:
  - id: completed
    description: Kind `ok` is completed, from any source.
    rules: [OUTCOME-1, OUTCOME-4]
    examples:
      - input: {terminal: ok/completion, output: Hello}
        expect: {reason: completed, succeeded: true, output: Hello, error: null, terminal: ok/completion}
      - {input: {terminal: ok/run_budget (in time)}, expect: {reason: completed, error: null}}

  - id: only-the-budget-is-hard
    description: Any timeout but the run's budget is a failure.
    rules: [OUTCOME-4]
    examples:
      - input: {terminal: timeout/run_budget (30 s), output: Hel}
        expect: {reason: hard_timeout, succeeded: false, output: Hel, error: null}
      - {input: {terminal: timeout/idle}, expect: {reason: failed, error: timeout/idle}}
      - {input: {terminal: timeout/external}, expect: {reason: failed}}
      - {input: {terminal: failed/run_budget}, expect: {reason: failed}}

  - id: cancelled-or-aborted
    description: An abort is a cancel, unless it is the host's shutdown.
    rules: [OUTCOME-4]
    examples:
      - {input: {terminal: aborted/external (user /stop)}, expect: {reason: cancelled, error: null}}
      - {input: {terminal: aborted/superseded}, expect: {reason: cancelled}}
      - {input: {terminal: aborted/external (shutdown)}, expect: {reason: aborted, error: null}}
      - {input: {terminal: aborted/external (Shutdown)}, expect: {reason: cancelled}}
      - {input: {terminal: aborted/superseded (shutdown)}, expect: {reason: cancelled}}

  - id: failed
    description: A failure's error is its detail, and is never empty.
    rules: [OUTCOME-4]
    examples:
      - input: {terminal: failed/provider (overloaded), output: Hel}
        expect: {reason: failed, error: overloaded, output: Hel, terminal: failed/provider (overloaded)}
      - {input: {terminal: failed/provider ()}, expect: {error: failed/provider}}

  - id: secrets-in-details
    description: A failure's detail is masked. A user's own words and the output are not.
    rules: [OUTCOME-10]
    examples:
      - input: {terminal: failed/idle (token=abc), output: token=abc}
        expect: {error: "token=[REDACTED]", terminal: "failed/idle (token=[REDACTED])", output: token=abc}
      - input: {terminal: timeout/provider (token=abc)}
        expect: {terminal: "timeout/provider (token=[REDACTED])"}
      - input: {terminal: aborted/external (token=abc)}
        expect: {terminal: aborted/external (token=abc)}
