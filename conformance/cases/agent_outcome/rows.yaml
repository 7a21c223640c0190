area: agent_outcome
op: agent_outcome.read
cases:
  - id: round-trip
    description: All eight fields are read back, and unknown keys are dropped.
    rules: [AGENT-OUTCOME-1, AGENT-OUTCOME-2]
    input: {status: timeout, output: Hel, error: slow, error_category: tool, elapsed_s: 2.5,
            agent_name: scout, run_id: r1, context: {tries: [1, 2]}, extra: 1}
    expect: {status: timeout, output: Hel, error: slow, error_category: tool, elapsed_s: 2.5,
             agent_name: scout, run_id: r1, context: {tries: [1, 2]},
             is_success: false, is_failure: true, is_retryable: true}

  - id: status-alone
    description: Only the status is required.
    rules: [AGENT-OUTCOME-1]
    input: {status: success, elapsed_s: null}
    expect: {status: success, output: null, error: null, error_category: null, elapsed_s: 0,
             agent_name: null, run_id: null, context: null,
             is_success: true, is_failure: false, is_retryable: false}

  - id: refusals
    description: Each bad field is named.
    rules: [AGENT-OUTCOME-2]
    examples:
      - {input: [], refuse: {code: not_an_object, field: outcome}}
      - {input: {status: completed, output: 1}, refuse: {code: unknown_status, field: status}}
      - {input: {status: success, output: 1}, refuse: {code: not_text, field: output}}
      - {input: {status: success, run_id: 7}, refuse: {code: not_text, field: run_id}}
      - {input: {status: success, elapsed_s: "2"}, refuse: {code: not_a_number, field: elapsed_s}}
      - {input: {status: success, elapsed_s: true}, refuse: {code: not_a_number, field: elapsed_s}}
      - {input: {status: success, context: []}, refuse: {code: not_an_object, field: context}}
