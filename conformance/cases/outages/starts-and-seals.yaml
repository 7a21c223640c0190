area: outages
op: live
match: partial
cases:
  - id: the-answer-to-a-start-is-lost
    description: The owner finds its own start in the ledger, and goes on. Its user gets one answer.
    rules: [OUTAGE-4]
    examples:
      - input:
          ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
          timeline: &lost
            - {at: 0, do: outage, mode: lose}
            - {at: 10, do: run, key: chat, deliver: true, tags: {chat: "42"}}
            - {at: 250, do: restore}
            - {at: 400, do: deliver}
            - {at: 500, do: return, text: Hello}
          until: 9000
        expect: &answered
          runs: [{reason: completed, raised: null, began_at: 310, history: [ok/completion]}]
          deliveries: [{tags: {chat: "42"}, outcome: {output: Hello}}]
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: outage, mode: lose}
            - {at: 10, do: run, key: chat, if_busy: reject, deliver: true, tags: {chat: "42"}}
            - {at: 250, do: restore}
            - {at: 400, do: deliver}
            - {at: 500, do: return, text: Hello}
          until: 9000
        expect: *answered

  - id: a-start-that-landed-too-late
    description: Its caller has had an error, so its work never begins. It fails, frees its key, and is delivered.
    rules: [OUTAGE-5]
    examples:
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: outage, mode: lose}
            - {at: 10, do: run, key: chat, deliver: true}
            - {at: 1500, do: restore}
            - {at: 1700, do: deliver}
            - {at: 1700, do: run, run_id: b, key: chat, if_busy: reject}
            - {at: 1800, do: return, run_id: b}
          until: 9000
        expect: &failed
          runs:
            - {raised: unreachable, began_at: null, ended_at: 1010, stored: timeout/idle (its start was not confirmed in time)}
            - {reason: completed, began_at: 1700}
          deliveries: [{run_id: a, outcome: {reason: failed}}]
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: outage, mode: stall}
            - {at: 10, do: run, key: chat, deliver: true}
            - {at: 1500, do: restore}
            - {at: 1700, do: deliver}
            - {at: 1700, do: run, run_id: b, key: chat, if_busy: reject}
            - {at: 1800, do: return, run_id: b}
          until: 9000
        expect: *failed

  - id: a-late-start-keeps-its-signals
    description: Another process was told that its stop stands, so the run is sealed with it.
    rules: [OUTAGE-5]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: outage, mode: lose}
        - {at: 10, do: run, deliver: true}
        - {at: 50, do: elsewhere, step: {do: observe, run_id: a, terminal: aborted/external}}
        - {at: 1500, do: restore}
        - {at: 1700, do: deliver}
      until: 9000
    expect:
      runs: [{raised: unreachable, stored: aborted/external, sealed: true}]
      deliveries: [{run_id: a, outcome: {reason: cancelled}}]

  - id: a-seal-outlasts-its-caller
    description: The caller was given the answer with an error, and the same answer is delivered later.
    rules: [OUTAGE-1]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, deliver: true}
        - {at: 0, do: deliver}
        - {at: 10, do: outage, mode: refuse}
        - {at: 20, do: return, text: Hello}
        - {at: 2000, do: restore}
      until: 9000
    expect:
      runs: [{reason: completed, raised: unrecorded, stored: ok/completion}]
      deliveries: [{outcome: {reason: completed, output: Hello}}]

  - id: an-outage-longer-than-the-lease
    description: The caller had `cancelled`, and that is what is delivered, although the lease has run out.
    rules: [OUTAGE-1, OUTAGE-6]
    input:
      ledger: *ledger
      recover_every_ms: 70
      timeline:
        - {at: 0, do: run, deliver: true}
        - {at: 0, do: deliver}
        - {at: 10, do: outage, mode: refuse}
        - {at: 20, do: stop}
        - {at: 5000, do: restore}
      until: 9000
    expect:
      runs: [{reason: cancelled, stored: aborted/external}]
      deliveries: [{outcome: {reason: cancelled}}]

  - id: other-owners-get-time-to-return
    description: Whoever is back first spares the leases that ran out meanwhile, but only for a third of its own lease.
    rules: [OUTAGE-6]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: back, lease_ms: 3000, deliver: true}}
        - {at: 0, do: elsewhere, step: {do: start, run_id: dead, lease_ms: 3000, deliver: true}}
        - {at: 0, do: deliver}
        - {at: 10, do: outage, mode: refuse}
        - {at: 4950, do: restore}
        - {at: 5500, do: elsewhere, step: {do: finish, run_id: back, terminal: aborted/external}}
      until: 9000
    expect:
      deliveries:
        - {run_id: back, outcome: {reason: cancelled}}
        - {run_id: dead, at: 6000, outcome: {error: owner lost}}

  - id: a-drain-waits-for-what-is-owed
    description: It gives the ledger its timeout to come back and take the seal, and no longer.
    rules: [OUTAGE-7]
    examples:
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: run}
            - {at: 10, do: outage, mode: refuse}
            - {at: 20, do: return}
            - {at: 1500, do: drain}
            - {at: 1950, do: restore}
          until: 9000
        expect: {drains: [2020], runs: [{stored: ok/completion}]}
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: run}
            - {at: 10, do: outage, mode: refuse}
            - {at: 20, do: return}
            - {at: 1500, do: drain}
          until: 9000
        expect: {drains: [2500], runs: [{sealed: false}]}

  - id: an-outage-that-is-noticed-late
    description: It may have begun at any time since the last write, so the leases that have run out since then are spared.
    rules: [OUTAGE-6]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: back, lease_ms: 3000, deliver: true}}
        - {at: 10, do: outage, mode: refuse}
        - {at: 3500, do: deliver}
        - {at: 4950, do: restore}
        - {at: 5500, do: elsewhere, step: {do: finish, run_id: back, terminal: aborted/external}}
      until: 9000
    expect:
      deliveries: [{run_id: back, outcome: {reason: cancelled}}]

  - id: a-frozen-owner-asks-before-it-gives-up
    description: The process stood still past the ledger timeout, and the ledger's answer comes just after it wakes.
    rules: [OUTAGE-8]
    examples:
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: run}
            - {at: 10, do: outage, mode: stall}
            - {at: 20, do: return, text: Hello}
            - {at: 5000, do: elsewhere, busy: true, step: {do: recover}}
            - {at: 5050, do: restore}
          until: 9000
        expect: {runs: [{raised: null, error: owner lost, ended_at: 5050}]}
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: outage, mode: stall}
            - {at: 10, do: run}
            - {at: 2000, do: elsewhere, busy: true, step: {do: recover}}
            - {at: 2050, do: restore}
          until: 2500
        expect: {runs: [{raised: null, began_at: 2050}]}
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: outage, mode: stall}
            - {at: 10, do: run}
            - {at: 5000, do: elsewhere, busy: true, step: {do: recover}}
          until: 9000
        expect: {runs: [{raised: unreachable, ended_at: 6100}]}
