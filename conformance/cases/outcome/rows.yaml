area: outcome
op: outcome.read
cases:
  - id: completed
    description: The factory for success takes an optional output.
    rules: [OUTCOME-1]
    op: outcome.completed
    examples:
      - input: {output: Hello}
        expect: {reason: completed, output: Hello, error: null, terminal: null, succeeded: true}
      - input: {}
        expect: {reason: completed, output: null, error: null, terminal: null, succeeded: true}

  - id: round-trip
    description: Every field is read back, empty text included, and unknown keys are dropped.
    rules: [OUTCOME-1, OUTCOME-2]
    examples:
      - input: {reason: failed, output: "🙂\0", error: boom, terminal: failed/provider (boom), tries: 2}
        expect: {reason: failed, output: "🙂\0", error: boom, terminal: failed/provider (boom), succeeded: false}
      - input: {reason: cancelled, output: "", error: "", terminal: null}
        expect: {reason: cancelled, output: "", error: "", terminal: null, succeeded: false}

  - id: stored-secret
    description: An error that was stored unmasked is masked when it is read.
    rules: [OUTCOME-10]
    input: {reason: failed, error: password=hunter2}
    expect: {reason: failed, output: null, error: "password=[REDACTED]", terminal: null, succeeded: false}

  - id: refusals
    description: Each bad field is named.
    rules: [OUTCOME-2]
    examples:
      - {input: completed, refuse: {code: not_an_object, field: outcome}}
      - {input: {reason: success, output: 1}, refuse: {code: unknown_reason, field: reason}}
      - {input: {reason: failed, output: 1, error: 1}, refuse: {code: not_text, field: output}}
      - {input: {reason: failed, error: false, terminal: 0}, refuse: {code: not_text, field: error}}
      - {input: {reason: failed, terminal: 0}, refuse: {code: not_an_object, field: terminal}}
      - {input: {reason: failed, terminal: {kind: ok}}, refuse: {code: unknown_source, field: source}}

  - id: equality
    description: Outcomes are equal by reason, output and error, whatever their terminals.
    rules: [OUTCOME-3]
    op: outcome.equals
    examples:
      - {input: {outcomes: [{reason: cancelled, terminal: aborted/external}, {reason: cancelled}]}, expect: true}
      - {input: {outcomes: [{reason: cancelled}, {reason: aborted}]}, expect: false}
      - {input: {outcomes: [{reason: failed, output: ""}, {reason: failed}]}, expect: false}
      - {input: {outcomes: [{reason: failed, error: a}, {reason: failed, error: b}]}, expect: false}
