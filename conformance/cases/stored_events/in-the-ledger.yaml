area: stored_events
op: ledger
match: partial
cases:
  - id: a-log-has-no-gaps
    description: A repeat adds nothing twice. A gap, a sealed run and a run that keeps no events take none.
    rules: [LOG-1, LOG-2]
    steps:
      - {do: start, run_id: a, keep_events_ms: 1000}
      - {do: start, run_id: b}
      - {do: append_events, run_id: a, events: [&one {number: 1, type: text, message: 1, text: Hel}], expect: true}
      - {do: append_events, run_id: a, events: [&three {number: 3, type: data, name: n, value: [1]}], expect: false}
      - {do: append_events, run_id: a, events: [*one, &two {number: 2, type: text, message: 1, text: lo}], expect: true}
      - {do: append_events, run_id: a, events: [*one, *three], refuse: {code: inconsistent_events, field: events}}
      - {do: append_events, run_id: b, events: [*one], expect: false}
      - {do: append_events, run_id: nobody, events: [*one], expect: false}
      - {do: events, run_id: a, expect: [*one, *two]}
      - {do: finish, run_id: a, terminal: ok/completion, output: Hello!}
      - {do: append_events, run_id: a, events: [*three], expect: false}
      - {do: events, run_id: a, after: 1, expect: [*two, &end {number: 3, type: end, outcome: {output: Hello!}}]}
      - {do: events, run_id: a, after: 50, expect: [*end]}
      - {do: events, run_id: nobody, expect: []}

  - id: parts-are-stored
    description: A part is kept as it is, in a message or in none, and an import checks that it is an object.
    rules: [LOG-1, LOG-5, EVENT-1]
    steps:
      - {do: start, run_id: a, keep_events_ms: 1000}
      - do: append_events
        run_id: a
        events: &parts
          - {number: 1, type: part, message: 1, value: {type: file, url: "data:,", mediaType: image/png}}
          - {number: 2, type: part, value: {type: later, more: [1]}}
        expect: true
      - {do: events, run_id: a, expect: *parts}
      - do: import
        rows:
          - &row
            run_id: b
            sealed: false
            created_at: &at "2026-01-01T00:00:00.000Z"
            started_at: *at
            updated_at: *at
            lease_ms: 30000
            lease_expires_at: "2026-01-01T00:00:30.000Z"
            keep_events_ms: 1000
            events: *parts
            history: []
        expect: {added: 1}
      - {do: events, run_id: b, expect: *parts}
      - {do: import, rows: [{<<: *row, run_id: c, events: [{number: 1, type: part, value: 7}]}], refuse: {code: not_an_object}}

  - id: a-dead-owners-text
    description: It is the output wherever an outcome is given, and stays so when the events have expired.
    rules: [LOG-3, LOG-4]
    steps:
      - {do: start, run_id: a, lease_ms: 100, keep_events_ms: 1000, deliver: true}
      - do: append_events
        run_id: a
        events:
          - {number: 1, type: text, message: 1, text: You owe 1}
          - {number: 2, type: retract, message: 1}
          - {number: 3, type: text, message: 2, text: You owe}
      - {do: append_events, run_id: a, events: [{number: 4, type: text, message: 2, text: " 2"}]}
      - {at: 100, do: claim, expect: [{outcome: &lost {error: owner lost, output: You owe 2}}]}
      - {at: 1099, do: expire_events, expect: 0}
      - {do: events, run_id: a, after: 3, expect: [{number: 4}, &end {number: 5, outcome: *lost}]}
      - {at: 1100, do: events, run_id: a, expect: [*end]}
      - {do: expire_events, expect: 1}
      - {do: expire_events, expect: 0}
      - {do: events, run_id: a, expect: [*end]}
      - {do: outcome, run_id: a, expect: *lost}

  - id: an-open-run-keeps-its-events
    description: Their time counts from the seal.
    rules: [LOG-4]
    steps:
      - {do: start, run_id: a, keep_events_ms: 10}
      - {do: append_events, run_id: a, events: [*one]}
      - {at: 5000, do: expire_events, expect: 0}
      - {do: events, run_id: a, expect: [*one]}
      - {do: start, run_id: b, keep_events_ms: 0, refuse: {code: invalid_duration, field: keep_events}}

  - id: export-and-import
    description: A row carries its events, also those of a type that is not known, which readers skip.
    rules: [LOG-5, LOG-2]
    steps:
      - do: import
        rows:
          - &open
            run_id: a
            sealed: false
            created_at: &t0 "2026-01-01T00:00:00.000Z"
            started_at: *t0
            updated_at: *t0
            lease_ms: 30000
            lease_expires_at: "2026-01-01T00:00:30.000Z"
            keep_events_ms: 1000
            events: [*one]
            history: []
      - do: import
        rows:
          - &sealed
            <<: *open
            terminal: ok/completion
            status: success
            sealed: true
            sealed_at: *t0
            lease_expires_at: null
            output: '{"a":1}'
            output_json: true
            event_count: 3
            events: [*one, {number: 2, type: audio, clip: é}, *three]
            history: [{kind: ok, source: completion, at: *t0, late: false}]
        expect: {updated: 1}
      - {do: import, rows: [*open, *sealed], expect: {updated: 0}}
      - {do: events, run_id: a, expect: [*one, *three, {number: 4, outcome: {output: '{"a":1}', output_json: true}}]}
      - do: export
        expect:
          - '{"run_id":"a","key":null,"terminal":{"kind":"ok","source":"completion","detail":null},"status":"success","sealed":true,"created_at":"2026-01-01T00:00:00.000Z","started_at":"2026-01-01T00:00:00.000Z","updated_at":"2026-01-01T00:00:00.000Z","sealed_at":"2026-01-01T00:00:00.000Z","lease_ms":30000,"lease_expires_at":null,"output":"{\"a\":1}","output_json":true,"keep_events_ms":1000,"event_count":3,"events":[{"number":1,"type":"text","message":1,"text":"Hel"},{"number":2,"type":"audio","clip":"é"},{"number":3,"type":"data","name":"n","value":[1]}],"history":[{"kind":"ok","source":"completion","detail":null,"at":"2026-01-01T00:00:00.000Z","late":false}]}'
      - {do: import, rows: [{<<: *sealed, events: [*one, *two, *three]}], refuse: {code: import_conflict}}
      - {do: import, rows: [{<<: *sealed, keep_events_ms: null, events: null}], expect: {unchanged: 1}}
      - {at: 1000, do: expire_events, expect: 1}
      - {do: import, rows: [*sealed], expect: {unchanged: 1}}

  - id: rows-that-disagree
    description: A row's events, their count and its result must fit each other.
    rules: [LOG-5]
    steps:
      - {do: import, rows: [{<<: *open, events: [*two]}], refuse: {code: inconsistent_row, field: events}}
      - {do: import, rows: [{<<: *open, keep_events_ms: null}], refuse: {code: inconsistent_row, field: events}}
      - do: import
        rows: [{<<: *open, events: [{number: 1, type: end, outcome: {reason: failed}}]}]
        refuse: {code: inconsistent_row, field: events}
      - {do: import, rows: [{<<: *open, events: [{number: 1, type: text, message: 1}]}], refuse: {code: not_text}}
      - {do: import, rows: [{<<: *open, event_count: 1}], refuse: {code: inconsistent_row, field: event_count}}
      - {do: import, rows: [{<<: *sealed, event_count: 2}], refuse: {code: inconsistent_row, field: event_count}}
      - {do: import, rows: [{<<: *sealed, output: "{"}], refuse: {code: not_json, field: output}}
