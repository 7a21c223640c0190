area: sdk
op: sdk
cases:
  - id: a-row-is-not-a-terminal
    description: A stored row has to be read first. Nothing takes it for a terminal.
    rules: [SDK-1, MESSAGE-3]
    examples:
      - input: {call: is_sticky, with: [&row {kind: aborted, source: external}]}
        refuse: &object
          code: not_a_terminal
          field: terminal
          message: "terminal: expected a RunTerminal, got an object"
      - {input: {call: collapse, with: [*row]}, refuse: *object}
      - {input: {call: resolve, with: [[*row]]}, refuse: *object}
      - {input: {call: RunOutcome.from_terminal, with: [*row]}, refuse: *object}
      - {input: {new: Observation, terminal: *row}, refuse: *object}
      - {input: {new: RunOutcome, reason: cancelled, terminal: *row}, refuse: *object}

  - id: an-outcome-is-not-a-terminal
    description: The outcome is easily passed where its terminal was meant.
    rules: [SDK-1]
    examples:
      - {input: {call: collapse, with: [&outcome {new: RunOutcome, reason: completed}]}, refuse: *object}
      - {input: {call: is_sticky, with: [*outcome]}, refuse: *object}
      - {input: {call: merge_run_terminal, with: [*outcome, *outcome]}, refuse: *object}
      - {input: {call: RunOutcome.from_terminal, with: [*outcome]}, refuse: *object}

  - id: merging-checks-both-sides
    description: A bad value is refused on either side, and the observed one is named first.
    rules: [SDK-1]
    examples:
      - input: {call: merge_run_terminal, with: [&idle {new: RunTerminal, kind: timeout, source: idle}, *row]}
        refuse: *object
      - {input: {call: merge_run_terminal, with: [7, *row]}, refuse: *object}
      - input: {call: merge_run_terminal, with: [7, &stop {new: RunTerminal, kind: aborted, source: external}]}
        refuse: {code: not_a_terminal, message: "terminal: expected a RunTerminal, got 7"}

  - id: nothing-is-not-a-terminal
    description: An absent terminal is refused where one is required, and a false one is not absent.
    rules: [SDK-1]
    examples:
      - input: {call: merge_run_terminal, with: [*idle, null]}
        refuse: &terminal {code: not_a_terminal, field: terminal}
      - {input: {call: collapse, with: [null]}, refuse: *terminal}
      - {input: {new: RunOutcome, reason: failed, terminal: false}, refuse: *terminal}
      - {input: {call: equals, with: [*stop, null]}, expect: false}

  - id: times
    description: An observation takes an instant. Neither text nor a time with no offset is one.
    rules: [SDK-2]
    examples:
      - input: {new: Observation, terminal: *stop, at: {time: "2026-03-01T10:30:00+01:00"}}
        expect: {kind: aborted, source: external, detail: null, at: "2026-03-01T09:30:00.000Z"}
      - input: {new: Observation, terminal: *stop, at: {time: "2026-03-01T09:30:00"}}
        refuse: {code: invalid_time, field: at}
      - input: {new: Observation, terminal: *stop, at: "2026-03-01T09:30:00Z"}
        refuse:
          code: invalid_time
          message: 'at: expected a time with an offset, such as 2026-03-01T09:30:00.000Z, got "2026-03-01T09:30:00Z"'

  - id: creating-an-outcome
    description: The reason and the error are checked at once, and the output when it is written.
    rules: [SDK-3]
    examples:
      - {input: *outcome, expect: {reason: completed, output: null, error: null, terminal: null}}
      - {input: {new: RunOutcome, reason: success}, refuse: {code: unknown_reason, field: reason}}
      - {input: {new: RunOutcome, reason: failed, error: 500}, refuse: {code: not_text, field: error}}
      - input: {call: equals, with: [&seven {new: RunOutcome, reason: completed, output: 7}, *seven]}
        expect: true
      - {input: {call: RunOutcome.to_dict, with: [*seven]}, refuse: {code: not_text, field: output}}

  - id: creating-an-agent-outcome
    description: Only the status is required, and only the status is checked.
    rules: [SDK-3, AGENT-OUTCOME-1]
    examples:
      - input: {new: AgentRunOutcome, status: success}
        expect: {status: success, output: null, error: null, error_category: null, elapsed_s: 0,
                 agent_name: null, run_id: null, context: null}
      - input: {new: AgentRunOutcome, status: success, output: 7}
        expect: {status: success, output: 7, error: null, error_category: null, elapsed_s: 0,
                 agent_name: null, run_id: null, context: null}
      - {input: {new: AgentRunOutcome, status: completed}, refuse: {code: unknown_status, field: status}}
