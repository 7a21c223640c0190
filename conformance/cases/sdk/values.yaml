area: sdk
op: sdk
match: partial
cases:
  - id: frozen
    description: A value that was checked or masked when it was made stays that way.
    rules: [SDK-4]
    examples:
      - input: {set: kind, of: &stop {new: RunTerminal, kind: aborted, source: external}, to: ok}
        expect: {kind: aborted}
      - input: {set: at, of: &seen {new: Observation, terminal: *stop, at: {time: "2026-03-01T09:30:00Z"}}, to: null}
        expect: {at: "2026-03-01T09:30:00.000Z"}
      - input: {set: error, of: &failed {new: RunOutcome, reason: failed, error: boom}, to: token=abc}
        expect: {error: boom}

  - id: an-agent-outcome-can-change
    description: Programs fill in an agent outcome after they have made it.
    rules: [SDK-4]
    input: {set: output, of: &slow {new: AgentRunOutcome, status: timeout}, to: Hel}
    expect: {status: timeout, output: Hel}

  - id: no-new-fields
    description: Only an agent outcome can carry a field that its written form would lose.
    rules: [SDK-4]
    examples:
      - {input: {is_extensible: *stop}, expect: false}
      - {input: {is_extensible: *seen}, expect: false}
      - {input: {is_extensible: *failed}, expect: false}
      - {input: {is_extensible: *slow}, expect: true}

  - id: to-dict
    description: Each value is written under the same name in every SDK.
    rules: [SDK-5]
    examples:
      - input: {call: RunTerminal.to_dict, with: [*stop]}
        expect: &terminal {kind: aborted, source: external, detail: null}
      - input: {call: Observation.to_dict, with: [*seen]}
        expect: &observation {kind: aborted, source: external, detail: null, at: "2026-03-01T09:30:00.000Z"}
      - input: {call: RunOutcome.to_dict, with: [*failed]}
        expect: &outcome {reason: failed, output: null, error: boom, terminal: null}
      - input: {call: AgentRunOutcome.to_dict, with: [*slow]}
        expect: &agent {status: timeout, error_category: null, elapsed_s: 0}

  - id: from-dict
    description: Each value is read under the same name in every SDK.
    rules: [SDK-5]
    examples:
      - {input: {call: RunTerminal.from_dict, with: [*terminal]}, expect: *terminal}
      - {input: {call: Observation.from_dict, with: [*observation]}, expect: *observation}
      - {input: {call: RunOutcome.from_dict, with: [*outcome]}, expect: *outcome}
      - {input: {call: AgentRunOutcome.from_dict, with: [*agent]}, expect: *agent}

  - id: finite-numbers
    description: The largest float64 is finite. What lies beyond it could not be written as JSON.
    rules: [AGENT-OUTCOME-2, MESSAGE-2]
    examples:
      - input: {call: AgentRunOutcome.from_dict, with: [{status: success, elapsed_s: {number: "1.7976931348623157e308"}}]}
        expect: {status: success}
      - input: {call: AgentRunOutcome.from_dict, with: [{status: success, elapsed_s: {number: "-Infinity"}}]}
        refuse: {code: not_a_number, message: "elapsed_s: expected a finite number, got -Infinity"}
      - input: {call: AgentRunOutcome.from_dict, with: [{status: success, elapsed_s: {number: NaN}}]}
        refuse: {code: not_a_number, message: "elapsed_s: expected a finite number, got NaN"}

  - id: snake-case
    description: A program keeps its names when it moves from one SDK to the other.
    rules: [SDK-5, AGENT-OUTCOME-3]
    examples:
      - {input: {call: AgentRunOutcome.is_success, with: [*slow]}, expect: false}
      - {input: {call: AgentRunOutcome.is_failure, with: [*slow]}, expect: true}
      - {input: {call: AgentRunOutcome.is_retryable, with: [*slow]}, expect: true}
      - {input: {call: validate_decision_string, with: [approved]}, expect: success}
      - {input: {call: classify_finish_reason, with: [length]}, expect: length_truncated}
