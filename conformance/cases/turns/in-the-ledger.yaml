area: turns
op: ledger
match: partial
cases:
  - id: resuming
    description: Only a key's latest run can be resumed, only if it is paused, and only once. A refusal supersedes nothing.
    rules: [TURN-9, TURN-19]
    steps:
      - {do: start, run_id: a, key: chat}
      - {do: start, run_id: x, key: chat, resumes: a, refuse: &not {code: not_resumable, field: resumes}}
      - &pause {do: finish, run_id: a, terminal: ok/completion, code: input_required, requests: [{id: r}]}
      - {do: outcome, run_id: a, expect: {requests: [{id: r}]}}
      - {do: start, run_id: x, key: another, resumes: a, refuse: *not}
      - {do: start, run_id: x, resumes: none, refuse: *not}
      - {at: 10, do: start, run_id: b, key: chat, resumes: a, expect: {resumes: a}}
      - {do: start, run_id: x, key: chat, resumes: a, refuse: {code: already_resumed}}
      - {<<: *pause, run_id: b, expect: {code: input_required}}
      - {at: 20, do: start, run_id: c, key: chat}
      - {do: start, run_id: x, resumes: b, refuse: *not}
      - {do: observe, run_id: c, terminal: aborted/external}
      - {<<: *pause, run_id: c}
      - {do: start, run_id: x, key: chat, resumes: b, refuse: *not}
      - {do: start, run_id: x, key: chat, resumes: c, refuse: *not}
      - {do: get, run_id: x, expect: null}

  - id: begin-or-be-collected
    description: Whichever comes first decides.
    rules: [TURN-3, TURN-5]
    steps:
      - {do: start, run_id: a, key: chat, input: 1, waits: true}
      - {do: begin, run_id: a, expect: {terminal: null}}
      - {do: start, run_id: b, key: chat, input: 2, waits: true, collect: true}
      - {do: start, run_id: c, key: chat, input: 3, waits: true, collect: true}
      - {do: begin, run_id: b, expect: {terminal: aborted/superseded}}
      - {do: get, run_id: a, expect: {terminal: null}}
      - {do: inputs, run_id: c, expect: [2, 3]}
      - {do: start, run_id: d, key: chat}
      - {do: inputs, run_id: d, expect: [1, 2, 3]}
      - {do: begin, run_id: none, expect: null}

  - id: deliveries
    description: A superseded run's inputs are in its successor's delivery. Progress is saved only under the current claim.
    rules: [TURN-11, TURN-12]
    steps:
      - {do: start, run_id: a, key: chat, input: 1, deliver: true}
      - {do: start, run_id: b, key: chat, input: 2, deliver: true}
      - {do: finish, run_id: a, terminal: ok/completion}
      - {do: finish, run_id: b, terminal: ok/completion}
      - {do: claim, expect: [{run_id: a}]}
      - {do: acknowledge, run_id: a, attempt: 1}
      - {do: claim, claim_ms: 10, expect: [{run_id: b, inputs: [1, 2]}]}
      - {do: save, run_id: b, attempt: 1, progress: {part: 1}}
      - {at: 10, do: claim, expect: [{attempt: 2, progress: {part: 1}}]}
      - {do: save, run_id: b, attempt: 1, progress: 9, refuse: {code: claim_lost}}
      - {do: postpone, run_id: b, attempt: 2, error: slow down, after_ms: 500, max_attempts: 2, expect: true}
      - {at: 509, do: claim, expect: []}
      - {at: 510, do: claim, max_attempts: 2, expect: [{attempt: 2, progress: {part: 1}}]}

  - id: tags
    description: An open run's are replaced, also for queries, and a sealed run's stay.
    rules: [TURN-6]
    steps:
      - {do: start, run_id: a, tags: {old: "1", both: "1"}}
      - {do: set_tags, run_id: a, tags: {both: "2"}}
      - {do: runs, tags: {old: "1"}, expect: []}
      - {do: finish, run_id: a, terminal: ok/completion}
      - {do: set_tags, run_id: a, tags: {late: "1"}}
      - {do: runs, tags: {late: "1"}, expect: []}
      - {do: runs, tags: {both: "2"}, expect: [{run_id: a, tags: {both: "2"}}]}

  - id: imports
    description: Inputs keep their order, and a later export brings what the run has gained since.
    rules: [TURN-7]
    steps:
      - do: import
        rows:
          - &open
            {run_id: c, sealed: false, created_at: &at "2026-01-01T00:00:00Z", started_at: *at, updated_at: *at,
             lease_ms: 1, lease_expires_at: *at, history: [], input: 3, tags: {step: one}}
          - {<<: *open, run_id: a, turn: 2, input: 2, passed_to: c}
          - {<<: *open, run_id: b, turn: 1, input: 1, passed_to: a}
      - {do: inputs, run_id: c, expect: [1, 2, 3]}
      - {do: import, rows: [{<<: *open, tags: {step: two, more: "1"}}], expect: {updated: 1}}
      - {do: import, rows: [*open], expect: {unchanged: 1}}
      - {do: import, rows: [{<<: *open, input: 4}], refuse: {code: import_conflict}}
      - {do: import, rows: [{<<: *open, requests: [{}]}], refuse: {code: invalid_id}}
      - {do: import, rows: [{<<: *open, requests: {id: r}}], refuse: {code: not_a_list}}
      - {do: import, rows: [{<<: *open, requests: [{id: r, tool_call_id: 7}]}], refuse: {code: invalid_id}}
      - {do: import, rows: [{<<: *open, requests: [{id: r, message: 7}]}], refuse: {code: not_text}}
