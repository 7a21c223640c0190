area: deliveries
op: ledger
match: partial
cases:
  - id: owed-once-it-is-sealed
    description: A delivery falls due with the seal, has the whole outcome, and is given out once.
    rules: [DELIVERY-1, DELIVERY-2, DELIVERY-4]
    steps:
      - {do: start, run_id: a, key: chat, tags: {to: you}, deliver: true, expect: {delivery: owed}}
      - {do: finish, run_id: not-owed, terminal: ok/completion}
      - {do: claim, expect: []}
      - {do: finish, run_id: a, terminal: ok/completion, output: Hello}
      - {do: claim, limit: 5, expect: [{run_id: a, key: chat, tags: {to: you}, attempt: 1, outcome: {output: Hello}}]}
      - {do: claim, expect: []}
      - {do: acknowledge, run_id: a, attempt: 1, expect: true}
      - {do: acknowledge, run_id: a, attempt: 1, expect: false}
      - {at: 60000, do: claim, expect: []}
      - {do: get, run_id: a, expect: {delivery: delivered, attempts: 1}}

  - id: a-dead-owner
    description: A claim seals a run whose owner died, so its user is told. It leaves other dead runs alone.
    rules: [DELIVERY-9]
    steps:
      - {do: start, run_id: a, lease_ms: 100, deliver: true}
      - {do: start, run_id: b, lease_ms: 100}
      - {at: 99, do: claim, expect: []}
      - {at: 100, do: claim, expect: [{run_id: a, outcome: {reason: failed, error: owner lost}}]}
      - {do: get, run_id: b, expect: {sealed: false}}

  - id: a-stale-token
    description: Once another consumer has the delivery, the first can neither acknowledge nor postpone it.
    rules: [DELIVERY-2, DELIVERY-4]
    steps:
      - {do: start, run_id: a, deliver: true}
      - {do: finish, run_id: a, terminal: ok/completion}
      - {do: claim, claim_ms: 100, expect: [{attempt: 1}]}
      - {at: 99, do: claim, expect: []}
      - {at: 100, do: claim, claim_ms: 100, expect: [{attempt: 2}]}
      - {do: acknowledge, run_id: a, attempt: 1, expect: false}
      - {do: postpone, run_id: a, attempt: 1, error: late, expect: false}
      - {do: get, run_id: a, expect: {delivery: owed}}
      - {at: 500, do: acknowledge, run_id: a, attempt: 2, expect: true}

  - id: a-key-keeps-its-order
    description: A later turn waits for an earlier one to be sealed and delivered. Other keys do not wait.
    rules: [DELIVERY-3]
    steps:
      - {do: start, run_id: z, key: chat, deliver: true}
      - {do: start, run_id: between, key: chat, supersede: false}
      - {do: start, run_id: a, key: chat, deliver: true, supersede: false}
      - {do: start, run_id: other, key: another, deliver: true}
      - {do: finish, run_id: a, terminal: ok/completion}
      - {do: finish, run_id: other, terminal: ok/completion}
      - {do: claim, limit: 5, expect: [{run_id: other}]}
      - {do: finish, run_id: z, terminal: ok/completion}
      - {do: claim, limit: 5, expect: [{run_id: z}]}
      - {do: claim, limit: 5, expect: []}
      - {do: acknowledge, run_id: z, attempt: 1}
      - {do: claim, limit: 5, expect: [{run_id: a}]}

  - id: back-off
    description: Each failure doubles the wait, and its error is stored without its secret.
    rules: [DELIVERY-5]
    steps:
      - {do: start, run_id: a, deliver: true}
      - {do: finish, run_id: a, terminal: ok/completion}
      - {do: claim}
      - {do: postpone, run_id: a, attempt: 1, error: "401 for token=abc", expect: true}
      - {do: get, run_id: a, expect: {delivery_error: "401 for token=[REDACTED]"}}
      - {at: 999, do: claim, expect: []}
      - {at: 1000, do: claim, expect: [{attempt: 2}]}
      - {do: postpone, run_id: a, attempt: 2, error: again}
      - {at: 2999, do: claim, expect: []}
      - {at: 3000, do: claim, expect: [{attempt: 3}]}

  - id: parked-and-retried
    description: A parked delivery lets its key go on, is not pruned, and can be retried or discarded.
    rules: [DELIVERY-6, DELIVERY-7]
    steps:
      - {do: start, run_id: a, key: chat, deliver: true}
      - {do: finish, run_id: a, terminal: ok/completion}
      - {do: start, run_id: b, key: chat, deliver: true}
      - {do: finish, run_id: b, terminal: ok/completion}
      - {do: claim}
      - {do: retry_delivery, run_id: a, expect: false}
      - {do: postpone, run_id: a, attempt: 1, error: gone, max_attempts: 1}
      - {do: runs, delivery: parked, expect: [{run_id: a, attempts: 1, delivery_error: gone}]}
      - {do: prune, before: &later "2027-01-01T00:00:00Z", expect: 0}
      - {do: claim, claim_ms: 100, expect: [{run_id: b}]}
      - {at: 100, do: claim, max_attempts: 1, expect: []}
      - {do: get, run_id: b, expect: {delivery: parked, delivery_error: its last claim ran out}}
      - {do: retry_delivery, run_id: b, expect: true}
      - {do: retry_delivery, run_id: a, expect: true}
      - {do: claim, limit: 5, expect: [{run_id: a, attempt: 1}]}
      - {do: postpone, run_id: a, attempt: 1, error: gone, max_attempts: 1}
      - {do: discard_delivery, run_id: a, expect: true}
      - {do: discard_delivery, run_id: b, expect: false}
      - {do: prune, before: *later, expect: 1}
      - {do: runs, expect: [{run_id: b, delivery: owed}]}
