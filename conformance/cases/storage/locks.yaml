# The runner makes the write in `behind`, sends the port its steps, and commits a moment later.
area: storage
op: ledger
match: partial
cases:
  - id: a-stop-under-way
    description: A completion waits for a stop that is being written, and then loses to it.
    rules: [STORE-5, STORE-6]
    turns:
      - reference: [{do: start, run_id: a}]
      - behind:
          - UPDATE run_terminal_runs SET kind = 'aborted', source = 'external', observed = 1
          - INSERT INTO run_terminal_history VALUES ('a', 1, 'aborted', 'external', NULL, 1767225600000)
        port:
          - {do: finish, run_id: a, terminal: ok/completion, expect: {terminal: aborted/external}}
      - reference:
          - {do: get, run_id: a, expect: {terminal: aborted/external, sealed: true}}
          - {do: history, run_id: a, expect: [{source: external}, {source: completion, late: false}]}

  - id: a-start-under-way
    description: A start waits for an earlier start of its key, and then supersedes that run.
    rules: [STORE-5, STORE-6]
    turns:
      - reference: [{do: runs, expect: []}]
      - behind:
          - postgres: SELECT pg_advisory_xact_lock(hashtextextended('run_terminal chat', 0))
          - >-
            INSERT INTO run_terminal_runs
            (run_id, run_key, created_at, started_at, updated_at, lease_ms, observed)
            VALUES ('a', 'chat', 1767225600000, 1767225600000, 1767225600000, 1000, 0)
          - INSERT INTO run_terminal_leases (run_id, run_key, turn, lease_ms, expires_at) VALUES ('a', 'chat', 0, 1000, 1767225601000)
        port: [{at: 10, do: start, run_id: b, key: chat}]
      - reference:
          - {do: runs, expect: [{run_id: a, terminal: aborted/superseded}, {run_id: b, terminal: null}]}

  - id: a-renewal-under-way
    description: Two leases have run out, but one is being renewed. Recovery takes only the other.
    rules: [STORE-5, STORE-6]
    turns:
      - reference: [{do: start, run_id: alive, lease_ms: 1000}, {do: start, run_id: dead, lease_ms: 1000}]
      - behind:
          - postgres: SELECT 1 FROM run_terminal_runs WHERE run_id = 'alive' FOR UPDATE
          - UPDATE run_terminal_leases SET expires_at = 1767225603000 WHERE run_id = 'alive'
        port: [{at: 2000, do: recover, expect: [{run_id: dead}]}]
      - reference: [{do: get, run_id: alive, expect: {terminal: null, sealed: false}}]
