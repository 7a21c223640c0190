area: operators
op: ledger
match: partial
cases:
  - id: no-words-select-no-run
    description: A list that a program has filtered down to nothing must not select every run.
    rules: [QUERY-1]
    steps:
      - {do: start, run_id: a}
      - {do: finish, run_id: b, terminal: ok/completion}
      - {do: runs, expect: [{run_id: a}, {run_id: b}]}
      - {do: runs, status: [], expect: []}
      - {do: runs, reason: [], expect: []}
      - {do: runs, ending: [], expect: []}
      - {do: summary, by: [status], status: [], expect: []}
      - {do: summary, by: [], reason: [], expect: []}
      - {do: summary, by: [model], ending: [], expect: []}
