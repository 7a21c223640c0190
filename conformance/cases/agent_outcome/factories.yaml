area: agent_outcome
op: agent_outcome.create
match: partial
cases:
  - id: each-status
    description: Each factory sets its status and category, and says whether to retry.
    rules: [AGENT-OUTCOME-3, AGENT-OUTCOME-4]
    examples:
      - input: {factory: success, text: done}
        expect: {status: success, output: done, error: null, error_category: null, elapsed_s: 0,
                 is_success: true, is_failure: false, is_retryable: false}
      - input: {factory: failure, text: broke}
        expect: {status: failure, output: null, error: broke, error_category: null, elapsed_s: 0,
                 is_success: false, is_failure: true, is_retryable: false}
      - input: {factory: timeout}
        expect: {status: timeout, output: null, error: Operation timed out, error_category: timeout,
                 elapsed_s: 0, is_success: false, is_failure: true, is_retryable: true}
      - input: {factory: cancelled}
        expect: {status: cancelled, output: null, error: Operation was cancelled, error_category: cancelled,
                 elapsed_s: 0, is_success: false, is_failure: true, is_retryable: false}
      - input: {factory: invalid_output, text: not JSON}
        expect: {status: invalid_output, output: null, error: not JSON, error_category: validation,
                 elapsed_s: 0, is_success: false, is_failure: true, is_retryable: true}

  - id: details
    description: Every factory passes on the caller's details.
    rules: [AGENT-OUTCOME-4]
    examples:
      - input: {factory: success, text: x, elapsed_s: 1.5, agent_name: scout, run_id: r1, context: {n: 1}}
        expect: {output: x, elapsed_s: 1.5, agent_name: scout, run_id: r1, context: {n: 1}}
      - input: {factory: failure, text: x, elapsed_s: 1.5, agent_name: scout, run_id: r1, context: {n: 1}}
        expect: &details {error: x, elapsed_s: 1.5, agent_name: scout, run_id: r1, context: {n: 1}}
      - input: {factory: timeout, text: x, elapsed_s: 1.5, agent_name: scout, run_id: r1, context: {n: 1}}
        expect: *details
      - input: {factory: cancelled, text: x, elapsed_s: 1.5, agent_name: scout, run_id: r1, context: {n: 1}}
        expect: *details
      - input: {factory: invalid_output, text: x, elapsed_s: 1.5, agent_name: scout, run_id: r1, context: {n: 1}}
        expect: *details
      - input: {factory: failure, text: x, error_category: tool}
        expect: {error_category: tool}
