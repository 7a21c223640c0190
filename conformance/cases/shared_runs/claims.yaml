# What another process can claim while a consumer has a delivery in hand.
area: shared_runs
op: events
needs: [events]
match: partial
cases:
  - id: a-silent-consumer-holds-a-claim-for-a-lease
    description: Its handler may take 30 s, but once it cannot renew the claim, another has the delivery within a lease.
    rules: [SHARE-6]
    input:
      ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: deliver, takes_ms: 20000}
        - {at: 0, do: run, deliver: true}
        - {at: 10, do: return}
        - {at: 20, do: outage, mode: refuse}
        - {at: 3000, do: elsewhere, step: {do: claim}}
        - {at: 3010, do: elsewhere, step: {do: claim}}
      until: 3100
    expect:
      answers: [[], [{run_id: a, attempt: 2}]]

  - id: a-handler-may-take-longer-than-a-lease
    description: Its claim is renewed meanwhile, so nobody else has the delivery.
    rules: [SHARE-6]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: deliver, takes_ms: 8000}
        - {at: 0, do: run, deliver: true}
        - {at: 10, do: return}
        - {at: 3050, do: elsewhere, step: {do: claim}}
        - {at: 7950, do: elsewhere, step: {do: claim}}
      until: 12000
    expect:
      answers: [[], []]
      deliveries: [{run_id: a, attempt: 1}]
      warned: false
