area: operators
op: ledger
match: partial
cases:
  - id: every-ending
    description: A listing, a filter and a group all name a run's ending as PROJECT-1 does.
    rules: [OPERATOR-6, OPERATOR-8]
    steps:
      - {do: finish, run_id: a, terminal: ok/completion, code: other}
      - {do: finish, run_id: b, terminal: ok/completion, code: input_required}
      - {do: finish, run_id: c, terminal: aborted/external, code: other}
      - {do: observe, run_id: d, terminal: aborted/superseded}
      - {do: finish, run_id: e, terminal: aborted/external (shutdown)}
      - {do: finish, run_id: f, terminal: timeout/run_budget, code: token_budget}
      - {do: finish, run_id: g, terminal: timeout/idle}
      - {do: finish, run_id: h, terminal: timeout/idle (owner lost), code: stopped}
      - {do: finish, run_id: i, terminal: failed/provider, code: rate_limited}
      - {do: finish, run_id: j, terminal: failed/provider, code: completed}
      - {do: finish, run_id: k, terminal: timeout/provider}
      - {do: start, run_id: l}
      - do: runs
        with_outcomes: true
        expect: [{ending: completed}, {ending: input_required}, {ending: stopped}, {ending: superseded}, {ending: aborted},
          {ending: hard_timeout}, {ending: idle_timeout}, {ending: idle_timeout}, {ending: rate_limited}, {ending: failed},
          {ending: failed}, {ending: null}]
      - do: summary
        by: ending
        expect: [{ending: failed, runs: 2}, {ending: idle_timeout, runs: 2}, {ending: null}, {ending: aborted}, {ending: completed},
          {ending: hard_timeout}, {ending: input_required}, {ending: rate_limited}, {ending: stopped}, {ending: superseded}]
      - {do: runs, ending: [rate_limited, stopped], expect: [{run_id: c}, {run_id: i}]}
      - {do: runs, ending: idle_timeout, detail: owner lost, expect: [{run_id: h}]}
      - {do: runs, ending: idle_timeout, detail: "", expect: [{run_id: g}]}
      - {do: runs, sealed: false, started: true, expect: [{run_id: l}]}
      - {do: runs, sealed: false, started: false, expect: [{run_id: d}]}
      - {do: runs, ending: "", refuse: {code: invalid_id, field: ending}}
      - {do: runs, silent_for_ms: -1, refuse: {code: invalid_duration, field: silent_for}}

  - id: pages
    description: Pages neither skip nor repeat a run, though several were created in one millisecond.
    rules: [OPERATOR-6]
    steps:
      - {do: start, run_id: z, key: k, supersede: false}
      - {at: 1, do: start, run_id: a, key: k, supersede: false}
      - {at: 1, do: start, run_id: B, tags: {t: v}}
      - {at: 1, do: start, run_id: é, key: k, supersede: false, tags: {t: v}}
      - {do: runs, limit: 2, expect: [{run_id: a}, {run_id: é}]}
      - {do: runs, limit: 2, before_run: a, expect: [{run_id: z}, {run_id: B}]}
      - {do: runs, before_run: z, expect: []}
      - {do: runs, key: k, limit: 1, before_run: é, expect: [{run_id: a}]}
      - {do: runs, tags: {t: v}, before_run: é, expect: [{run_id: B}]}
      - {do: runs, before_run: é, until: "2026-01-01T00:00:00.001Z", expect: [{run_id: z}]}

  - id: with-outcomes
    description: A listing brings each sealed run's outcome, which knows its key, tags and duration.
    rules: [OPERATOR-7, OPERATOR-10]
    steps:
      - {do: start, run_id: a, key: k, tags: {t: v}}
      - {at: 5, do: finish, run_id: a, terminal: ok/completion, code: input_required, output: Hi, requests: [{id: r}]}
      - {at: 6, do: start, run_id: b, key: k, lease_ms: 1, keep_events_ms: 1000}
      - {at: 6, do: append_events, run_id: b, events: [{number: 1, type: text, message: 1, text: Half}]}
      - {at: 8, do: recover}
      - {at: 9, do: start, run_id: c, key: k}
      - do: runs
        key: k
        with_outcomes: true
        expect:
          - outcome: {output: Hi, requests: [{id: r}], key: k, tags: {t: v}, duration_ms: 5}
          - outcome: {reason: failed, output: Half, duration_ms: 2}
          - outcome: null

  - id: the-oldest-owed-delivery
    description: Only a sealed run that is still owed counts, from its seal, also while it is claimed.
    rules: [OPERATOR-7]
    steps:
      - {do: start, run_id: a, deliver: true}
      - {do: start, run_id: b, deliver: true}
      - {do: start, run_id: open, deliver: true}
      - {do: owed_since, expect: null}
      - {at: 10, do: finish, run_id: b, terminal: ok/completion}
      - {at: 20, do: finish, run_id: a, terminal: ok/completion}
      - {at: 30, do: claim, limit: 2}
      - {do: owed_since, expect: "2026-01-01T00:00:00.010Z"}
      - {do: runs, delivery: owed, sealed: true, expect: [{run_id: a}, {run_id: b}]}
      - {at: 40, do: postpone, run_id: b, attempt: 1, error: "no", max_attempts: 1}
      - {do: owed_since, expect: "2026-01-01T00:00:00.020Z"}

  - id: tokens
    description: Each token is counted once, though a parent's usage includes its child's.
    rules: [OPERATOR-6, OPERATOR-8, OPERATOR-9]
    steps:
      - {do: start, run_id: parent}
      - {do: start, run_id: child, parent: parent}
      - {do: start, run_id: silent}
      - {do: summary, by: status, expect: [{runs: 3, input_tokens: 0, reasoning_tokens: 0}]}
      - {do: summary, by: ending, expect: [{runs: 3, input_tokens: 0}]}
      - {do: finish, run_id: child, terminal: failed/provider, usage: {by_model: {'s"é': &small {input_tokens: 3, output_tokens: 2, reasoning_tokens: 1}}}}
      - {do: finish, run_id: parent, terminal: ok/completion, usage: {by_model: {'s"é': *small, large: {input_tokens: 3000000000, cache_read_tokens: 5, cache_write_tokens: 7}}}}
      - do: summary
        by: []
        expect: [{runs: 3, input_tokens: 3000000003, output_tokens: 2, cache_read_tokens: 5, cache_write_tokens: 7, reasoning_tokens: 1}]
      - do: summary
        by: model
        expect:
          - {model: null, runs: 1, input_tokens: 0}
          - {model: large, runs: 1, input_tokens: 3000000000, output_tokens: 0}
          - {model: 's"é', runs: 1, input_tokens: 3, output_tokens: 2}
      - {do: summary, by: ending, parent: parent, expect: [{runs: 1, input_tokens: 3}]}
      - {do: runs, model: large, expect: [{run_id: parent}]}
      - {do: finish, run_id: x, terminal: ok/idle, usage: &most {by_model: {m: {output_tokens: 9007199254740991}}}}
      - {do: finish, run_id: y, terminal: ok/idle, usage: *most}
      - {do: summary, by: model, model: m, expect: [{output_tokens: 9007199254740991}]}

  - id: tokens-by-tag
    description: Tokens go under the tags and the key of the run that used them, or of its nearest ancestor that has them.
    rules: [OPERATOR-9]
    steps:
      - {at: 0, do: start, run_id: a, key: chat, tags: {tenant: x, plan: free}}
      - {at: 10, do: start, run_id: b, parent: a}
      - {do: start, run_id: c, parent: b, tags: {tenant: y}}
      - {do: start, run_id: d, parent: c, key: other, tags: {tenant: x}}
      - {do: start, run_id: e, parent: d}
      - {do: finish, run_id: e, terminal: ok/completion, usage: {by_model: {m: {input_tokens: 600}}}}
      - {do: finish, run_id: d, terminal: ok/completion, usage: {by_model: {m: {input_tokens: 1000}}}}
      - {do: finish, run_id: c, terminal: ok/completion, usage: {by_model: {m: {input_tokens: 1100}}}}
      - {do: finish, run_id: b, terminal: ok/completion, usage: {unmeasured: 1, by_model: {m: {input_tokens: 1110, failed_calls: 1}}}}
      - {do: finish, run_id: a, terminal: ok/completion, usage: {unmeasured: 1, by_model: {m: {input_tokens: 1111, failed_calls: 1}}}}
      - do: summary
        by: tag:tenant
        expect:
          - {"tag:tenant": null, runs: 2, input_tokens: 0, failed_calls: 0, unmeasured: 0}
          - {"tag:tenant": x, runs: 2, input_tokens: 1011, failed_calls: 1, unmeasured: 1}
          - {"tag:tenant": y, runs: 1, input_tokens: 100}
      - {do: summary, by: [], tags: {tenant: x}, expect: [{runs: 2, input_tokens: 1011}]}
      - {do: summary, by: [], tags: {tenant: y, plan: free}, expect: [{runs: 0, median_ms: null, input_tokens: 100}]}
      - {do: summary, by: [], tags: {tenant: x}, since: "2026-01-01T00:00:00.010Z", expect: [{runs: 1, input_tokens: 1010}]}
      - {do: summary, by: [], key: chat, expect: [{runs: 1, input_tokens: 111}]}

  - id: a-short-total
    description: A dead owner makes its group's sums doubtful, before and after its run is recovered, whichever ending stands.
    rules: [OPERATOR-9, USAGE-9]
    steps:
      - {at: 0, do: start, run_id: dead, lease_ms: 100}
      - {do: start, run_id: child, parent: dead}
      - {do: finish, run_id: child, terminal: ok/completion, usage: {by_model: {m: {input_tokens: 51000}}}}
      - {do: observe, run_id: dead, terminal: aborted/external}
      - {do: summary, by: [], expect: [{input_tokens: 51000, unmeasured: 0}]}
      - &short {at: 100, do: summary, by: [], expect: [{input_tokens: 51000, unmeasured: 1}]}
      - {do: recover, expect: [{usage: {input_tokens: 51000, unmeasured: 1}}]}
      - *short
      - {do: summary, by: status, expect: [{status: cancelled, unmeasured: 1}, {status: success, unmeasured: 0}]}
      - {do: summary, by: model, expect: [{model: null, unmeasured: 1}, {model: m, unmeasured: 1}]}

  - id: over-time
    description: A period's value is the time at which it begins.
    rules: [OPERATOR-8]
    steps:
      - {at: 59999, do: start, run_id: a}
      - {at: 60000, do: start, run_id: b}
      - {at: 90000000, do: start, run_id: c}
      - do: summary
        by: [minute, hour, day]
        expect:
          - {minute: &midnight "2026-01-01T00:00:00.000Z", hour: *midnight, day: *midnight}
          - {minute: "2026-01-01T00:01:00.000Z", hour: *midnight, day: *midnight}
          - {minute: &one "2026-01-02T01:00:00.000Z", hour: *one, day: "2026-01-02T00:00:00.000Z"}

  - id: rows
    description: The owner, the phase and the last activity pass through an import, and only the owner outlasts the seal.
    rules: [OPERATOR-2, OPERATOR-4, OPERATOR-6]
    steps:
      - do: import
        rows:
          - &open
            {run_id: a, sealed: false, created_at: *midnight, started_at: *midnight, updated_at: *midnight, lease_ms: 1,
             lease_expires_at: *one, history: [], owner: w1, phase: paused, last_active_at: *midnight}
          - {<<: *open, run_id: b, owner: w2, phase: queued}
      - {do: import, rows: [{<<: *open, phase: working, owner: w3}], expect: {unchanged: 1}}
      - {do: runs, owner: w2, sealed: false, expect: [{run_id: b, phase: queued}]}
      - {do: finish, run_id: b, terminal: ok/idle}
      - do: export
        expect:
          - >-
            {"run_id":"a","key":null,"terminal":null,"status":null,"sealed":false,"created_at":"2026-01-01T00:00:00.000Z","started_at":"2026-01-01T00:00:00.000Z","updated_at":"2026-01-01T00:00:00.000Z","sealed_at":null,"lease_ms":1,"lease_expires_at":"2026-01-02T01:00:00.000Z","owner":"w1","phase":"paused","last_active_at":"2026-01-01T00:00:00.000Z","history":[]}
          - >-
            {"run_id":"b","key":null,"terminal":{"kind":"ok","source":"idle","detail":null},"status":"success","sealed":true,"created_at":"2026-01-01T00:00:00.000Z","started_at":"2026-01-01T00:00:00.000Z","updated_at":"2026-01-01T00:00:00.000Z","sealed_at":"2026-01-01T00:00:00.000Z","lease_ms":1,"lease_expires_at":null,"owner":"w2","history":[{"kind":"ok","source":"idle","detail":null,"at":"2026-01-01T00:00:00.000Z","late":false}]}
      - {do: import, rows: [{<<: *open, phase: asleep}], refuse: {code: unknown_phase, field: phase}}
      - {do: import, rows: [{<<: *open, phase: ending}], refuse: {code: inconsistent_row, field: phase}}
      - {do: import, rows: [{<<: *open, owner: null}], refuse: {code: inconsistent_row, field: phase}}
      - {do: import, rows: [{<<: *open, owner: null, phase: null}], refuse: {code: inconsistent_row, field: last_active_at}}
      - do: import
        rows: [{<<: *open, started_at: null, lease_ms: null, lease_expires_at: null}]
        refuse: {code: inconsistent_row, field: owner}
