area: memory
op: ledger
match: partial
cases:
  - id: filters
    description: Each filter narrows the runs, and several words of one filter widen it.
    rules: [QUERY-1]
    steps:
      - {do: start, run_id: a, key: chat, tags: {model: small, chat: "7"}}
      - {do: finish, run_id: a, terminal: failed/provider, code: rate_limited}
      - {at: 1000, do: start, run_id: b, parent: a, tags: {model: small}}
      - {do: finish, run_id: b, terminal: timeout/idle}
      - {at: 2000, do: start, run_id: c, parent: a, tags: {model: large, chat: "7"}}
      - {do: finish, run_id: c, terminal: timeout/run_budget}
      - {do: finish, run_id: d, terminal: aborted/external (shutdown)}
      - {do: finish, run_id: e, terminal: aborted/external}
      - {do: runs, status: [failure, timeout], expect: [{run_id: a}, {run_id: b}, {run_id: c}]}
      - {do: runs, reason: failed, expect: [{run_id: a}, {run_id: b}]}
      - {do: runs, reason: [hard_timeout, aborted], expect: [{run_id: c}, {run_id: d}]}
      - {do: runs, reason: cancelled, expect: [{run_id: e}]}
      - {do: runs, code: rate_limited, key: chat, expect: [{run_id: a}]}
      - {do: runs, parent: a, tags: {model: small}, expect: [{run_id: b}]}
      - {do: runs, tags: {model: small, chat: "7"}, expect: [{run_id: a}]}
      - {do: runs, tags: {model: small}, limit: 1, expect: [{run_id: b}]}
      - {do: runs, tags: {chat: "7"}, since: "2026-01-01T00:00:02Z", expect: [{run_id: c}]}
      - {do: runs, until: "2026-01-01T00:00:02Z", expect: [{run_id: a}, {run_id: b}]}
      - {do: runs, limit: 2, expect: [{run_id: d}, {run_id: e}]}
      - {do: runs, limit: 0, expect: []}
      - {do: runs, limit: -1, refuse: &limit {code: invalid_count, field: limit}}
      - {do: runs, limit: 1.5, refuse: *limit}
      - {do: runs, limit: "1", refuse: *limit}
      - {do: runs, reason: failure, refuse: {code: unknown_reason, field: reason}}

  - id: which-model-failed-and-why
    description: Groups come largest first, with the durations of the runs that have one.
    rules: [QUERY-2, QUERY-3]
    steps:
      - {do: start, run_id: a, tags: {model: small}}
      - {do: start, run_id: b, tags: {model: small}}
      - {do: start, run_id: c, tags: {model: small}}
      - {do: start, run_id: d, tags: {model: small}}
      - {do: start, run_id: open, tags: {model: small}}
      - {do: start, run_id: e, tags: {model: large}}
      - {do: finish, run_id: never-started, terminal: failed/provider}
      - {at: 10, do: finish, run_id: a, terminal: failed/provider, code: rate_limited}
      - {at: 20, do: finish, run_id: b, terminal: failed/provider, code: rate_limited}
      - {at: 30, do: finish, run_id: c, terminal: ok/completion}
      - {at: 90, do: finish, run_id: d, terminal: failed/provider, code: rate_limited}
      - {at: 95, do: finish, run_id: e, terminal: failed/provider, code: refused}
      - do: summary
        by: ["tag:model", code]
        reason: failed
        expect:
          - {"tag:model": small, code: rate_limited, runs: 3, median_ms: 20, p95_ms: 90}
          - {"tag:model": null, code: null, runs: 1, median_ms: null, p95_ms: null}
          - {"tag:model": large, code: refused, runs: 1, median_ms: 95, p95_ms: 95}
      - {do: summary, by: "tag:model", tags: {model: small}, expect: [{runs: 5, median_ms: 20, p95_ms: 90}]}
      - do: summary
        by: [status, source, reason]
        expect:
          - {status: failure, source: provider, reason: failed, runs: 5}
          - {status: running, source: null, reason: null, runs: 1}
          - {status: success, source: completion, reason: completed, runs: 1}
      - {do: summary, by: colour, refuse: {code: unknown_by, field: by}}
