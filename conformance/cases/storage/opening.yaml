area: storage
op: ledger
match: partial
cases:
  - id: opened-again
    description: A ledger that is opened again has its runs.
    rules: [STORE-2]
    turns:
      - port: [{do: finish, run_id: a, terminal: ok/completion}]
      - port: [{do: get, run_id: a, expect: {terminal: ok/completion, sealed: true}}]

  - id: in-the-hosts-database
    description: The ledger moves in beside an application's own table.
    rules: [STORE-2]
    turns:
      - sql: [CREATE TABLE runs (name TEXT), INSERT INTO runs VALUES ('the host''s')]
      - port: [{do: start, run_id: a}]
      - {sql: [SELECT * FROM runs], expect: [{name: the host's}]}
      - reference: [{do: runs, expect: [{run_id: a}]}]

  - id: a-newer-format
    description: A ledger of format 3 is neither read nor written.
    rules: [STORE-3]
    turns:
      - reference: [{do: start, run_id: a}]
      - sql: [UPDATE run_terminal_format SET format = 3]
      - port:
          - {do: get, run_id: a, refuse: {code: newer_format}}
          - {do: finish, run_id: a, terminal: ok/completion, refuse: {code: newer_format}}
      - sql: ["SELECT format, run_id, observed FROM run_terminal_format, run_terminal_runs"]
        expect: [{format: 3, run_id: a, observed: 0}]

  - id: every-table
    description: Whichever areas the port has, it creates every table, column, index, trigger and view, and its ids sort by code point.
    rules: [STORE-1, STORE-17, STORE-18]
    turns:
      - port: [{do: runs, expect: []}]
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

  - id: rows-go-with-their-run
    description: The reference fills the port's tables, and the database deletes their rows with the run.
    rules: [STORE-9]
    turns:
      - port: [{do: runs, expect: []}]
      - reference:
          - {do: start, run_id: a, key: chat, input: hi, tags: {to: you}, keep_events_ms: 1000, deliver: true}
          - {do: append_events, run_id: a, events: [{number: 1, type: text, message: 1, text: a}]}
          - {do: finish, run_id: a, terminal: ok/completion, output: a, code: input_required, requests: [{id: r}]}
      - sql:
          - INSERT INTO run_terminal_readers VALUES ('a', 0)
          - INSERT INTO run_terminal_passes VALUES ('a', 'b')
          - INSERT INTO run_terminal_progress VALUES ('a', '1')
          - &rows >-
            SELECT count(*) AS kept FROM (
            SELECT run_id FROM run_terminal_inputs UNION ALL SELECT run_id FROM run_terminal_tags UNION ALL
            SELECT run_id FROM run_terminal_events UNION ALL SELECT run_id FROM run_terminal_outputs UNION ALL
            SELECT run_id FROM run_terminal_deliveries UNION ALL SELECT run_id FROM run_terminal_requests UNION ALL
            SELECT run_id FROM run_terminal_readers UNION ALL SELECT run_id FROM run_terminal_passes UNION ALL
            SELECT run_id FROM run_terminal_progress) AS others
        expect: [{kept: 9}]
      - {sql: [DELETE FROM run_terminal_runs, *rows], expect: [{kept: 0}]}
