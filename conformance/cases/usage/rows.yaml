area: usage
op: ledger
match: partial
cases:
  - id: in-the-ledger
    description: Usage is kept whichever ending stands, and the wait only with its own. Nothing changes a sealed run.
    rules: [USAGE-4, USAGE-5]
    steps:
      - {do: start, run_id: a}
      - {do: start, run_id: b}
      - {do: heartbeat, run_ids: [a, b, none], usage: {a: &one {by_model: {m: {input_tokens: 1}}}, b: *one, none: *one}}
      - {do: get, run_id: none, expect: null}
      - {do: observe, run_id: a, terminal: aborted/external, expect: {usage: {input_tokens: 1}}}
      - {do: finish, run_id: a, terminal: failed/provider, usage: &more {by_model: {m: {input_tokens: 2}}}, retry_after_ms: 5}
      - {do: finish, run_id: b, terminal: failed/provider, retry_after_ms: 5, expect: {usage: {input_tokens: 1}, retry_after_ms: 5}}
      - {do: finish, run_id: b, terminal: failed/provider, usage: *more, retry_after_ms: 6}
      - {do: heartbeat, run_ids: [b], usage: {b: *more}}
      - {do: outcome, run_id: b, expect: {usage: {input_tokens: 1}, retry_after_ms: 5}}
      - do: export
        expect:
          - >-
            {"run_id":"a","key":null,"terminal":{"kind":"aborted","source":"external","detail":null},"status":"cancelled","sealed":true,"created_at":"2026-01-01T00:00:00.000Z","started_at":"2026-01-01T00:00:00.000Z","updated_at":"2026-01-01T00:00:00.000Z","sealed_at":"2026-01-01T00:00:00.000Z","lease_ms":30000,"lease_expires_at":null,"usage":{"input_tokens":2,"output_tokens":0,"cache_read_tokens":0,"cache_write_tokens":0,"reasoning_tokens":0,"unmeasured":0,"by_model":{"m":{"input_tokens":2,"output_tokens":0,"cache_read_tokens":0,"cache_write_tokens":0,"reasoning_tokens":0}}},"history":[{"kind":"aborted","source":"external","detail":null,"at":"2026-01-01T00:00:00.000Z","late":false},{"kind":"failed","source":"provider","detail":null,"at":"2026-01-01T00:00:00.000Z","late":false}]}
          - >-
            {"run_id":"b","key":null,"terminal":{"kind":"failed","source":"provider","detail":null},"status":"failure","sealed":true,"created_at":"2026-01-01T00:00:00.000Z","started_at":"2026-01-01T00:00:00.000Z","updated_at":"2026-01-01T00:00:00.000Z","sealed_at":"2026-01-01T00:00:00.000Z","lease_ms":30000,"lease_expires_at":null,"usage":{"input_tokens":1,"output_tokens":0,"cache_read_tokens":0,"cache_write_tokens":0,"reasoning_tokens":0,"unmeasured":0,"by_model":{"m":{"input_tokens":1,"output_tokens":0,"cache_read_tokens":0,"cache_write_tokens":0,"reasoning_tokens":0}}},"retry_after_ms":5,"history":[{"kind":"failed","source":"provider","detail":null,"at":"2026-01-01T00:00:00.000Z","late":false},{"kind":"failed","source":"provider","detail":null,"at":"2026-01-01T00:00:00.000Z","late":true}]}

  - id: imports
    description: A later export of an open run brings its new usage, and an earlier one takes none away.
    rules: [USAGE-1, USAGE-6]
    steps:
      - do: import
        rows:
          - &open
            {run_id: a, sealed: false, created_at: &at "2026-01-01T00:00:00Z", started_at: *at, updated_at: *at,
             lease_ms: 1, lease_expires_at: *at, history: [], usage: *one}
      - {do: import, rows: [{<<: *open, usage: *more}], expect: {updated: 1}}
      - {do: import, rows: [*open, {<<: *open, usage: null}], expect: {unchanged: 2}}
      - {do: get, run_id: a, expect: {usage: {input_tokens: 2}}}
      - {do: import, rows: [{<<: *open, retry_after_ms: 5}], refuse: {code: inconsistent_row, field: retry_after_ms}}
      - {do: import, rows: [{<<: *open, usage: {by_model: {m: {input_tokens: 1.5}}}}], refuse: {code: invalid_count, field: input_tokens}}

  - id: own-usage-from-totals
    needs: [memory]
    description: A total is less those of the nearest descendants that have one, whichever came first, and never below 0.
    rules: [USAGE-8]
    steps:
      - {do: start, run_id: a}
      - {do: start, run_id: b, parent: a}
      - {do: start, run_id: c, parent: b}
      - {do: start, run_id: d, parent: c}
      - do: finish
        run_id: a
        terminal: ok/completion
        usage: {unmeasured: 3, by_model: {'m"é': {input_tokens: 3000000010, failed_calls: 2}, n: {output_tokens: 1}, asked: {}}}
      - {do: finish, run_id: b, terminal: ok/completion}
      - {do: finish, run_id: d, terminal: ok/completion, usage: &below {unmeasured: 1, by_model: {'m"é': {input_tokens: 10, failed_calls: 1}, n: {output_tokens: 5}}}}
      - {do: finish, run_id: c, terminal: ok/completion, usage: *below}
      - do: get
        run_id: a
        expect:
          usage: {input_tokens: 3000000010}
          own_usage: {input_tokens: 3000000000, output_tokens: 0, failed_calls: 1, unmeasured: 2, by_model: {'m"é': {}, asked: {}}}
      - {do: get, run_id: c, expect: {own_usage: {input_tokens: 0, unmeasured: 0}}}

  - id: imports-of-trees
    needs: [memory]
    description: A row without its own usage has it derived, and one with it keeps it.
    rules: [USAGE-6, USAGE-8]
    steps:
      - {do: import, rows: [&total {<<: *open, usage: *more}]}
      - {do: import, rows: [&child {<<: *open, run_id: b, parent: a}]}
      - {do: get, run_id: a, expect: {usage: {input_tokens: 2}, own_usage: {input_tokens: 1}}}
      - {do: import, rows: [*total, *child], expect: {unchanged: 2}}
      - {do: import, rows: [&stated {<<: *total, own_usage: *more}], expect: {updated: 1}}
      - {do: get, run_id: a, expect: {usage: {input_tokens: 3}, own_usage: {input_tokens: 2}}}
      - {do: import, rows: [*stated, *total], expect: {unchanged: 2}}
      - {do: import, rows: [{<<: *total, own_usage: {by_model: {m: {failed_calls: -1}}}}], refuse: {code: invalid_count, field: failed_calls}}

  - id: a-call-under-way-ends
    description: A run's last export continues one that was made during a call, though it has fewer unmeasured calls.
    rules: [USAGE-6]
    steps:
      - {do: import, rows: [&calling {<<: *open, usage: {<<: *one, unmeasured: 1}}]}
      - do: import
        rows:
          - {<<: *open, sealed: true, sealed_at: *at, lease_expires_at: null, status: success, terminal: {kind: ok, source: completion},
             history: [{kind: ok, source: completion, at: *at, late: false}]}
          - *calling
        expect: {updated: 1, unchanged: 1}

  - id: a-pruned-child
    needs: [memory]
    description: A total that was stored keeps the tokens of a child that has gone.
    rules: [USAGE-8]
    steps:
      - {do: import, rows: [{<<: *total, own_usage: *one}]}
      - {do: get, run_id: a, expect: {usage: {input_tokens: 2}, own_usage: {input_tokens: 1}}}
