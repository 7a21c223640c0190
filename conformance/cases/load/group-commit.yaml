area: load
op: live
match: partial
cases:
  - id: waiting-writes-share-a-call
    description: Two starts wait behind a slow call. They are answered when it is over, and not before.
    rules: [LOAD-1]
    input:
      ledger: &ledger {lease_ms: 30000, tick_ms: 5000, timeout_ms: 1000}
      timeline:
        - {at: 0, do: outage, mode: stall}
        - {at: 0, do: run}
        - {at: 10, do: run, run_id: b}
        - {at: 20, do: run, run_id: c}
        - {at: 30, do: restore}
      until: 100
    expect:
      runs: [{began_at: 30}, {began_at: 30}, {began_at: 30}]

  - id: a-key-keeps-its-order
    description: A stop between two starts of a key ends only the first, and a third start supersedes only the second.
    rules: [LOAD-1, LOAD-4]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: outage, mode: stall}
        - {at: 0, do: run}
        - {at: 10, do: run, run_id: b, key: chat}
        - {at: 20, do: stop, key: chat}
        - {at: 30, do: run, run_id: c, key: chat}
        - {at: 40, do: run, run_id: d, key: chat}
        - {at: 50, do: run, run_id: e, key: chat, if_busy: queue}
        - {at: 60, do: restore}
      until: 100
    expect:
      runs:
        - {began_at: 60}
        - {stored: aborted/external, began_at: null}
        - {stored: aborted/superseded, sealed: true}
        - {stored: null, began_at: 60}
        - {stored: null, began_at: null}
      stops: [true]

  - id: a-refusal-costs-only-its-own-run
    description: Of three starts in one transaction, one has a used id. It supersedes nothing, and the others begin.
    rules: [LOAD-2]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: c}}
        - {at: 0, do: run, key: chat}
        - {at: 5, do: outage, mode: stall}
        - {at: 5, do: run, run_id: x}
        - {at: 10, do: run, run_id: b}
        - {at: 10, do: run, run_id: c, key: chat}
        - {at: 10, do: run, run_id: d}
        - {at: 30, do: restore}
      until: 100
    expect:
      runs:
        - {interrupted_at: null, stored: null}
        - {began_at: 30}
        - {began_at: 30}
        - {raised: already_started, stored: null}
        - {began_at: 30}

  - id: a-start-that-ended-while-it-waited
    description: Its parent ended, or it was stopped, before it was sent. The key's run goes on.
    rules: [LOAD-3]
    examples:
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: run, key: chat}
            - {at: 0, do: run, run_id: p}
            - {at: 5, do: outage, mode: stall}
            - {at: 5, do: run, run_id: x}
            - {at: 10, do: run, run_id: b, key: chat, parent: p}
            - {at: 30, do: return, run_id: p}
            - {at: 50, do: restore}
          until: 100
        expect:
          runs:
            - &untouched {interrupted_at: null, stored: null}
            - {reason: completed}
            - {began_at: 50}
            - {reason: cancelled, began_at: null, ended_at: 50, sealed: true}
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: run, key: chat}
            - {at: 5, do: outage, mode: stall}
            - {at: 5, do: run, run_id: x}
            - {at: 10, do: run, run_id: b, key: chat}
            - {at: 20, do: stop, run_id: b}
            - {at: 50, do: restore}
          until: 100
        expect:
          runs: [*untouched, {began_at: 50}, {reason: cancelled, began_at: null, sealed: true}]
          stops: [true]

  - id: a-finish-goes-before-a-later-start
    description: A run that ended behind a slow call is sealed before the next turn of its key could supersede it.
    rules: [LOAD-1, LOAD-4]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, key: chat}
        - {at: 5, do: outage, mode: stall}
        - {at: 5, do: run, run_id: x}
        - {at: 10, do: return, text: done}
        - {at: 20, do: run, run_id: b, key: chat}
        - {at: 50, do: restore}
      until: 100
    expect:
      runs: [{reason: completed, history: [ok/completion], late: []}, {began_at: 50}, {began_at: 50}]

  - id: a-stop-goes-before-a-start
    description: A stop for another process's run and a newer turn of its key wait together. The stop stands.
    rules: [LOAD-4]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: x, key: chat}}
        - {at: 5, do: outage, mode: stall}
        - {at: 5, do: run}
        - {at: 10, do: run, run_id: b, key: chat}
        - {at: 20, do: stop, run_id: x}
        - {at: 50, do: restore}
      until: 100
    expect:
      runs: [{began_at: 50}, {began_at: 50}]
      stops: [true]
