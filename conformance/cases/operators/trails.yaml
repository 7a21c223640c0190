area: operators
op: ledger
match: partial
cases:
  - id: neighbours
    description: A key's runs go by their turns, though they began in one millisecond. A queued run between two superseded nothing.
    rules: [OPERATOR-11]
    steps:
      - {at: 10, do: start, run_id: d, key: chat}
      - {do: start, run_id: c, key: chat, supersede: false, input: second}
      - {at: 20, do: start, run_id: other, key: another}
      - {do: start, run_id: b, key: chat}
      - {at: 30, do: finish, run_id: b, terminal: ok/completion}
      - {do: start, run_id: a, key: chat}
      - {do: trail, run_id: d, expect: {input: null, before: null, after: c, superseded_by: b, owners: [], tools: []}}
      - {do: trail, run_id: c, expect: {input: second, before: d, after: b, superseded_by: b}}
      - {do: trail, run_id: b, expect: {input: null, before: c, after: a, superseded_by: null}}
      - {do: trail, run_id: a, expect: {before: b, after: null}}
      - {do: trail, run_id: other, expect: {before: null, after: null}}
      - {do: trail, run_id: unknown, expect: null}

  - id: neighbours-without-a-turn
    description: An imported run goes by its start, and a run that was superseded through its parent names no successor.
    rules: [OPERATOR-11]
    steps:
      - do: import
        rows:
          - {run_id: old, key: chat, terminal: ok/completion, status: success, sealed: true, lease_ms: 1000,
            created_at: &long-ago "2025-01-01T00:00:00.000Z", started_at: *long-ago, updated_at: *long-ago, sealed_at: *long-ago,
            history: [{kind: ok, source: completion, at: *long-ago, late: false}]}
      - {at: 10, do: start, run_id: b, key: chat}
      - {at: 20, do: finish, run_id: b, terminal: aborted/superseded}
      - {at: 30, do: start, run_id: a, key: chat}
      - {do: trail, run_id: old, expect: {before: null, after: b}}
      - {do: trail, run_id: b, expect: {before: old, after: a, superseded_by: null}}

  - id: a-stop-ends-a-dead-run
    description: No owner is left to seal it. A run whose lease still holds is only signalled.
    rules: [OPERATOR-12]
    steps:
      - {do: start, run_id: dead, lease_ms: 100}
      - {do: start, run_id: dead-in-chat, key: chat, lease_ms: 100}
      - {do: start, run_id: alive, lease_ms: 101}
      - {at: 100, do: stop_run, run_id: dead, detail: enough, expect: {terminal: aborted/external (enough), sealed: true}}
      - {do: stop_run, run_id: alive, expect: {status: cancelled, sealed: false}}
      - {do: stop, key: chat, expect: [{run_id: dead-in-chat}]}
      - {do: runs, sealed: false, expect: [{run_id: alive}]}
      - {at: 101, do: stop_run, run_id: alive, expect: {status: cancelled, sealed: true}}
      - {do: stop_run, run_id: "", refuse: {code: invalid_id, field: run_id}}

  - id: a-detail-from-a-form
    description: A detail is found with its line breaks changed or dropped, but not by a part of it. An id selects its run.
    rules: [OPERATOR-6, OPERATOR-13]
    steps:
      - {do: finish, run_id: a, terminal: {kind: failed, source: provider, detail: "no such\nmodel"}}
      - {do: finish, run_id: b, terminal: failed/provider (no such)}
      - {do: runs, detail: "no such\r\nmodel", expect: [{run_id: a}]}
      - {do: runs, detail: "no suchmodel ", expect: [{run_id: a}]}
      - {do: runs, detail: no such, expect: [{run_id: b}]}
      - {do: runs, run_id: b, expect: [{run_id: b}]}
