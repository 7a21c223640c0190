area: deliveries
op: ledger
match: partial
cases:
  - id: started-and-sealed-in-opposite-orders
    description: A delivery waits from its run's start, not its seal, and anew from the end of a back-off.
    rules: [DELIVERY-8]
    steps:
      - {do: start, run_id: z, deliver: true}
      - {at: 10, do: start, run_id: a, deliver: true}
      - {at: 20, do: finish, run_id: a, terminal: ok/completion}
      - {at: 30, do: finish, run_id: z, terminal: ok/completion}
      - {do: claim, expect: [{run_id: z}]}
      - {do: postpone, run_id: z, attempt: 1, error: busy}
      - {at: 2000, do: claim, expect: [{run_id: a}]}

  - id: ties-by-code-point
    description: Of deliveries that have waited equally long, the first ids are taken. A claim returns them by id.
    rules: [DELIVERY-2, DELIVERY-8]
    steps:
      - {do: start, run_id: 😀, deliver: true}
      - {do: start, run_id: a, deliver: true}
      - {do: start, run_id: Ａ, deliver: true}
      - {do: start, run_id: Z, deliver: true}
      - {at: 1, do: start, run_id: A, deliver: true}
      - {at: 30001, do: claim, expect: [{run_id: Z}]}
      - {do: claim, limit: 2, expect: [{run_id: a}, {run_id: Ａ}]}
      - {do: claim, limit: 2, expect: [{run_id: A}, {run_id: 😀}]}

  - id: which-runs-export-their-turn
    description: A run with a delivery has its turn, and a run that has only a key has none.
    rules: [DELIVERY-3, LEDGER-14]
    steps:
      - {do: start, run_id: a, key: one, lease_ms: 1000, deliver: true}
      - {do: start, run_id: b, key: two, lease_ms: 1000}
      - do: export
        expect:
          - '{"run_id":"a","key":"one","terminal":null,"status":null,"sealed":false,"created_at":"2026-01-01T00:00:00.000Z","started_at":"2026-01-01T00:00:00.000Z","updated_at":"2026-01-01T00:00:00.000Z","sealed_at":null,"lease_ms":1000,"lease_expires_at":"2026-01-01T00:00:01.000Z","delivery":"owed","turn":1767225600000,"history":[]}'
          - '{"run_id":"b","key":"two","terminal":null,"status":null,"sealed":false,"created_at":"2026-01-01T00:00:00.000Z","started_at":"2026-01-01T00:00:00.000Z","updated_at":"2026-01-01T00:00:00.000Z","sealed_at":null,"lease_ms":1000,"lease_expires_at":"2026-01-01T00:00:01.000Z","history":[]}'
