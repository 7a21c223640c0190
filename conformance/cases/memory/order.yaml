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
