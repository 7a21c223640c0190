area: endings
op: live
match: partial
cases:
  - id: a-start-that-hangs
    description: A start that gets no answer is given up after the ledger timeout.
    rules: [SUPERVISOR-14, SUPERVISOR-18]
    input:
      ledger: &ledger {lease_ms: 300, tick_ms: 100, timeout_ms: 1000}
      timeline: [{at: 0, do: outage, mode: hang}, {at: 10, do: run}]
      until: 5000
    expect:
      runs: [{raised: unreachable, began_at: null, ended_at: 1010}]

  - id: a-stop-waits-for-its-write
    description: The work is interrupted when the ledger has the stop, or after a tick.
    rules: [SUPERVISOR-15]
    examples:
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: run}
            - {at: 10, do: outage, mode: stall}
            - {at: 20, do: stop}
            - {at: 50, do: restore}
          until: 5000
        expect: {runs: [{reason: cancelled, interrupted_at: 50}]}
      - input:
          ledger: *ledger
          timeline: [{at: 0, do: run}, {at: 10, do: outage, mode: stall}, {at: 20, do: stop}]
          until: 5000
        expect: {runs: [{reason: cancelled, interrupted_at: 120}]}

  - id: work-ends-before-the-write
    description: Work that ends while its signal is being stored is still interrupted, so its callbacks run.
    rules: [SUPERVISOR-3, LIVE-4]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, timeout_ms: 50}
        - {at: 5, do: on_stop}
        - {at: 10, do: outage, mode: stall}
        - {at: 60, do: return, text: late}
        - {at: 70, do: restore}
      until: 5000
    expect:
      runs: [{reason: hard_timeout, output: null, called_back_at: [60], ended_at: 70}]

  - id: a-lost-lease-is-logged
    description: No call fails here, so the warning is for the lease alone.
    rules: [SUPERVISOR-17, LIVE-8]
    input:
      ledger: *ledger
      timeline: [{at: 0, do: run}, {at: 10, do: outage, mode: stall}, {at: 350, do: restore}]
      until: 5000
    expect:
      runs: [{error: lease lost, raised: null}]
      warned: true

  - id: late-twice
    description: The ledger is asked once. A loop that is blocked again does not earn a second wait.
    rules: [ENDING-15]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: outage, mode: refuse}
        - {at: 350, do: touch, busy: true}
        - {at: 360, do: touch}
        - {at: 600, do: touch, busy: true}
      until: 5000
    expect:
      runs: [{error: lease lost, interrupted_at: 600}]

  - id: a-start-that-outlasts-its-lease
    description: The work begins once the lease is renewed. Until then the ledger is asked once a tick.
    rules: [ENDING-15]
    input:
      ledger: {lease_ms: 900, tick_ms: 100, timeout_ms: 5000}
      timeline:
        - {at: 0, do: outage, mode: stall}
        - {at: 0, do: run}
        - {at: 1000, do: restore}
        - {at: 2000, do: return, text: done}
      until: 5000
    expect:
      runs: [{reason: completed, output: done}]

  - id: a-budget-during-the-start
    description: The wait for the ledger spends none of the budget.
    rules: [SUPERVISOR-5, SUPERVISOR-14]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: outage, mode: stall}
        - {at: 0, do: run, timeout_ms: 50}
        - {at: 80, do: restore}
      until: 5000
    expect:
      runs: [{reason: hard_timeout, raised: null, began_at: 80, ended_at: 130}]
