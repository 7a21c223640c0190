area: sdk
op: sdk
match: partial
cases:
  - id: parts-of-a-refusal
    description: The caller can read the refused value, but logging the error does not print it.
    rules: [SDK-6]
    input:
      refusal_of: {new: RunTerminal, kind: token=hunter2, source: idle}
      look_for: [ContractError, 'got "token=[REDACTED]"', hunter2]
    expect:
      name: ContractError
      code: unknown_kind
      field: kind
      value: token=hunter2
      expected: one of ok, failed, timeout, aborted
      logged: [ContractError, 'got "token=[REDACTED]"']

  - id: odd-exceptions
    description: When the message or the name is of no use, the type's name is the error.
    rules: [SDK-7, OUTCOME-9]
    examples:
      - input: {call: RunOutcome.from_exception, with: [{thrown: {type: ToolError, message: boom}, oddity: unreadable}]}
        expect: &named {reason: failed, error: ToolError}
      - input: {call: RunOutcome.from_exception, with: [{thrown: {type: ToolError}, oddity: nameless}]}
        expect: *named
      - input: {call: RunOutcome.from_exception, with: [{thrown: {type: ToolError}, oddity: numbered}]}
        expect: *named

  - id: thrown-text
    description: Thrown text is a message, so its words do not decide the reason.
    rules: [SDK-7, OUTCOME-6]
    examples:
      - input: {call: RunOutcome.from_exception, with: [{thrown: {type: Error, message: cancelled}, oddity: bare}]}
        expect: {reason: failed, error: cancelled}
      - input: {call: RunOutcome.from_exception, with: [{thrown: {type: Error}, oddity: bare}]}
        expect: {reason: failed, error: Error}

  - id: wording-in-the-ledger
    description: The codes that only a ledger or a supervisor gives are worded like the rest.
    rules: [SDK-8, MESSAGE-3]
    op: ledger
    steps:
      - do: start
        run_id: 7
        refuse:
          code: invalid_id
          message: "run_id: expected text of 1 to 512 code points, without NUL or lone surrogates, got 7"
      - do: start
        run_id: a
        lease_ms: soon
        refuse: {code: invalid_duration, message: 'lease: expected a positive, finite duration, got "soon"'}
      - {do: start, run_id: a}
      - do: start
        run_id: a
        refuse:
          code: already_started
          message: 'run_id: expected a run that has not started yet (a retry takes a new id), got "a"'
      - do: import
        rows:
          - {run_id: b, sealed: 0, history: [],
             created_at: &then "2026-01-01T00:00:00.000Z", updated_at: *then}
        refuse: {code: not_a_boolean, message: "sealed: expected true or false, got 0"}
      - do: import
        rows: [{run_id: b, sealed: false, history: {}, created_at: *then, updated_at: *then}]
        refuse: {code: not_a_list, message: "history: expected a list, got an object"}
