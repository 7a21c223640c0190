area: ledger
op: ledger
match: partial
cases:
  - id: unknown-run
    description: Reading a run that is unknown gives nothing, and does not create it.
    rules: [LEDGER-11]
    steps:
      - {do: get, run_id: a, expect: null}
      - {do: history, run_id: a, expect: []}
      - {do: runs, expect: []}

  - id: filters
    description: Runs come oldest first, and each filter narrows them.
    rules: [LEDGER-11]
    steps:
      - {do: start, run_id: z, key: chat}
      - {do: finish, run_id: z, terminal: ok/completion}
      - {at: 1000, do: start, run_id: y, key: chat}
      - {at: 2000, do: observe, run_id: x, terminal: aborted/external}
      - {do: runs, expect: [{run_id: z}, {run_id: y}, {run_id: x}]}
      - {do: runs, status: cancelled, expect: [{run_id: x}]}
      - {do: runs, status: running, expect: [{run_id: y}]}
      - {do: runs, key: chat, expect: [{run_id: z}, {run_id: y}]}
      - {do: runs, key: chat, sealed: true, expect: [{run_id: z}]}
      - {do: runs, sealed: false, expect: [{run_id: y}, {run_id: x}]}
      - {do: runs, since: "2026-01-01T00:00:01Z", expect: [{run_id: y}, {run_id: x}]}
      - {do: runs, status: completed, refuse: {code: unknown_status, field: status}}

  - id: ids-by-code-point
    description: No locale orders ids.
    rules: [LEDGER-11]
    steps:
      - {do: start, run_id: 😀}
      - {do: start, run_id: ～}
      - {do: start, run_id: a}
      - {do: start, run_id: B}
      - {do: runs, expect: &sorted [{run_id: B}, {run_id: a}, {run_id: ～}, {run_id: 😀}]}
      - {at: 30000, do: recover, expect: *sorted}

  - id: prune
    description: Only runs that were sealed before the time go, and their histories go with them.
    rules: [LEDGER-17]
    steps:
      - {do: finish, run_id: old, terminal: ok/completion}
      - {do: observe, run_id: open, terminal: aborted/external}
      - {do: start, run_id: slow}
      - {at: 1000, do: finish, run_id: slow, terminal: ok/completion}
      - {do: prune, before: "2026-01-01T00:00:01Z", expect: 1}
      - {do: runs, expect: [{run_id: open}, {run_id: slow}]}
      - {do: observe, run_id: old, terminal: timeout/idle, expect: {status: timeout}}
      - {do: history, run_id: old, expect: [{kind: timeout, late: false}]}
