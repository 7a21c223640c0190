area: turns
op: turns
match: partial
cases:
  - id: the-answer-to-a-submit-is-lost-for-long
    description: It had superseded the first message. Though its submit has raised, it answers both when the ledger is back.
    rules: [OUTAGE-5]
    examples:
      - input:
          ledger: &ledger {lease_ms: 9000, tick_ms: 100, timeout_ms: 1000}
          timeline:
            - &first {at: 0, do: elsewhere, step: {do: start, run_id: m1, key: chat, input: one}}
            - {at: 5, do: outage, mode: lose}
            - &second {at: 10, do: submit, run_id: m2, key: chat, input: two, deliver: true}
            - &back {at: 2500, do: restore}
            - &reply {at: 2700, do: return, run_id: m2, text: Both}
            - &send {at: 2800, do: deliver}
          until: 3000
        expect:
          runs: [&raised {raised: unreachable, ended_at: 1010, inputs: [one, two], sealed: true}]
          deliveries: &answered [{run_id: m2, inputs: [one, two], outcome: {output: Both}}]
      - input:
          ledger: *ledger
          timeline: [*first, {at: 5, do: outage, mode: stall}, *second, *back, *reply, *send]
          until: 3000
        expect: {runs: [*raised], deliveries: *answered}

  - id: it-comes-again-meanwhile
    description: A redelivery raises while the ledger is away, and finds the run once it is back.
    rules: [OUTAGE-5, TURN-1]
    input:
      ledger: *ledger
      timeline:
        - *first
        - {at: 5, do: outage, mode: lose}
        - *second
        - {<<: *second, at: 1500}
        - {<<: *second, at: 2400}
        - *back
        - *reply
        - *send
      until: 3000
    expect:
      runs: [*raised, {raised: unreachable, began_at: null}, {submitted: {is_new: false}, output: Both, began_at: null}]
      deliveries: *answered

  - id: a-start-that-was-never-sent
    description: Its submit has raised, so it does not supersede a newer message when the ledger is back.
    rules: [OUTAGE-5]
    input:
      ledger: *ledger
      timeline:
        - {at: 5, do: outage, mode: stall}
        - {at: 5, do: stop, key: another}
        - *second
        - {at: 1500, do: elsewhere, step: {do: start, run_id: m3, key: chat}}
        - *back
        - {at: 2900, do: elsewhere, step: {do: runs}}
      until: 3000
    expect:
      runs: [{raised: unreachable, began_at: null}]
      answers: [{}, [{run_id: m3, terminal: null}]]
      open: []

  - id: a-drain-meanwhile
    description: The drain does not wait for ever, and the run is delivered with both messages.
    rules: [OUTAGE-5, OUTAGE-7]
    input:
      ledger: *ledger
      timeline:
        - *first
        - {at: 5, do: outage, mode: lose}
        - *second
        - {at: 1500, do: drain}
        - *back
        - {at: 2900, do: elsewhere, step: {do: claim}}
      until: 3000
    expect:
      runs: [{raised: unreachable, began_at: null, stored: aborted/external (shutdown)}]
      answers: [{}, [{inputs: [one, two]}]]

  - id: no-stream-ends-before-the-ledger
    description: The owner was cut off and another process recovered its run. Its own readers get that ending too.
    rules: [EVENT-6]
    examples:
      - input:
          ledger: &short {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
          timeline:
            - &run {at: 0, do: submit, run_id: a}
            - &read {at: 0, do: attach, run_id: a}
            - &cut {at: 10, do: outage, mode: refuse}
            - &done {at: 20, do: return, text: Done}
            - &recover {at: 3500, do: elsewhere, step: {do: recover}}
            - &restore {at: 4000, do: restore}
          until: 5000
        expect:
          runs: [{raised: unrecorded, reason: completed}]
          attachments: &lost [{events: [{type: end, outcome: {reason: failed, error: owner lost, output: null}}]}]
      - input: {ledger: *short, timeline: [*run, *read, *cut, {at: 20, do: stop, run_id: a}, *recover, *restore], until: 5000}
        expect: {attachments: *lost}
      - input: {ledger: *short, timeline: [*run, *read, *cut, *done], until: 2000}
        expect: {attachments: [{events: [], raised: null}]}
      - input: {ledger: *short, timeline: [*run, *read, *cut, *done, {at: 1500, do: restore}], until: 2000}
        expect: {attachments: [{events: [{outcome: {reason: completed, output: Done}}]}]}

  - id: a-reader-when-a-drain-gives-up
    description: Its events end with an error, so that a server that waits for its responses can close.
    rules: [OUTAGE-7]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: attach, run_id: a}
        - {at: 20, do: outage, mode: refuse}
        - {at: 30, do: drain}
      until: 5000
    expect:
      attachments: [{events: [], raised: unrecorded}]

  - id: a-stop-that-meets-only-a-redelivery
    description: The run is another process's, and ends before the stop reaches it. So the stop must not say true.
    rules: [OUTAGE-2]
    input:
      ledger: *ledger
      timeline:
        - *first
        - {at: 6, do: outage, mode: stall}
        - {at: 10, do: submit, run_id: m1, key: chat, input: one}
        - {at: 20, do: stop, run_id: m1}
        - {at: 2000, do: elsewhere, step: {do: finish, run_id: m1, terminal: ok/completion}}
        - *back
      until: 3000
    expect:
      stops: [unreachable]
      runs: [{stored: ok/completion}]
