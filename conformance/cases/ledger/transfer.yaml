area: ledger
op: ledger
cases:
  - id: golden-row
    description: An export is the same in every byte, whoever wrote it.
    rules: [LEDGER-13, LEDGER-14]
    steps:
      - {do: start, run_id: a, key: chat, lease_ms: 1500}
      - {at: 10, do: finish, run_id: a, terminal: "aborted/external (🛑 \"stop\"\n\e/é)"}
      - {at: 20, do: observe, run_id: a, terminal: timeout/idle}
      - do: export
        expect:
          - "{\"run_id\":\"a\",\"key\":\"chat\",\
            \"terminal\":{\"kind\":\"aborted\",\"source\":\"external\",\"detail\":\"🛑 \\\"stop\\\"\\n\\u001b/é\"},\
            \"status\":\"cancelled\",\"sealed\":true,\
            \"created_at\":\"2026-01-01T00:00:00.000Z\",\"started_at\":\"2026-01-01T00:00:00.000Z\",\
            \"updated_at\":\"2026-01-01T00:00:00.010Z\",\"sealed_at\":\"2026-01-01T00:00:00.010Z\",\
            \"lease_ms\":1500,\"lease_expires_at\":null,\"history\":[\
            {\"kind\":\"aborted\",\"source\":\"external\",\"detail\":\"🛑 \\\"stop\\\"\\n\\u001b/é\",\
            \"at\":\"2026-01-01T00:00:00.010Z\",\"late\":false},\
            {\"kind\":\"timeout\",\"source\":\"idle\",\"detail\":null,\
            \"at\":\"2026-01-01T00:00:00.020Z\",\"late\":true}]}"

  - id: runs-still-going
    description: An export has every run, also those with no history yet, in the order of their ids.
    rules: [LEDGER-13, LEDGER-14]
    steps:
      - {do: start, run_id: b}
      - {at: 1000, do: start, run_id: a}
      - do: export
        expect:
          - "{\"run_id\":\"a\",\"key\":null,\"terminal\":null,\"status\":null,\"sealed\":false,\
            \"created_at\":\"2026-01-01T00:00:01.000Z\",\"started_at\":\"2026-01-01T00:00:01.000Z\",\
            \"updated_at\":\"2026-01-01T00:00:01.000Z\",\"sealed_at\":null,\
            \"lease_ms\":30000,\"lease_expires_at\":\"2026-01-01T00:00:31.000Z\",\"history\":[]}"
          - "{\"run_id\":\"b\",\"key\":null,\"terminal\":null,\"status\":null,\"sealed\":false,\
            \"created_at\":\"2026-01-01T00:00:00.000Z\",\"started_at\":\"2026-01-01T00:00:00.000Z\",\
            \"updated_at\":\"2026-01-01T00:00:00.000Z\",\"sealed_at\":null,\
            \"lease_ms\":30000,\"lease_expires_at\":\"2026-01-01T00:00:30.000Z\",\"history\":[]}"

  - id: import-twice
    description: An imported run is whole and stays sealed, and the import can be repeated later.
    rules: [LEDGER-13, LEDGER-16]
    steps:
      - do: import
        rows:
          - &exported
            <<: &record
              run_id: a
              key: chat
              terminal: ok/completion
              status: success
              sealed: true
              created_at: &t0 "2026-01-01T00:00:00.000Z"
              started_at: *t0
              updated_at: &t1 "2026-01-01T00:00:01.000Z"
              sealed_at: *t1
              lease_ms: 30000
              lease_expires_at: null
            history:
              - &completion {kind: ok, source: completion, detail: null, at: *t1, late: false}
              - &watchdog {kind: timeout, source: idle, detail: null, at: *t1, late: true}
        expect: {added: 1, updated: 0, unchanged: 0}
      - {do: history, run_id: a, expect: [*completion, *watchdog]}
      - {at: 5000, do: observe, run_id: a, terminal: aborted/external, expect: *record}
      - {do: import, rows: [*exported, *exported], expect: {added: 0, updated: 0, unchanged: 2}}

  - id: later-export
    description: A later export of a run that was still going brings it up to date.
    rules: [LEDGER-16]
    steps:
      - {do: start, run_id: a, key: chat}
      - {do: import, rows: [*exported], expect: {added: 0, updated: 1, unchanged: 0}}
      - {do: get, run_id: a, expect: *record}

  - id: different-ending
    description: A row that would overwrite a stop fails the whole import.
    rules: [LEDGER-16]
    steps:
      - {do: start, run_id: a, key: chat}
      - {do: observe, run_id: a, terminal: aborted/external}
      - {do: import, rows: [{<<: *exported, run_id: new}, *exported], refuse: &conflict {code: import_conflict}}
      - {do: get, run_id: new, expect: null}
      - {do: history, run_id: a, expect: [{kind: aborted, source: external, detail: null, at: *t0, late: false}]}

  - id: ending-that-would-change
    description: Even a row that continues the stored history may not change the stored ending.
    rules: [LEDGER-16]
    steps:
      - {do: start, run_id: a, key: chat}
      - {at: 1000, do: observe, run_id: a, terminal: ok/completion}
      - do: import
        rows: [{<<: *record, terminal: timeout/idle, status: timeout, history: [*completion, {<<: *watchdog, late: false}]}]
        refuse: *conflict

  - id: another-run-with-the-same-id
    description: A live run that only shares an id with the row is not replaced.
    rules: [LEDGER-16]
    steps:
      - {at: 500, do: start, run_id: a, key: chat}
      - {do: import, rows: [*exported], refuse: *conflict}

  - id: another-start
    description: A run that started at the same time, but with another key or lease, is another run.
    rules: [LEDGER-16]
    steps:
      - {do: start, run_id: a, key: other}
      - {do: import, rows: [*exported], refuse: *conflict}
      - {do: start, run_id: b, key: chat, lease_ms: 1000}
      - {do: import, rows: [{<<: *exported, run_id: b}], refuse: *conflict}

  - id: another-creation-time
    description: A run that was created at another time is another run, though its history fits.
    rules: [LEDGER-16]
    steps:
      - {at: 1000, do: observe, run_id: a, terminal: ok/completion}
      - {do: import, rows: [*exported], refuse: *conflict}

  - id: another-history
    description: A row may add to the stored history, but not rewrite it, even for the same ending.
    rules: [LEDGER-16]
    steps:
      - {do: start, run_id: a, key: chat}
      - {at: 500, do: observe, run_id: a, terminal: ok/completion}
      - {do: import, rows: [*exported], refuse: *conflict}

  - id: seal-that-would-be-lost
    description: A row with a longer history does not open a sealed run again.
    rules: [LEDGER-16]
    steps:
      - {do: start, run_id: a, key: chat}
      - {at: 1000, do: finish, run_id: a, terminal: ok/completion}
      - do: import
        rows:
          - &open
            <<: *record
            sealed: false
            sealed_at: null
            lease_expires_at: "2026-01-01T00:00:30.000Z"
            history: [*completion, *completion]
        refuse: *conflict
      - {do: get, run_id: a, expect: *record}

  - id: late-with-no-seal
    description: Nothing can be late in a run that is still open.
    rules: [LEDGER-15]
    steps:
      - do: import
        rows: [{<<: *open, history: [*completion, *watchdog]}]
        refuse: {code: inconsistent_row, field: history}

  - id: inconsistent-rows
    description: A row whose parts disagree is refused, and takes the good rows with it.
    rules: [LEDGER-15]
    steps:
      - do: import
        rows: [*exported, {<<: *exported, run_id: b, status: failure}]
        refuse: {code: inconsistent_row, field: status}
      - {do: import, rows: [{<<: *exported, sealed: false}], refuse: {code: inconsistent_row, field: sealed}}
      - {do: import, rows: [{<<: *exported, lease_ms: null}], refuse: {code: inconsistent_row, field: lease_ms}}
      - do: import
        rows: [{<<: *exported, lease_expires_at: *t1}]
        refuse: {code: inconsistent_row, field: lease_expires_at}
      - do: import
        rows: [{<<: *record, history: [*watchdog, *completion]}]
        refuse: {code: inconsistent_row, field: history}
      - do: import
        rows: [{<<: *record, history: [*completion, {<<: *watchdog, detail: "\0"}]}]
        refuse: {code: inconsistent_row, field: detail}
      - do: import
        rows: [{<<: *record, history: [*completion, {<<: *watchdog, late: false}]}]
        refuse: {code: inconsistent_row, field: terminal}
      - {do: export, expect: []}

  - id: unreadable-rows
    description: A word that this SDK does not know is an error, never a run that is still going.
    rules: [LEDGER-15]
    steps:
      - {do: import, rows: [{<<: *exported, terminal: paused/idle}], refuse: {code: unknown_kind, field: kind}}
      - {do: import, rows: [{<<: *exported, created_at: 0}], refuse: {code: invalid_time, field: created_at}}
      - {do: import, rows: [*record], refuse: {code: not_a_list, field: history}}
