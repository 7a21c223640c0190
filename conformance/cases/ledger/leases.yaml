area: ledger
op: ledger
match: partial
cases:
  - id: killed-worker
    description: A run whose owner died is recovered once, when its lease ends and not before.
    rules: [LEDGER-4, LEDGER-8]
    steps:
      - {do: start, run_id: a, expect: {lease_ms: 30000, lease_expires_at: "2026-01-01T00:00:30.000Z"}}
      - {do: start, run_id: b, lease_ms: 60000}
      - {at: 29999, do: recover, expect: []}
      - {at: 30000, do: recover, expect: [{run_id: a, terminal: timeout/idle (owner lost), sealed: true}]}
      - {do: recover, expect: []}

  - id: renewed-in-time
    description: A heartbeat that comes before the reaper's write saves the run, even past its lease.
    rules: [LEDGER-7, LEDGER-8]
    steps:
      - {do: start, run_id: a, lease_ms: 1000}
      - {do: start, run_id: b, lease_ms: 1000}
      - {at: 1500, do: heartbeat, run_ids: [a, unknown], expect: []}
      - {do: recover, expect: [{run_id: b}]}
      - do: get
        run_id: a
        expect: {sealed: false, lease_expires_at: "2026-01-01T00:00:02.500Z", updated_at: "2026-01-01T00:00:00.000Z"}
      - {do: get, run_id: unknown, expect: null}

  - id: owner-learns-of-a-stop
    description: A stop from another process is stored, and the owner's next heartbeat brings it.
    rules: [LEDGER-7]
    steps:
      - {do: start, run_id: a, lease_ms: 1000}
      - {do: start, run_id: b, lease_ms: 1000}
      - {do: observe, run_id: b, terminal: aborted/external}
      - {do: observe, run_id: not-mine, terminal: aborted/external}
      - at: 500
        do: heartbeat
        run_ids: [b, a, b]
        renew: false
        expect: [{run_id: b, status: cancelled, lease_expires_at: "2026-01-01T00:00:01.000Z"}]
      - {do: heartbeat, run_ids: [a, b], expect: [{run_id: b, lease_expires_at: "2026-01-01T00:00:01.500Z"}]}
      - {do: heartbeat, run_ids: [], expect: []}

  - id: cut-off-worker-returns
    description: The recovered ending stands, and the worker learns it from either call.
    rules: [LEDGER-3, LEDGER-7]
    steps:
      - {do: start, run_id: a, lease_ms: 1000}
      - {at: 2000, do: recover}
      - do: heartbeat
        run_ids: [a]
        expect: [&lost {terminal: timeout/idle (owner lost), sealed: true, lease_expires_at: null}]
      - {do: finish, run_id: a, terminal: ok/completion, expect: *lost}

  - id: recovery-keeps-a-stop
    description: A run that was stopped before its owner died is sealed as stopped.
    rules: [LEDGER-8]
    steps:
      - {do: start, run_id: a, lease_ms: 1000}
      - {do: observe, run_id: a, terminal: aborted/external}
      - {at: 1000, do: recover, expect: [{terminal: aborted/external, sealed: true}]}

  - id: no-owner-to-lose
    description: A run that never started has no lease, so recovery leaves it open.
    rules: [LEDGER-2, LEDGER-8]
    steps:
      - {do: observe, run_id: a, terminal: aborted/external}
      - {do: heartbeat, run_ids: [a], expect: [{lease_expires_at: null}]}
      - {at: 999999999, do: recover, expect: []}

  - id: lease-limits
    description: A lease is a positive duration, of at least a millisecond and at most a year.
    rules: [LEDGER-12]
    steps:
      - {do: start, run_id: a, lease_ms: 0, refuse: &lease {code: invalid_duration, field: lease}}
      - {do: start, run_id: a, lease_ms: "30", refuse: *lease}
      - {do: start, run_id: a, lease_ms: 0.25, expect: {lease_ms: 1}}
      - {do: start, run_id: b, lease_ms: 1e30, expect: {lease_ms: 31536000000}}

  - id: lease-is-rounded
    description: A lease goes to the nearest millisecond.
    rules: [LEDGER-12]
    steps:
      - {do: start, run_id: a, lease_ms: 1500.25, expect: {lease_ms: 1500}}
      - {do: start, run_id: b, lease_ms: 1500.75, expect: {lease_ms: 1501}}
