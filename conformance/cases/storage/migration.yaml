# A port may refuse format 1 or migrate it. It is told no time for opening, so each lease here ends
# either before any time or after any.
area: storage
op: ledger
match: partial
cases:
  - id: an-older-ledger
    description: A migration keeps a run with its input, and a start then supersedes that run, which has no turn.
    rules: [STORE-12]
    turns:
      - sql: &older-ledger
          - format: 1
          - >-
            INSERT INTO run_terminal_runs (run_id, run_key, created_at, started_at, updated_at, lease_ms, lease_expires_at, observed, input)
            VALUES ('old', 'chat', 0, 0, 0, 1, 0, 0, '"hi"')
      - port:
          - {do: start, run_id: new, key: chat}
          - {do: finish, run_id: old, terminal: ok/completion, expect: {terminal: aborted/superseded}}
        may_refuse: older_format
      - &migrated
        sql: [SELECT format FROM run_terminal_format]
        expect: [{format: 2}]
      - reference: [{do: inputs, run_id: old, expect: [hi]}]

  - id: what-moves-to-other-tables
    description: A lease, deliveries, a pass, requests, progress and a JSON result are all there after a migration.
    rules: [STORE-12]
    turns:
      - sql:
          - format: 1
          - >-
            INSERT INTO run_terminal_runs (run_id, run_key, turn, created_at, started_at, updated_at, lease_ms, observed)
            VALUES ('a', 'chat', 1, 1, 1, 1, 9, 0), ('b', 'chat', 2, 2, 2, 2, 9, 0), ('c', 'chat', 3, 3, 3, 3, 9, 0)
          - >-
            UPDATE run_terminal_runs SET kind = 'aborted', source = 'superseded', sealed_at = 2, passed_to = 'b',
            delivery = 'owed', deliver_at = 50, attempts = 2, claim_token = 't', delivery_error = 'busy', progress = '[1]'
            WHERE run_id = 'a'
          - >-
            UPDATE run_terminal_runs SET kind = 'ok', source = 'completion', sealed_at = 3, code = 'input_required',
            requests = '[{"id":"r"}]', output_is_json = 1, delivery = 'owed', deliver_at = -100000000000001, attempts = 0
            WHERE run_id = 'b'
          - INSERT INTO run_terminal_outputs VALUES ('b', '7', 0)
          - >-
            UPDATE run_terminal_runs SET lease_expires_at = 12, resumes = 'b', owner = 'me', phase = 'queued',
            last_active_at = 4, delivery = 'owed', deliver_at = 3, attempts = 0 WHERE run_id = 'c'
      - {port: [{do: get, run_id: c, expect: {sealed: false}}], may_refuse: older_format}
      - sql: [SELECT * FROM run_terminal_leases]
        expect: [{run_id: c, run_key: chat, turn: 3, resumes: b, lease_ms: 9, expires_at: 12, phase: queued, last_active_at: 4}]
      - sql: [SELECT * FROM run_terminal_deliveries ORDER BY run_id]
        expect:
          - {run_id: a, run_key: chat, turn: 1, state: owed, is_sealed: 1, due_at: 50, attempts: 2, claim_token: t, error: busy}
          - {run_id: b, run_key: chat, turn: 2, state: owed, is_sealed: 1, due_at: 2, attempts: 0}
          - {run_id: c, run_key: chat, turn: 3, state: owed, is_sealed: 0, due_at: 3, attempts: 0}
      - sql: ["SELECT * FROM run_terminal_passes JOIN run_terminal_progress USING (run_id)"]
        expect: [{run_id: a, passed_to: b, progress: "[1]"}]
      - sql: ["SELECT * FROM run_terminal_requests JOIN run_terminal_outputs USING (run_id)"]
        expect: [{run_id: b, requests: '[{"id":"r"}]', output: "7", is_json: 1}]

  - id: every-table
    description: A migration makes what is missing, and leaves what a new ledger has.
    rules: [STORE-1, STORE-12]
    turns:
      - sql: [format: 1]
      - {port: [{do: runs, expect: []}], may_refuse: older_format}
      - sql:
          - sqlite: >-
              SELECT object.type, object.name, part.name AS part FROM sqlite_master AS object
              LEFT JOIN pragma_table_info(object.name) AS part WHERE object.name LIKE 'run_terminal%' ORDER BY 1, 2, 3
            postgres: >-
              SELECT table_name AS name, column_name AS part, data_type, collation_name
              FROM information_schema.columns WHERE table_schema = current_schema UNION ALL
              SELECT indexname, NULL, NULL, NULL FROM pg_indexes WHERE schemaname = current_schema UNION
              SELECT trigger_name, NULL, NULL, NULL FROM information_schema.triggers
              WHERE trigger_schema = current_schema ORDER BY 1, 2
        expect: as_the_reference

  - id: a-live-lease
    description: An older process still holds a lease, so every port refuses, and changes nothing.
    rules: [STORE-12]
    turns:
      - sql: *older-ledger
      - sql: [UPDATE run_terminal_runs SET lease_expires_at = 253402300799999]
      - port: [{do: start, run_id: new, key: chat, refuse: {code: older_format}}]
      - sql: ["SELECT format, run_id, observed, input FROM run_terminal_format, run_terminal_runs"]
        expect: [{format: 1, run_id: old, observed: 0, input: '"hi"'}]

  - id: a-migration-under-way
    description: The port does not make a migration again that another process is just making.
    rules: [STORE-6, STORE-12]
    turns:
      - sql: *older-ledger
      - behind:
          - postgres: SELECT pg_advisory_xact_lock(hashtextextended('run_terminal ', 0))
          - format: 2
        port: [{do: start, run_id: new, expect: {run_id: new}}]
        may_refuse: older_format
      - *migrated

  - id: racing-to-migrate
    description: All four open a ledger of format 1. It keeps its run, and gains that of each one that did not refuse it.
    rules: [STORE-6, STORE-12]
    race: migration
    before: *older-ledger
