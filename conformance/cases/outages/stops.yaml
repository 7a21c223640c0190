area: outages
op: live
match: partial
cases:
  - id: a-true-stop-is-stored
    description: A stop that said true in an outage is in the ledger afterwards, though its caller has long gone.
    rules: [OUTAGE-1]
    examples:
      - input:
          ledger: &ledger {lease_ms: 30000, tick_ms: 100, timeout_ms: 1000}
          timeline:
            - {at: 0, do: run, deliver: true}
            - {at: 0, do: deliver}
            - {at: 10, do: outage, mode: refuse}
            - {at: 20, do: stop, detail: enough}
            - {at: 5000, do: restore}
          until: 6000
        expect: &stored
          runs: [{reason: cancelled, raised: unrecorded, stored: aborted/external (enough), sealed: true}]
          stops: [true]
          deliveries: [{outcome: {reason: cancelled}}]
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: run, deliver: true}
            - {at: 0, do: deliver}
            - {at: 10, do: outage, mode: hang}
            - {at: 20, do: stop, detail: enough}
            - {at: 5000, do: restore}
          until: 6000
        expect: *stored

  - id: a-stop-by-key-reaches-the-others
    description: It ends the run that is queued here, says that it could not reach the one that works elsewhere, and then does.
    rules: [OUTAGE-2]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: x, key: chat}}
        - {at: 5, do: run, key: chat, if_busy: queue}
        - {at: 10, do: outage, mode: refuse}
        - {at: 20, do: stop, key: chat}
        - {at: 500, do: restore}
        - {at: 800, do: elsewhere, step: {do: finish, run_id: x, terminal: ok/completion}}
        - {at: 900, do: wait, run_id: x}
      until: 2000
    expect:
      runs: [{reason: cancelled, began_at: null}]
      stops: [unreachable]
      waits: [{outcome: {reason: cancelled}}]

  - id: a-late-stop-spares-newer-runs
    description: A run that another process started after the stop was asked for is not the one that the user meant.
    rules: [OUTAGE-2]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: x, key: chat}}
        - {at: 5, do: run, key: chat, if_busy: queue}
        - {at: 10, do: outage, mode: refuse}
        - {at: 20, do: stop, key: chat}
        - {at: 300, do: elsewhere, step: {do: start, run_id: y, key: chat, supersede: false}}
        - {at: 500, do: restore}
        - {at: 800, do: elsewhere, step: {do: finish, run_id: x, terminal: ok/completion}}
        - {at: 800, do: elsewhere, step: {do: finish, run_id: y, terminal: ok/completion}}
        - {at: 900, do: wait, run_id: x}
        - {at: 900, do: wait, run_id: y}
      until: 2000
    expect:
      waits: [{outcome: {reason: cancelled}}, {outcome: {reason: completed}}]

  - id: a-stop-that-failed-is-dropped
    description: A stop that ended nothing here is an error, and does not strike later.
    rules: [OUTAGE-2]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: x, key: chat}}
        - {at: 10, do: outage, mode: refuse}
        - {at: 20, do: stop, key: chat}
        - {at: 20, do: stop, run_id: x}
        - {at: 500, do: restore}
        - {at: 800, do: elsewhere, step: {do: finish, run_id: x, terminal: ok/completion}}
        - {at: 900, do: wait, run_id: x}
      until: 2000
    expect:
      stops: [unreachable, unreachable]
      waits: [{outcome: {reason: completed}}]

  - id: stopped-while-starting
    description: The run is cancelled, not refused, and the ledger says so once it is back.
    rules: [OUTAGE-3]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: outage, mode: hang}
        - {at: 10, do: run}
        - {at: 20, do: stop}
        - {at: 3000, do: restore}
      until: 4000
    expect:
      runs: [{reason: cancelled, raised: null, began_at: null, stored: aborted/external, sealed: true}]
      stops: [true]

  - id: the-answer-to-a-stop-is-lost
    description: The repeat finds the stop stored, says true, and adds nothing to the history.
    rules: [OUTAGE-4]
    examples:
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: elsewhere, step: {do: start, run_id: x, key: chat}}
            - {at: 10, do: outage, mode: lose}
            - {at: 20, do: stop, run_id: x}
            - {at: 300, do: restore}
          until: 2000
        expect: {stops: [true]}
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: elsewhere, step: {do: start, run_id: x, key: chat}}
            - {at: 10, do: outage, mode: lose}
            - {at: 20, do: stop, key: chat}
            - {at: 200, do: elsewhere, step: {do: finish, run_id: x, terminal: ok/completion}}
            - {at: 300, do: restore}
          until: 2000
        expect: {stops: [true]}
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: run, on_interrupt: ignore, grace_ms: null}
            - {at: 10, do: outage, mode: lose}
            - {at: 20, do: stop}
            - {at: 300, do: restore}
          until: 2000
        expect: {stops: [true], runs: [{history: [aborted/external]}]}
