area: agent_outcome
op: decision
cases:
  - id: success
    description: Words that accept the output.
    rules: [AGENT-OUTCOME-5]
    examples:
      - {input: success, expect: success}
      - {input: successful, expect: success}
      - {input: valid, expect: success}
      - {input: approved, expect: success}
      - {input: accept, expect: success}
      - {input: accepted, expect: success}
      - {input: complete, expect: success}
      - {input: completed, expect: success}

  - id: timeout-or-cancel
    description: Words for a validation that did not finish.
    rules: [AGENT-OUTCOME-5]
    examples:
      - {input: timeout, expect: timeout}
      - {input: timed out, expect: timeout}
      - {input: cancelled, expect: cancelled}
      - {input: canceled, expect: cancelled}
      - {input: aborted, expect: cancelled}

  - id: invalid-output
    description: Words that reject the output, `failed` among them.
    rules: [AGENT-OUTCOME-5]
    examples:
      - {input: invalid, expect: invalid_output}
      - {input: retry, expect: invalid_output}
      - {input: fail, expect: invalid_output}
      - {input: failed, expect: invalid_output}
      - {input: error, expect: invalid_output}
      - {input: errors, expect: invalid_output}
      - {input: unsuccessful, expect: invalid_output}
      - {input: reject, expect: invalid_output}
      - {input: rejected, expect: invalid_output}
      - {input: incomplete, expect: invalid_output}

  - id: case-and-space
    description: Letter case and outer white space do not count. A byte-order mark is no space.
    rules: [AGENT-OUTCOME-5]
    examples:
      - {input: "  APPROVED\r\n", expect: success}
      - {input: "\u00a0\x1cValid\u0085\u3000", expect: success}
      - {input: "\ufeffvalid", expect: failure}
      - {input: timed  out, expect: failure}

  - id: anything-else
    description: Other text, and no decision, are a failure.
    rules: [AGENT-OUTCOME-6]
    examples:
      - {input: null, expect: failure}
      - {input: "", expect: failure}
      - {input: not valid, expect: failure}
      - {input: valid., expect: failure}
      - {input: ok, expect: failure}
      - {input: constructor, expect: failure}
      - {input: true, refuse: {code: not_text, field: decision}}
