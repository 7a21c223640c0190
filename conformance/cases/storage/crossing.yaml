area: storage
op: ledger
cases:
  - id: the-reference-reads-the-port
    description: What the port wrote is in the right columns, and the reference reads every field of it.
    rules: [STORE-1]
    turns:
      - port: &write
          - {do: start, run_id: done, key: чат, lease_ms: 1500}
          - {at: 10, do: observe, run_id: done, terminal: failed/provider (é 😀)}
          - {at: 20, do: finish, run_id: done, terminal: timeout/run_budget ()}
          - {at: 30, do: observe, run_id: done, terminal: aborted/external (007)}
          - {at: 40, do: observe, run_id: early, terminal: aborted/external}
          - {at: 50, do: start, run_id: open}
          - {at: 60, do: heartbeat, run_ids: [open]}
      - &runs-table
        sql:
          - >-
            SELECT run_id, run_key, kind, source, detail, created_at, started_at, updated_at, sealed_at,
            lease_ms, observed, sealed_by FROM run_terminal_runs ORDER BY run_id
        expect:
          - {run_id: done, run_key: чат, kind: timeout, source: run_budget, detail: "",
             created_at: 1767225600000, started_at: 1767225600000, updated_at: 1767225600020,
             sealed_at: 1767225600020, lease_ms: 1500, observed: 3, sealed_by: 2}
          - {run_id: early, run_key: null, kind: aborted, source: external, detail: null,
             created_at: 1767225600040, started_at: null, updated_at: 1767225600040,
             sealed_at: null, lease_ms: null, observed: 1, sealed_by: null}
          - {run_id: open, run_key: null, kind: null, source: null, detail: null,
             created_at: 1767225600050, started_at: 1767225600050, updated_at: 1767225600050,
             sealed_at: null, lease_ms: 30000, observed: 0, sealed_by: null}
      - &leases-table
        sql: ["SELECT run_id, run_key, turn, lease_ms, expires_at FROM run_terminal_leases"]
        expect: [{run_id: open, run_key: null, turn: 0, lease_ms: 30000, expires_at: 1767225630060}]
      - &history-table
        sql:
          - SELECT run_id, entry, kind, source, detail, observed_at FROM run_terminal_history ORDER BY 1, 2
        expect:
          - {run_id: done, entry: 1, kind: failed, source: provider, detail: é 😀, observed_at: 1767225600010}
          - {run_id: done, entry: 2, kind: timeout, source: run_budget, detail: "", observed_at: 1767225600020}
          - {run_id: done, entry: 3, kind: aborted, source: external, detail: "007", observed_at: 1767225600030}
          - {run_id: early, entry: 1, kind: aborted, source: external, detail: null, observed_at: 1767225600040}
      - {sql: [SELECT format FROM run_terminal_format], expect: [{format: 2}]}
      - reference: &read
          - do: runs
            expect:
              - {run_id: done, key: чат, terminal: timeout/run_budget (), status: timeout, sealed: true,
                 created_at: "2026-01-01T00:00:00.000Z", started_at: "2026-01-01T00:00:00.000Z",
                 updated_at: "2026-01-01T00:00:00.020Z", sealed_at: "2026-01-01T00:00:00.020Z",
                 lease_ms: 1500, lease_expires_at: null}
              - {run_id: early, key: null, terminal: aborted/external, status: cancelled, sealed: false,
                 created_at: "2026-01-01T00:00:00.040Z", started_at: null,
                 updated_at: "2026-01-01T00:00:00.040Z", sealed_at: null,
                 lease_ms: null, lease_expires_at: null}
              - {run_id: open, key: null, terminal: null, status: null, sealed: false,
                 created_at: "2026-01-01T00:00:00.050Z", started_at: "2026-01-01T00:00:00.050Z",
                 updated_at: "2026-01-01T00:00:00.050Z", sealed_at: null,
                 lease_ms: 30000, lease_expires_at: "2026-01-01T00:00:30.060Z"}
          - do: history
            run_id: done
            expect:
              - {kind: failed, source: provider, detail: é 😀, at: "2026-01-01T00:00:00.010Z", late: false}
              - {kind: timeout, source: run_budget, detail: "", at: "2026-01-01T00:00:00.020Z", late: false}
              - {kind: aborted, source: external, detail: "007", at: "2026-01-01T00:00:00.030Z", late: true}

  - id: the-port-reads-the-reference
    description: The port reads every field of what the reference wrote, and leaves it as it was.
    rules: [STORE-1, STORE-2]
    turns:
      - reference: *write
      - port: *read
      - *runs-table
      - *leases-table
      - *history-table

  - id: taking-turns
    description: Each goes on with runs that the other began, in tables that the port created.
    rules: [STORE-1, STORE-2]
    turns:
      - port: [{do: start, run_id: done, key: чат, lease_ms: 1500}]
      - reference: [{at: 10, do: observe, run_id: done, terminal: failed/provider (é 😀)}]
      - port: [{at: 20, do: finish, run_id: done, terminal: timeout/run_budget ()}]
      - reference:
          - {at: 30, do: observe, run_id: done, terminal: aborted/external (007)}
          - {at: 50, do: start, run_id: open}
      - port:
          - {at: 40, do: observe, run_id: early, terminal: aborted/external}
          - {at: 60, do: heartbeat, run_ids: [open]}
      - *runs-table
      - *leases-table
      - *history-table

  - id: the-reference-supersedes-the-ports-run
    description: The reference finds a key's open runs by their leases.
    rules: [STORE-1]
    turns:
      - port: [{do: start, run_id: a, key: chat}]
      - reference: [{at: 10, do: start, run_id: b, key: chat}]
      - {sql: [SELECT source FROM run_terminal_runs WHERE run_id = 'a'], expect: [{source: superseded}]}

  - id: additions-of-the-host
    description: A column and a table that the port does not know of change nothing.
    rules: [STORE-2]
    turns:
      - reference: [{do: runs, expect: []}]
      - sql:
          - ALTER TABLE run_terminal_runs ADD COLUMN added_later TEXT
          - CREATE TABLE run_terminal_added_later (run_id TEXT)
      - port: *write
      - port: *read
      - *runs-table

  - id: what-other-areas-still-need
    description: Whichever areas the port has, it prunes no answer that is owed, and nothing that a conversation still needs.
    rules: [STORE-8]
    turns:
      - reference:
          - {do: start, run_id: owed, deliver: true}
          - {do: finish, run_id: owed, terminal: ok/completion}
          - {do: start, run_id: passed, key: burst, input: 1}
          - {do: start, run_id: next, key: burst, input: 2}
          - {do: finish, run_id: passed, terminal: ok/completion}
          - {do: finish, run_id: plain, terminal: ok/completion}
      - port: [{do: prune, before: "2027-01-01T00:00:00Z", expect: 1}]
      - sql: [SELECT run_id FROM run_terminal_runs ORDER BY run_id]
        expect: [{run_id: next}, {run_id: owed}, {run_id: passed}]

  - id: a-seal-makes-a-delivery-due
    description: Whichever areas the port has, the reference can deliver a run that the port has sealed.
    rules: [STORE-17]
    turns:
      - reference: [{do: start, run_id: a, deliver: true}]
      - port: [{do: finish, run_id: a, terminal: ok/completion}]
      - &sealed
        sql: ["SELECT is_sealed, (SELECT count(*) FROM run_terminal_leases) AS leases FROM run_terminal_deliveries"]
        expect: [{is_sealed: 1, leases: 0}]

  - id: the-ports-trigger
    description: The reference seals a run in the port's tables, and their trigger does the rest.
    rules: [STORE-17]
    turns:
      - port: [{do: runs, expect: []}]
      - reference: [{do: start, run_id: a, deliver: true}, {do: finish, run_id: a, terminal: ok/completion}]
      - *sealed

  - id: the-ports-views
    description: The reference fills the port's tables, and their views show each run.
    rules: [STORE-18]
    turns:
      - port: [{do: runs, expect: []}]
      - reference:
          - {do: start, run_id: asks, deliver: true}
          - {do: finish, run_id: asks, terminal: ok/completion, code: input_required, requests: [{id: r}], output: so far}
          - {do: start, run_id: dead, lease_ms: 1, keep_events_ms: 1000}
          - {do: start, run_id: queued, waits: true}
          - {do: start, run_id: stopped}
          - {do: observe, run_id: stopped, terminal: aborted/external}
          - {do: start, run_id: working}
          - {at: 1, do: recover}
      - sql:
          - UPDATE run_terminal_runs SET owner = 'me'
          - INSERT INTO run_terminal_events VALUES ('dead', 1, '[{}]')
          - >-
            SELECT run_id, lease_expires_at - 1767225600000 AS lease, phase, delivery, attempts, output, is_cut, requests, log
            FROM run_terminal_outcomes ORDER BY run_id
        expect:
          - {run_id: asks, lease: null, phase: null, delivery: owed, attempts: 0, output: so far, is_cut: 0,
             requests: '[{"id":"r"}]', log: null}
          - &bare {run_id: dead, lease: null, phase: null, delivery: null, attempts: null, output: null, is_cut: null,
             requests: null, log: "[1,[{}]]"}
          - {<<: *bare, run_id: queued, lease: 30000, phase: queued, log: null}
          - {<<: *bare, run_id: stopped, lease: 30000, phase: ending, log: null}
          - {<<: *bare, run_id: working, lease: 30000, phase: working, log: null}
      - sql: ["SELECT run_id, status, reason, ending FROM run_terminal_endings WHERE run_id <> 'queued' ORDER BY run_id"]
        expect:
          - {run_id: asks, status: success, reason: completed, ending: input_required}
          - {run_id: dead, status: timeout, reason: failed, ending: idle_timeout}
          - {run_id: stopped, status: cancelled, reason: cancelled, ending: stopped}
          - {run_id: working, status: running, reason: null, ending: null}

  - id: an-approved-run-is-spared
    description: Whichever areas the port has, its start does not supersede a run that resumes another.
    rules: [STORE-8]
    turns:
      - reference:
          - {do: start, run_id: a, key: chat}
          - {do: finish, run_id: a, terminal: ok/completion, code: input_required}
          - {do: start, run_id: b, key: chat, resumes: a}
      - port: [{at: 10, do: start, run_id: c, key: chat}]
      - {sql: [SELECT kind FROM run_terminal_runs WHERE run_id = 'b'], expect: [{kind: null}]}

  - id: an-erased-run-gains-no-text
    description: Whichever areas the port has, it stores no detail for a run that was erased.
    rules: [STORE-8]
    turns:
      - reference: [{do: start, run_id: a, key: chat}, {do: erase, key: chat}]
      - port: [{do: finish, run_id: a, terminal: failed/provider (what the user wrote)}]
      - sql: ["SELECT entry, detail FROM run_terminal_history ORDER BY entry"]
        expect: [{entry: 1, detail: null}, {entry: 2, detail: null}]
