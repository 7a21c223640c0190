area: stored_events
op: events
match: partial
cases:
  - id: unread-events-are-stored-within-a-second
    description: Nobody reads the run, and yet another process would find what it has said.
    rules: [LOG-6]
    input:
      ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      keep_events_ms: 5000
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: emit, text: Hel}
        - {at: 20, do: emit, text: lo}
        - {at: 1020, do: elsewhere, step: &look {do: events, run_id: a}}
      until: 2000
    expect:
      answers: [[{number: 1, text: Hel}, {number: 2, text: lo}]]

  - id: all-are-stored-by-the-seal
    description: The last events, a JSON result and the number of the end are the same in the ledger as in the owner.
    rules: [LOG-6, EVENT-8]
    input:
      ledger: *ledger
      keep_events_ms: 5000
      timeline:
        - {at: 0, do: deliver}
        - {at: 0, do: run, deliver: true}
        - {at: 0, do: attach, run_id: a}
        - {at: 10, do: emit, text: "Hel\0"}
        - {at: 20, do: tool_call, message: m, id: c1, name: search, value: {q: 😀}}
        - {at: 20, do: retract, message: m}
        - {at: 30, do: return, value: {total: 25}}
        - {at: 30, do: elsewhere, step: *look}
        - {at: 40, do: attach, run_id: a}
        - {at: 40, do: wait}
      until: 2000
    expect:
      answers:
        - &all
          - {number: 1, type: text, message: 1, text: "Hel\0"}
          - {number: 2, type: tool_call, message: 2, id: c1, name: search, input: {q: 😀}}
          - {number: 3, type: retract, message: 2}
          - {number: 4, type: end, outcome: &total {reason: completed, output: '{"total":25}', output_json: true}}
      attachments: [{events: *all}, {events: *all}]
      waits: [{outcome: *total}]
      deliveries: [{outcome: *total}]

  - id: a-json-result-that-does-not-stand
    description: The ledger had a stop, so the output is the emitted text, and is not read as JSON.
    rules: [EVENT-8]
    input:
      ledger: *ledger
      keep_output: true
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: emit, text: Hel}
        - {at: 20, do: elsewhere, step: {do: observe, run_id: a, terminal: aborted/external}}
        - {at: 30, do: return, value: [7]}
        - {at: 40, do: wait}
      until: 2000
    expect:
      waits:
        - outcome: {reason: cancelled, output: Hel}

  - id: an-outage-loses-none
    description: The work goes on emitting, and its events are stored once each, though the answer to one write is lost.
    rules: [LOG-6]
    input:
      ledger: *ledger
      keep_events_ms: 5000
      timeline:
        - {at: 0, do: run}
        - {at: 5, do: outage, mode: lose}
        - {at: 10, do: emit, text: a}
        - {at: 20, do: emit, text: b}
        - {at: 900, do: emit, text: c}
        - {at: 950, do: return}
        - {at: 2500, do: restore}
        - {at: 2800, do: elsewhere, step: *look}
      until: 3000
    expect:
      runs: [{raised: unrecorded, output: abc}]
      answers: [[{text: a}, {text: b}, {text: c}, {number: 4, outcome: {output: abc}}]]

  - id: nothing-after-the-seal
    description: Another process has sealed the run, so what its owner says afterwards is not stored.
    rules: [LOG-1, LOG-6]
    input:
      ledger: *ledger
      keep_events_ms: 5000
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: emit, text: Hel}
        - {at: 1010, do: elsewhere, step: {do: finish, run_id: a, terminal: timeout/idle (owner lost)}}
        - {at: 1020, do: emit, text: lo}
        - {at: 2500, do: elsewhere, step: *look}
      until: 3000
    expect:
      answers: [{sealed: true}, [{text: Hel}, {number: 2, outcome: {error: owner lost, output: Hel}}]]

  - id: events-that-are-not-kept
    description: A later reader goes straight to the end, which has the number that the owner's readers saw. Its stream has the output as one piece, which cannot be skipped.
    rules: [LOG-2, LOG-12]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: emit, text: Hel}
        - {at: 20, do: return}
        - {at: 30, do: attach, run_id: a}
        - {at: 30, do: attach, run_id: a, pieces: true}
        - {at: 30, do: attach, run_id: a, pieces: true, after: 1}
      until: 100
    expect:
      attachments: [{events: [{at: 30, number: 2, type: end, outcome: {reason: completed, output: Hel}}]}, {events: [{text: Hel}]}, {raised: not_a_count}]

  - id: expiry-needs-no-cron-job
    description: The supervisor deletes them itself, so that none are left for anyone else to delete.
    rules: [LOG-7]
    input:
      ledger: *ledger
      keep_events_ms: 5000
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: emit, text: Hel}
        - {at: 20, do: return}
        - {at: 65020, do: elsewhere, step: {do: expire_events}}
        - {at: 65020, do: elsewhere, step: *look}
      until: 65020
    expect:
      answers: [0, [{number: 2, outcome: {output: Hel}}]]

  - id: a-result-too-large-to-store
    description: Cut to text, it would pass for the answer in another process.
    rules: [EVENT-8]
    input:
      ledger: *ledger
      timeline: [{at: 0, do: run}, {at: 10, do: return, value: [{$repeat: [x, 999997]}]}]
      until: 100
    expect:
      runs: [{reason: failed, code: too_large, kept: {code: too_large, output: null}}]

  - id: a-log-of-many-small-writes
    description: Its owner may rewrite it with the seal, and a late reader still gets what a live one got.
    rules: [LOG-6, LOG-13]
    input:
      ledger: *ledger
      keep_events_ms: 5000
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: attach, run_id: a}
        - {at: 10, do: emit, text: a}
        - {at: 20, do: emit, text: b}
        - {at: 30, do: emit, text: c}
        - {at: 40, do: emit, text: d}
        - {at: 50, do: emit, text: e}
        - {at: 60, do: emit, text: f}
        - {at: 70, do: emit, text: g}
        - {at: 80, do: emit, text: h}
        - {at: 90, do: emit, text: i}
        - {at: 100, do: emit, text: j}
        - {at: 110, do: return}
        - {at: 120, do: elsewhere, step: *look}
      until: 2000
    expect:
      answers:
        - &ten
          - {number: 1, message: 1, text: a}
          - {number: 2, message: 1, text: b}
          - {number: 3, message: 1, text: c}
          - {number: 4, message: 1, text: d}
          - {number: 5, message: 1, text: e}
          - {number: 6, message: 1, text: f}
          - {number: 7, message: 1, text: g}
          - {number: 8, message: 1, text: h}
          - {number: 9, message: 1, text: i}
          - {number: 10, message: 1, text: j}
          - {number: 11, type: end}
      attachments: [{events: *ten}]
