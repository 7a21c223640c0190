area: stored_events
op: events
match: partial
cases:
  - id: another-process-s-run
    description: Readers get what there is at once, each new event within a tick, and then the end.
    rules: [LOG-8]
    input:
      ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: elsewhere, step: &start {do: start, run_id: x, key: chat, lease_ms: 1000, keep_events_ms: 5000}}
        - {at: 0, do: elsewhere, step: &hel {do: append_events, run_id: x, events: [{number: 1, type: text, message: 1, text: Hel}]}}
        - {at: 10, do: attach, run_id: x}
        - {at: 10, do: attach, run_id: x, after: 1}
        - {at: 10, do: attach, run_id: x, after: 1, pieces: true}
        - {at: 10, do: attach, run_id: x, take: 1}
        - at: 50
          do: elsewhere
          step:
            do: append_events
            run_id: x
            events: [{number: 2, type: data, name: n, value: 1}, {number: 3, type: text, message: 1, text: lo}]
        - {at: 150, do: elsewhere, step: {do: finish, run_id: x, terminal: ok/completion, output: Hello}}
      until: 1000
    expect:
      attachments:
        - events:
            - {at: 10, number: 1, text: Hel}
            - &data {at: 110, number: 2, value: 1}
            - &lo {at: 110, number: 3, text: lo}
            - &end {at: 210, number: 4, outcome: {reason: completed, output: Hello, run_id: x}}
        - events: [*data, *lo, *end]
        - events: [{at: 110, text: lo}]
        - events: [{number: 1}]

  - id: a-dead-owner
    description: The reader seals the run. A client that has seen more than was stored still gets the end.
    rules: [LOG-10, LOG-3]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: *start}
        - {at: 0, do: elsewhere, step: *hel}
        - {at: 10, do: attach, run_id: x, after: 7}
      until: 2000
    expect:
      attachments: [{events: [{number: 2, outcome: {error: owner lost, output: Hel}}]}]

  - id: a-reader-outlasts-an-outage
    description: It misses nothing, and gets nothing twice.
    rules: [LOG-10]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: *start}
        - {at: 10, do: attach, run_id: x}
        - {at: 20, do: outage, mode: refuse}
        - {at: 30, do: elsewhere, step: *hel}
        - {at: 40, do: elsewhere, step: {do: finish, run_id: x, terminal: aborted/external}}
        - {at: 50, do: attach, run_id: x}
        - {at: 2550, do: restore}
      until: 3000
    expect:
      attachments: [{events: [{text: Hel}, {outcome: {reason: cancelled}}]}, {raised: unreachable}]

  - id: a-run-that-goes-away
    description: A reader does not wait for ever for a run that was pruned, or that cannot be read.
    rules: [LOG-11]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: *start}
        - {at: 0, do: elsewhere, step: {do: start, run_id: y}}
        - {at: 10, do: attach, run_id: x}
        - {at: 10, do: attach, run_id: y}
        - {at: 20, do: elsewhere, step: {do: finish, run_id: x, terminal: ok/completion}}
        - {at: 30, do: elsewhere, step: {do: prune, before: "2027-01-01T00:00:00Z"}}
        - {at: 30, do: damage, run_id: y}
      until: 1000
    expect:
      attachments: [{raised: run_deleted}, {raised: corrupt}]

  - id: a-signal-for-a-run-that-has-gone
    description: A row that a late stop has left under a pruned run's id is not that run.
    rules: [LOG-11]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: *start}
        - {at: 10, do: attach, run_id: x}
        - {at: 20, do: elsewhere, step: {do: finish, run_id: x, terminal: ok/completion}}
        - {at: 30, do: elsewhere, step: {do: prune, before: "2027-01-01T00:00:00Z"}}
        - {at: 30, do: elsewhere, step: {do: observe, run_id: x, terminal: aborted/external}}
      until: 1000
    expect:
      attachments: [{raised: run_deleted}]

  - id: by-key
    description: It finds the reply under way, else the newest run that is open or has just ended, else nothing.
    rules: [LOG-9]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: old, key: chat}}
        - {at: 0, do: elsewhere, step: {do: start, run_id: x, key: chat}}
        - {at: 5, do: run, key: chat, if_busy: queue}
        - {at: 10, do: attach, key: chat}
        - {at: 20, do: stop}
        - {at: 20, do: elsewhere, step: {do: observe, run_id: x, terminal: aborted/external}}
        - {at: 30, do: attach, key: chat}
        - {at: 40, do: elsewhere, step: {do: finish, run_id: x, terminal: aborted/external}}
        - {at: 50, do: elsewhere, step: {do: finish, run_id: old, terminal: aborted/external}}
        - {at: 60, do: attach, key: chat}
        - {at: 60, do: attach, key: chat, ended_within_ms: 25}
        - {at: 60, do: attach, key: chat, ended_within_ms: 100}
        - {at: 500, do: attach, key: chat, ended_within_ms: 100}
      until: 1000
    expect:
      attachments: [{run_id: x}, {run_id: x}, {run_id: null}, {run_id: x}, {run_id: a}, {run_id: null}]

  - id: runs-that-have-not-started
    description: A stop that waits for its run is no run to read. One of this supervisor's is, before the ledger has it.
    rules: [LOG-9]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: stop, run_id: early}
        - {at: 10, do: attach, run_id: early}
        - {at: 20, do: outage, mode: stall}
        - {at: 30, do: run, key: chat}
        - {at: 40, do: attach, key: chat}
      until: 100
    expect:
      attachments: [{run_id: null, raised: null}, {run_id: a}]
