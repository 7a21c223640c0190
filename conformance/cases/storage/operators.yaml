area: storage
op: ledger
needs: [operators]
match: partial
cases:
  - id: the-port-writes-owners
    description: The reference reads the owner, the phase and the last activity that the port has stored.
    rules: [STORE-1, OPERATOR-4]
    turns:
      - port: &write
          - do: import
            rows:
              - {run_id: a, sealed: false, created_at: &at "2026-01-01T00:00:00.000Z", started_at: *at, updated_at: *at, lease_ms: 1,
                 lease_expires_at: *at, history: [], owner: é, phase: paused, last_active_at: *at}
      - reference: &read
          - {do: runs, owner: é, expect: [{phase: paused, last_active_at: *at}]}

  - id: the-port-reads-owners
    description: The same, the other way round.
    rules: [STORE-1, OPERATOR-4]
    turns: [{reference: *write}, {port: *read}]
