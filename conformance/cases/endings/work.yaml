area: endings
op: live
match: partial
cases:
  - id: a-plain-success
    description: An ordinary run has its id, and nothing else to report.
    rules: [ENDING-1, ENDING-12, LIVE-8]
    input:
      timeline: [{at: 0, do: run}, {at: 10, do: return, text: done}]
      until: 100
    expect:
      runs: [{reason: completed, run_id: a, code: null, abandoned: false, exception: null}]
      warned: false

  - id: the-code-of-a-throw
    description: Work that throws gives the run its code and its exception.
    rules: [ENDING-4, ENDING-13]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: throw, thrown: {type: Slow, family: declared, code: rate_limited}}
      until: 100
    expect:
      runs: [{reason: failed, code: rate_limited, retryable: true, exception: Slow}]
      warned: false

  - id: a-throw-after-a-signal
    description: The clean-up's error is there to read, but it is not how the run ended.
    rules: [ENDING-4, ENDING-13]
    input:
      timeline: [{at: 0, do: run, on_interrupt: throw}, {at: 10, do: stop}]
      until: 100
    expect:
      runs: [{reason: cancelled, error: null, code: null, exception: Error}]

  - id: the-ledger-knew-better
    description: An ending that loses to a stop from elsewhere leaves no code that invites a retry.
    rules: [ENDING-4]
    input:
      ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: elsewhere, step: {do: observe, run_id: a, terminal: aborted/external}}
        - {at: 20, do: throw, thrown: {type: Slow, family: declared, code: rate_limited}}
      until: 100
    expect:
      runs: [{reason: cancelled, code: null, retryable: false, exception: Slow}]

  - id: a-masked-detail-still-stands
    description: The ledger's redaction of a failure does not make it another ending.
    rules: [ENDING-4]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 20, do: throw, thrown: {type: Denied, message: token=abc}}
      until: 100
    expect:
      runs: [{reason: failed, error: "token=[REDACTED]", code: Denied}]

  - id: a-name-decided
    description: Where names count, an error that only its name made a shutdown is kept in the history, and logged.
    rules: [ENDING-8]
    input:
      ledger: *ledger
      strict: false
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: throw, thrown: {type: PoolDrained, message: no connection left}}
      until: 100
    expect:
      runs:
        - reason: aborted
          code: PoolDrained
          history: ["failed/provider (PoolDrained: no connection left)", aborted/external (shutdown)]
      warned: true

  - id: strict
    description: By default a supervisor goes by no name, but its hook and its signals still count.
    rules: [ENDING-8]
    examples:
      - input: &names
          timeline:
            - {at: 0, do: run}
            - {at: 0, do: run, run_id: b, classify: aborted/external}
            - {at: 0, do: run, run_id: c}
            - {at: 0, do: run, run_id: d}
            - {at: 0, do: run, run_id: e}
            - {at: 10, do: throw, thrown: {type: TransactionAbortedError, message: no connection left}}
            - {at: 10, do: throw, run_id: b, thrown: {type: Error}}
            - {at: 10, do: stop, run_id: c}
            - {at: 10, do: throw, run_id: d, thrown: {type: OrderCancelledError}}
            - {at: 10, do: throw, run_id: e, thrown: {type: Leaked, family: cancellation}}
          until: 100
        expect: &failures
          runs:
            - {reason: failed, error: no connection left, code: TransactionAbortedError}
            - {reason: cancelled}
            - {reason: cancelled}
            - {reason: failed}
            - {reason: failed}
      - {input: {<<: *names, strict: true}, expect: *failures}

  - id: an-unexpected-error-is-logged
    description: Nobody may be awaiting a run that was started, and its client is told only a fixed sentence.
    rules: [LIVE-8]
    examples:
      - input: {timeline: [{at: 0, do: run}, &type-error {at: 10, do: throw, thrown: {type: TypeError}}], until: 100}
        expect: {warned: true}
      - input: {timeline: [{at: 0, do: run, classify: failed/provider}, *type-error], until: 100}
        expect: {warned: false}

  - id: a-returned-failure
    description: Work that returns a failed outcome has failed, with that outcome's code and output.
    rules: [ENDING-10]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 5, do: emit, text: Hel}
        - {at: 10, do: return, verdict: {reason: failed, error: blocked, code: guardrail, output: Sorry}}
      until: 100
    expect:
      runs:
        - {reason: failed, error: blocked, code: guardrail, output: Sorry, terminal: failed/provider (blocked)}

  - id: other-returned-verdicts
    description: A returned terminal is the run's, and a returned success is not wrapped in another.
    rules: [ENDING-10]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: run, run_id: b}
        - {at: 0, do: run, run_id: c}
        - {at: 5, do: emit, text: Hel}
        - {at: 10, do: return, verdict: timeout/provider (slow)}
        - {at: 10, do: return, run_id: b, verdict: {reason: completed, output: done}}
        - {at: 10, do: return, run_id: c, verdict: {reason: hard_timeout}}
      until: 100
    expect:
      runs:
        - {reason: failed, output: Hel, terminal: timeout/provider (slow)}
        - {reason: completed, output: done}
        - {reason: hard_timeout, terminal: timeout/run_budget}

  - id: input-required
    description: A request for input marks a run that completes, and no other.
    rules: [ENDING-11]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: run, run_id: b}
        - {at: 0, do: run, run_id: c}
        - {at: 5, do: request_input}
        - {at: 5, do: request_input, run_id: b}
        - {at: 5, do: request_input, run_id: c}
        - {at: 10, do: return, text: "May I?"}
        - {at: 10, do: throw, run_id: b, thrown: {type: KeyError}}
        - {at: 10, do: stop, run_id: c}
      until: 100
    expect:
      runs:
        - {reason: completed, output: "May I?", code: input_required, retryable: false}
        - {reason: failed, code: KeyError}
        - {reason: cancelled, code: null}

  - id: abandoned
    description: Work that outlives its grace does not pass for a clean timeout.
    rules: [ENDING-12]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 100, grace_ms: 50, on_interrupt: ignore}
        - {at: 0, do: run, run_id: b, timeout_ms: 100, grace_ms: 50, on_interrupt: ignore}
        - {at: 149, do: return, run_id: b}
      until: 1000
    expect:
      runs:
        - {reason: hard_timeout, abandoned: true, ended_at: 150}
        - {reason: hard_timeout, abandoned: false, ended_at: 149}
      warned: true
