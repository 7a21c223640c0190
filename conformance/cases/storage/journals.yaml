area: storage
op: ledger
match: partial
cases:
  - id: a-named-run-is-left-to-its-next-owner
    description: Whichever areas the port has, it recovers a named run only when that has a terminal, or has waited for ten minutes.
    rules: [STORE-8]
    turns:
      - reference:
          - {do: start, run_id: a, lease_ms: 10}
          - {do: start, run_id: b, lease_ms: 10}
          - {do: observe, run_id: b, terminal: aborted/external}
      - sql: [UPDATE run_terminal_runs SET work = 'reply']
      - port:
          - {at: 600009, do: recover, expect: [{run_id: b}]}
          - {at: 600010, do: recover, expect: [{run_id: a}]}

  - id: a-journal-is-erased-and-pruned
    description: An erasure deletes a run's journal, and so does the database with its run.
    rules: [STORE-19, STORE-9]
    needs: [chats]
    turns:
      - reference:
          - {do: start, run_id: a, key: ann}
          - {do: start, run_id: b, key: bob}
          - {do: finish, run_id: b, terminal: ok/completion}
      - sql: ["INSERT INTO run_terminal_journal SELECT run_id, 2, 'remembered', 0, 0, '1' FROM run_terminal_runs"]
      - port: [{do: erase, key: ann}]
      - {sql: [&left SELECT run_id FROM run_terminal_journal], expect: [{run_id: b}]}
      - port: [{do: prune, before: "2027-01-01T00:00:00Z", expect: 1}]
      - {sql: [*left], expect: []}
