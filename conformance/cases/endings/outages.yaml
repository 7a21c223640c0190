area: endings
op: live
match: partial
cases:
  - id: an-acknowledged-stop-stands
    description: Another host recovers the run during an outage, but its user was told that it stopped.
    rules: [ENDING-14]
    input:
      ledger: &ledger {lease_ms: 300, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: run, run_id: child, parent: a, grace_ms: 10}
        - {at: 10, do: outage, mode: refuse}
        - {at: 20, do: stop, detail: enough}
        - {at: 350, do: elsewhere, step: {do: recover}}
        - {at: 360, do: restore}
      until: 5000
    expect:
      runs:
        - &stopped
          reason: cancelled
          retryable: false
          raised: null
          terminal: aborted/external (enough)
          stored: timeout/idle (owner lost)
          late: [aborted/external (enough)]
        - *stopped
      stops: [true]

  - id: a-refused-stop-does-not
    description: A stop that the ledger turned down says so, and the ledger's ending stands.
    rules: [ENDING-14]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: elsewhere, step: {do: finish, run_id: a, terminal: timeout/idle (owner lost)}}
        - {at: 20, do: stop}
      until: 5000
    expect:
      runs: [{reason: failed, retryable: true}]
      stops: [false]

  - id: a-blocked-loop-keeps-its-run
    description: Work blocked the loop past its lease, but nobody recovered the run, so it goes on.
    rules: [ENDING-15]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 900, do: touch, busy: true}
        - {at: 3000, do: return, text: done}
      until: 5000
    expect:
      runs: [{reason: completed, interrupted_at: null}]

  - id: a-blocked-loop-learns-of-its-recovery
    description: If the run was recovered meanwhile, the ledger's answer ends it.
    rules: [ENDING-15]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 900, do: elsewhere, busy: true, step: {do: recover}}
      until: 5000
    expect:
      runs: [{reason: failed, error: owner lost, interrupted_at: 900}]

  - id: a-blocked-loop-in-an-outage
    description: The ledger has a tick and the lateness to answer, but no more than a tick and its timeout.
    rules: [ENDING-15]
    examples:
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: run}
            - {at: 10, do: outage, mode: refuse}
            - {at: 350, do: touch, busy: true}
          until: 9000
        expect: {runs: [{error: lease lost, interrupted_at: 500}]}
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: run}
            - {at: 10, do: outage, mode: refuse}
            - {at: 4000, do: touch, busy: true}
          until: 9000
        expect: {runs: [{error: lease lost, interrupted_at: 5100}]}

  - id: half-a-millisecond
    description: A lease that lies between two milliseconds is rounded up.
    rules: [LEDGER-12]
    op: ledger
    steps:
      - {do: start, run_id: a, lease_ms: 2.5, expect: {lease_ms: 3}}
      - {do: start, run_id: b, lease_ms: 3.5, expect: {lease_ms: 4}}
