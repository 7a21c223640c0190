area: ledger
op: ledger
match: partial
cases:
  - id: ids-by-code-point
    description: A locale would put `a` before `Z`, UTF-16 the emoji before the wide letter, and a number 9 before 10.
    rules: [LEDGER-6, LEDGER-7, LEDGER-8, LEDGER-11]
    steps:
      - {do: start, run_id: 😀, key: chat}
      - {do: start, run_id: a, key: chat}
      - {do: start, run_id: "9", key: chat}
      - {do: start, run_id: Ａ, key: chat}
      - {do: start, run_id: Z, key: chat}
      - {do: start, run_id: "10", key: chat}
      - do: runs
        expect: &in-order [{run_id: "10"}, {run_id: "9"}, {run_id: Z}, {run_id: a}, {run_id: Ａ}, {run_id: 😀}]
      - {do: stop, key: chat, expect: *in-order}
      - {do: heartbeat, run_ids: [😀, a, "9", Ａ, Z, "10"], expect: *in-order}
      - {at: 30000, do: recover, expect: *in-order}

  - id: an-export-by-code-point
    description: An export is in the order of its ids, whenever they were created. An empty status is an unknown word.
    rules: [LEDGER-14, LEDGER-15]
    steps:
      - do: import
        rows:
          - &row {run_id: 😀, sealed: false, created_at: &t "2026-01-01T00:00:00Z", updated_at: *t, history: []}
          - {<<: *row, run_id: Ａ, created_at: "2026-01-02T00:00:00Z"}
      - {do: import, rows: [{<<: *row, status: ""}], refuse: {code: unknown_status, field: status}}
      - do: export
        expect:
          - '{"run_id":"Ａ","key":null,"terminal":null,"status":null,"sealed":false,"created_at":"2026-01-02T00:00:00.000Z","started_at":null,"updated_at":"2026-01-01T00:00:00.000Z","sealed_at":null,"lease_ms":null,"lease_expires_at":null,"history":[]}'
          - '{"run_id":"😀","key":null,"terminal":null,"status":null,"sealed":false,"created_at":"2026-01-01T00:00:00.000Z","started_at":null,"updated_at":"2026-01-01T00:00:00.000Z","sealed_at":null,"lease_ms":null,"lease_expires_at":null,"history":[]}'
