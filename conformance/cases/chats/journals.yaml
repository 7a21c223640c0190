area: chats
op: ledger
match: partial
cases:
  - id: exported-and-imported
    description: A journal comes back as it went in, with its changes of owner and an entry of an unknown type. It can only grow.
    rules: [STORE-19, OWNER-8]
    steps:
      - do: import
        rows:
          - &run
            run_id: a
            key: chat
            sealed: false
            created_at: &time "2026-01-01T00:00:00.000Z"
            started_at: *time
            updated_at: *time
            lease_ms: 1000
            lease_expires_at: *time
            work: reply
            attempt: 2
            replaced_by: b
            tools_begun: 1
            unfinished_tools: []
            turn: 5
            keep_events_ms: 1000000000000000
            journal:
              - &first {number: 2, type: remembered, events: 0, written_at: *time, value: false}
              - &second {number: 10, type: taken_over, events: 1, written_at: *time, value: two}
            history: []
        expect: {added: 1}
      - {do: import, rows: [{<<: *run, journal: [*first]}], expect: {unchanged: 1}}
      - {do: import, rows: [{<<: *run, journal: [*second]}], refuse: {code: import_conflict}}
      - {do: import, rows: [{<<: *run, journal: [*second, *first]}], refuse: {code: inconsistent_row, field: journal}}
      - {do: import, rows: [{<<: *run, journal: [{number: 0}]}], refuse: {code: invalid_count, field: "journal[0].number"}}
      - {do: import, rows: [{<<: *run, replaced_by: c}], refuse: {code: import_conflict}}
      - {do: import, rows: [{<<: *run, journal: [*first, *second, {<<: *first, number: 11, type: later}]}], expect: {updated: 1}}
      - do: export
        expect:
          - '{"run_id":"a","key":"chat","terminal":null,"status":null,"sealed":false,"created_at":"2026-01-01T00:00:00.000Z","started_at":"2026-01-01T00:00:00.000Z","updated_at":"2026-01-01T00:00:00.000Z","sealed_at":null,"lease_ms":1000,"lease_expires_at":"2026-01-01T00:00:00.000Z","work":"reply","attempt":2,"replaced_by":"b","tools_begun":1,"unfinished_tools":[],"turn":5,"keep_events_ms":1000000000000000,"journal":[{"number":2,"type":"remembered","events":0,"written_at":"2026-01-01T00:00:00.000Z","value":false},{"number":10,"type":"taken_over","events":1,"written_at":"2026-01-01T00:00:00.000Z","value":"two"},{"number":11,"type":"later","events":0,"written_at":"2026-01-01T00:00:00.000Z","value":false}],"history":[]}'
