area: turns
op: ledger
cases:
  - id: a-message-before-the-delivery
    description: The run keeps its ending, but its delivery offers no buttons. One that has been resumed has not lapsed.
    rules: [TURN-15]
    steps:
      - {do: start, run_id: a, key: chat, deliver: true}
      - &paused {do: finish, run_id: a, terminal: ok/completion, code: input_required, requests: [{id: r}]}
      - {do: start, run_id: b, key: other, deliver: true}
      - {<<: *paused, run_id: b}
      - {do: start, run_id: c, key: chat}
      - {do: start, run_id: d, key: other, resumes: b}
      - do: claim
        limit: 2
        expect:
          - run_id: a
            key: chat
            tags: {}
            attempt: 1
            outcome: {reason: completed, output: null, error: null, terminal: ok/completion, run_id: a, code: input_lapsed}
          - run_id: b
            key: other
            tags: {}
            attempt: 1
            outcome: &asks
              {reason: completed, output: null, error: null, terminal: ok/completion, run_id: b, code: input_required, requests: [{id: r}]}
      - {do: outcome, run_id: a, expect: {<<: *asks, run_id: a}}

  - id: two-approvals-in-one-millisecond
    description: A run is not overtaken by one that ended just before it started.
    rules: [TURN-19, DELIVERY-3]
    steps:
      - {do: start, run_id: a, key: chat}
      - *paused
      - {do: start, run_id: b, key: chat, resumes: a}
      - {<<: *paused, run_id: b}
      - {do: start, run_id: c, key: chat, resumes: b}
