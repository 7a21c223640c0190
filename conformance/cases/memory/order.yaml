area: memory
op: ledger
match: partial
cases:
  - id: groups-by-code-point
    description: Equal groups, and runs of one instant, go by code point. Null comes before empty text.
    rules: [QUERY-1, QUERY-2]
    steps:
      - {do: start, run_id: 😀, tags: {m: 😀}}
      - {do: start, run_id: a, tags: {m: a}}
      - {do: start, run_id: Ａ, tags: {m: Ａ}}
      - {do: start, run_id: Z, tags: {m: Z}}
      - {do: start, run_id: B, tags: {m: ""}}
      - {do: start, run_id: C}
      - do: summary
        by: "tag:m"
        expect: [{"tag:m": null}, {"tag:m": ""}, {"tag:m": Z}, {"tag:m": a}, {"tag:m": Ａ}, {"tag:m": 😀}]
      - {do: runs, limit: 1, expect: [{run_id: 😀}]}
      - {do: runs, tags: {m: A}, expect: []}

  - id: started-and-sealed-in-opposite-orders
    description: A list and its limit go by the creation, and pruning goes by the seal.
    rules: [QUERY-1, LEDGER-17]
    steps:
      - {do: start, run_id: long}
      - {at: 1000, do: start, run_id: brief}
      - {at: 2000, do: finish, run_id: brief, terminal: ok/completion}
      - {at: 3000, do: finish, run_id: long, terminal: ok/completion}
      - {do: runs, sealed: true, expect: [{run_id: long}, {run_id: brief}]}
      - {do: runs, limit: 1, expect: [{run_id: brief}]}
      - {do: prune, before: "2026-01-01T00:00:03Z", expect: 1}
      - {do: runs, expect: [{run_id: long}]}

  - id: tags-by-code-point
    description: An export has them in that order, however they were given. In UTF-16 the emoji would come before the wide letter.
    rules: [MEMORY-2, LEDGER-14]
    steps:
      - {do: start, run_id: a, lease_ms: 1000, tags: {😀: "", Ａ: "0", n9: x, n10: x, Z: x}}
      - do: export
        expect: ['{"run_id":"a","key":null,"terminal":null,"status":null,"sealed":false,"created_at":"2026-01-01T00:00:00.000Z","started_at":"2026-01-01T00:00:00.000Z","updated_at":"2026-01-01T00:00:00.000Z","sealed_at":null,"lease_ms":1000,"lease_expires_at":"2026-01-01T00:00:01.000Z","tags":{"Z":"x","n10":"x","n9":"x","Ａ":"0","😀":""},"history":[]}']

  - id: durations-and-counts-are-numbers
    description: As text, 100 would come before 9, and a group of 2 before one of 10. A duration of 0 counts.
    rules: [QUERY-2, QUERY-3]
    steps:
      - {do: start, run_id: r0, tags: {m: many}}
      - {do: start, run_id: r1, tags: {m: many}}
      - {do: start, run_id: r2, tags: {m: many}}
      - {do: start, run_id: r3, tags: {m: many}}
      - {do: start, run_id: r4, tags: {m: many}}
      - {do: start, run_id: r5, tags: {m: many}}
      - {do: start, run_id: r6, tags: {m: many}}
      - {do: start, run_id: r7, tags: {m: many}}
      - {do: start, run_id: r8, tags: {m: many}}
      - {do: start, run_id: r9, tags: {m: many}}
      - {do: start, run_id: x, tags: {m: few}}
      - {do: start, run_id: y, tags: {m: few}}
      - {do: finish, run_id: x, terminal: ok/completion}
      - {at: 8, do: finish, run_id: r4, terminal: ok/completion}
      - {at: 9, do: finish, run_id: r1, terminal: ok/completion}
      - {at: 70, do: finish, run_id: r3, terminal: ok/completion}
      - {at: 100, do: finish, run_id: r0, terminal: ok/completion}
      - {at: 1000, do: finish, run_id: r2, terminal: ok/completion}
      - {do: summary, by: "tag:m", expect: [{runs: 10, median_ms: 70, p95_ms: 1000}, {runs: 2, median_ms: 0, p95_ms: 0}]}
