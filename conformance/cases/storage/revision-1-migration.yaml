area: storage
op: ledger
needs: [memory]
match: partial
cases:
  - id: an-older-file
    description: The port migrates a ledger of revision 0, keeps its runs, and supersedes one that has no turn.
    rules: [STORE-8, STORE-12]
    turns:
      - sql: &older-file
          - revision: 0
          - >-
            INSERT INTO run_terminal_runs VALUES
            ('old', 'chat', NULL, NULL, NULL, 1767225599000, 1767225599000, 1767225599000, NULL, 30000, 1767225629000, 0, NULL)
      - port:
          - {do: runs, tags: {to: you}, expect: []}
          - {do: start, run_id: new, key: chat, tags: {to: you}}
          - {do: finish, run_id: old, terminal: ok/completion, output: Hel, expect: {terminal: aborted/superseded}}
      - &migrated
        sql: [SELECT format FROM run_terminal_format WHERE revision >= 1]
        expect: [{format: 1}]
      - reference:
          - {do: outcome, run_id: old, expect: {reason: cancelled, output: Hel}}
          - {do: runs, tags: {to: you}, expect: [{run_id: new}]}
          - {do: prune, before: "2027-01-01T00:00:00Z", expect: 1}
      - {sql: [SELECT run_id FROM run_terminal_outputs], expect: []}

  - id: indexes-and-order
    description: The migration makes every index, also if one is there already, and its ids sort by code point.
    rules: [STORE-8, STORE-12]
    turns:
      - sql: [revision: 0, "CREATE INDEX run_terminal_runs_by_time ON run_terminal_runs (created_at, run_id)"]
      - port: [{do: runs, expect: []}]
      - sql:
          - sqlite: CREATE TEMP VIEW indexes AS SELECT name FROM sqlite_master WHERE type = 'index'
            postgres: CREATE TEMP VIEW indexes AS SELECT indexname AS name FROM pg_indexes WHERE schemaname = current_schema
          - >-
            SELECT column1 AS missing FROM (VALUES ('tags_by_value'), ('runs_in_line'), ('runs_by_code'),
            ('runs_by_parent'), ('runs_to_deliver'), ('runs_parked')) AS due
            WHERE 'run_terminal_' || column1 NOT IN (SELECT name FROM indexes)
        expect: []
      - sql:
          - postgres: >-
              SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = current_schema
              AND column_name IN ('run_id', 'code', 'parent', 'name', 'value') AND collation_name IS DISTINCT FROM 'C'
        expect: []

  - id: a-migration-under-way
    description: The port waits for another process's migration, and does not make it again.
    rules: [STORE-6, STORE-12]
    turns:
      - sql: *older-file
      - behind:
          - postgres: SELECT pg_advisory_xact_lock(hashtextextended('run_terminal ', 0))
          - revision: 1
        port: [{do: start, run_id: new, tags: {to: you}, expect: {tags: {to: you}}}]
      - *migrated

  - id: racing-to-migrate
    description: All four open a ledger of revision 0. It keeps its run, and gains each one's run and tag.
    rules: [STORE-6, STORE-12]
    race: migration
    before: *older-file
