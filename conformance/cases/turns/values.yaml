area: turns
needs: [stored_events]
op: ledger
match: partial
cases:
  - id: a-long-id-changes-nothing
    description: No run is started, and none is sealed.
    rules: [EVENT-9]
    steps:
      - {do: start, run_id: a, input: {user: 1234567890123456789}, refuse: {code: not_json, field: input.user}}
      - {do: get, run_id: a, expect: null}
      - {do: start, run_id: a, keep_events_ms: 1000}
      - do: append_events
        run_id: a
        events: [{number: 1, type: data, name: n, value: 1234567890123456789}]
        refuse: {code: not_json, field: "events[0].value"}
      - do: finish
        run_id: a
        terminal: ok/completion
        code: input_required
        requests: [{id: r, user: 1234567890123456789}]
        refuse: {code: not_json, field: "requests[0].user"}
      - {do: get, run_id: a, expect: {sealed: false}}

  - id: equal-values
    description: The spelling of a number and the order of keys make no difference, but true is not 1.
    rules: [LEDGER-19]
    steps:
      - do: import
        rows:
          - &row
            run_id: a
            sealed: false
            created_at: &at "2026-01-01T00:00:00Z"
            started_at: *at
            updated_at: *at
            lease_ms: 1
            lease_expires_at: *at
            history: []
            keep_events_ms: 1000
            input: &value {b: 1.0, "10": -0.0, "2": 1e20}
            requests: [{id: r, value: *value}]
            events: [&event {number: 1, type: data, name: n, value: *value}]
      - {do: import, rows: [*row], expect: {unchanged: 1}}
      - do: import
        rows:
          - <<: *row
            input: &equal {"2": 100000000000000000000, "10": 0, b: 1}
            requests: [{value: *equal, id: r}]
            events: [{<<: *event, value: *equal}]
        expect: {unchanged: 1}
      - {do: import, rows: [{<<: *row, input: &other {<<: *equal, b: true}}], refuse: &conflict {code: import_conflict}}
      - {do: import, rows: [{<<: *row, requests: [{id: r, value: *other}]}], refuse: *conflict}
      - {do: import, rows: [{<<: *row, events: [{<<: *event, value: *other}]}], refuse: *conflict}
