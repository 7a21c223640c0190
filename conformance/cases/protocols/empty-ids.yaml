area: protocols
op: project
cases:
  - id: as-if-absent
    description: An empty id from the caller counts as none.
    rules: [PROJECT-3]
    input: {protocol: ag-ui, outcome: {reason: completed, run_id: a}, run_id: "", thread_id: ""}
    expect: {type: RUN_FINISHED, threadId: a, runId: a, outcome: {type: success}}
