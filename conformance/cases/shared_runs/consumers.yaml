area: shared_runs
op: live
match: partial
cases:
  - id: however-it-ends
    description: A completed run, a stopped one, and one whose owner died are each delivered once.
    rules: [SHARE-6]
    input:
      ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: deliver}
        - {at: 0, do: run, deliver: true, tags: {chat: "42"}}
        - {at: 0, do: run, run_id: b, deliver: true}
        - {at: 0, do: run, run_id: c}
        - {at: 0, do: elsewhere, step: {do: start, run_id: x, lease_ms: 150, deliver: true}}
        - {at: 10, do: return, text: Hello}
        - {at: 20, do: stop, run_id: b}
        - {at: 20, do: return, run_id: c}
      until: 40000
    expect:
      deliveries:
        - {run_id: a, at: 10, attempt: 1, tags: {chat: "42"}, outcome: {output: Hello}}
        - {run_id: b, at: 20, outcome: {reason: cancelled}}
        - {run_id: x, at: 200, outcome: {error: owner lost}}
      consumers: [null]

  - id: a-failure-holds-up-only-its-key
    description: The failed delivery is tried again after a second, and its key's next one follows it.
    rules: [SHARE-6]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: deliver, fails: {a: 1}}
        - {at: 0, do: run, key: chat, deliver: true}
        - {at: 10, do: run, run_id: b, key: chat, deliver: true}
        - {at: 20, do: return, run_id: b}
        - {at: 30, do: run, run_id: c, key: another, deliver: true}
        - {at: 40, do: return, run_id: c}
      until: 2000
    expect:
      deliveries: [{run_id: a, at: 10}, {run_id: c, at: 40}, {run_id: a, at: 1100, attempt: 2}, {run_id: b, at: 1100}]
      warned: true

  - id: room-for-one
    description: With a concurrency of one, the second delivery waits until the first has outlived its claim.
    rules: [SHARE-6]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: deliver, concurrency: 1, takes_ms: 5000, claim_ms: 250, max_attempts: 1}
        - {at: 0, do: run, deliver: true}
        - {at: 0, do: run, run_id: b, deliver: true}
        - {at: 10, do: return}
        - {at: 20, do: return, run_id: b}
      until: 3000
    expect:
      deliveries: [{run_id: a, at: 10}, {run_id: b, at: 260}]

  - id: an-acknowledgement-outlasts-an-outage
    description: It is sent again when the ledger is back, so the delivery is not.
    rules: [SHARE-6]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: deliver, takes_ms: 20, claim_ms: 1000}
        - {at: 0, do: run, deliver: true}
        - {at: 10, do: return}
        - {at: 20, do: outage, mode: refuse}
        - {at: 450, do: restore}
      until: 3000
    expect:
      deliveries: [{run_id: a, attempt: 1}]

  - id: a-drain-ends-it
    description: The run that the drain aborts is still delivered, and then the consumer returns.
    rules: [SHARE-7]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: deliver}
        - {at: 0, do: run, deliver: true}
        - {at: 10, do: drain}
      until: 500
    expect:
      deliveries: [{run_id: a, at: 10, outcome: {reason: aborted}}]
      consumers: [10]

  - id: turns-within-one-transaction
    description: Two turns of a key start in one call. The second is stopped first, and is still delivered second.
    rules: [DELIVERY-3, LOAD-1]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: outage, mode: stall}
        - {at: 0, do: deliver}
        - {at: 10, do: run, run_id: z, key: chat, deliver: true}
        - {at: 10, do: run, key: chat, if_busy: queue, deliver: true}
        - {at: 20, do: restore}
        - {at: 30, do: stop}
        - {at: 40, do: return, run_id: z}
      until: 50
    expect:
      deliveries: [{run_id: z, at: 40}, {run_id: a, at: 40}]
