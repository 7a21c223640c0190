area: deliveries
op: ledger
match: partial
cases:
  - id: a-secret-at-the-cut
    description: An error is redacted before it is cut, so no part of a key shows.
    rules: [DELIVERY-5]
    steps:
      - {do: start, run_id: a, deliver: true}
      - {do: finish, run_id: a, terminal: ok/completion}
      - {do: claim}
      - {do: postpone, run_id: a, attempt: 1, error: {$repeat: ["\0", 1, 😀, 4088, " sk-test-0123456789", 1]}}
      - {do: get, run_id: a, expect: {delivery_error: {$repeat: ["\uFFFD", 1, 😀, 4088, " [REDAC", 1]}}}

  - id: too-late-once-parked
    description: Parking ends the last claim, so its token counts for nothing, also after a retry.
    rules: [DELIVERY-4, DELIVERY-6]
    steps:
      - {do: start, run_id: a, deliver: true}
      - {do: finish, run_id: a, terminal: ok/completion}
      - {do: claim, claim_ms: 100}
      - {at: 100, do: claim, max_attempts: 1, expect: []}
      - {do: acknowledge, run_id: a, attempt: 1, expect: false}
      - {do: get, run_id: a, expect: {delivery: parked}}
      - {do: retry_delivery, run_id: a, expect: true}
      - {do: acknowledge, run_id: a, attempt: 1, expect: false}
      - {do: get, run_id: a, expect: {delivery: owed}}
