area: stored_events
op: ledger
match: partial
cases:
  - id: eleven-stored-rows
    description: Events and messages keep the order of their numbers in a read, in a dead owner's output, and after the log has expired.
    rules: [LOG-1, LOG-2, LOG-3, LOG-4]
    steps:
      - {do: start, run_id: a, lease_ms: 100, keep_events_ms: 1000}
      - {do: append_events, run_id: a, events: [{number: 1, type: text, message: 1, text: "1"}], expect: true}
      - {do: append_events, run_id: a, events: [{number: 2, type: text, message: 2, text: "2"}], expect: true}
      - {do: append_events, run_id: a, events: [{number: 3, type: text, message: 3, text: "3"}], expect: true}
      - {do: append_events, run_id: a, events: [{number: 4, type: text, message: 4, text: "4"}], expect: true}
      - {do: append_events, run_id: a, events: [{number: 5, type: text, message: 5, text: "5"}], expect: true}
      - {do: append_events, run_id: a, events: [{number: 6, type: text, message: 6, text: "6"}], expect: true}
      - {do: append_events, run_id: a, events: [{number: 7, type: text, message: 7, text: "7"}], expect: true}
      - {do: append_events, run_id: a, events: [{number: 8, type: text, message: 8, text: "8"}], expect: true}
      - {do: append_events, run_id: a, events: [{number: 9, type: text, message: 9, text: "9"}], expect: true}
      - {do: append_events, run_id: a, events: [{number: 10, type: text, message: 10, text: "10"}], expect: true}
      - {do: append_events, run_id: a, events: [{number: 11, type: text, message: 11, text: "11"}], expect: true}
      - {do: events, run_id: a, after: 8, expect: [{number: 9, text: "9"}, {number: 10, text: "10"}, {number: 11, text: "11"}]}
      - {at: 100, do: recover}
      - {do: outcome, run_id: a, expect: &outcome {output: "1\n\n2\n\n3\n\n4\n\n5\n\n6\n\n7\n\n8\n\n9\n\n10\n\n11"}}
      - {at: 1100, do: expire_events, expect: 1}
      - {do: events, run_id: a, expect: [{number: 12, outcome: *outcome}]}

  - id: empty-values-are-stored
    description: Zero, false and what is empty come back from the ledger as they were, in events and as the result.
    rules: [LOG-6, EVENT-8]
    op: events
    examples:
      - input:
          ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
          keep_events_ms: 1000
          timeline:
            - {at: 0, do: run}
            - {at: 10, do: emit, text: Hm}
            - {at: 10, do: tool_result, id: c, value: 0}
            - {at: 20, do: return, value: 0}
            - {at: 30, do: attach, after: 1}
          until: 50
        expect: {attachments: [{events: [{output: 0}, {outcome: {output: "0", output_json: true}}]}]}
      - input:
          ledger: *ledger
          keep_events_ms: 1000
          timeline:
            - {at: 0, do: run}
            - {at: 10, do: emit, text: Hm}
            - {at: 10, do: tool_result, id: c, value: false}
            - {at: 20, do: return, value: false}
            - {at: 30, do: attach, after: 1}
          until: 50
        expect: {attachments: [{events: [{output: false}, {outcome: {output: "false", output_json: true}}]}]}
      - input:
          ledger: *ledger
          keep_events_ms: 1000
          timeline:
            - {at: 0, do: run}
            - {at: 10, do: emit, text: Hm}
            - {at: 10, do: tool_result, id: c, value: ""}
            - {at: 20, do: return, value: ""}
            - {at: 30, do: attach, after: 1}
          until: 50
        expect: {attachments: [{events: [{output: ""}, {outcome: {output: ""}}]}]}

  - id: a-message-of-empty-text
    description: It adds no blank line to a dead owner's output.
    rules: [LOG-3, EVENT-3]
    steps:
      - {do: start, run_id: a, lease_ms: 100, keep_events_ms: 1000}
      - {do: append_events, run_id: a, events: [{number: 1, type: text, message: 1, text: ""}, {number: 2, type: text, message: 2, text: "0"}]}
      - {at: 100, do: recover}
      - {do: outcome, run_id: a, expect: {output: "0"}}

  - id: hundreds-of-events-at-once
    description: They all come back, in order, however the ledger divides them into rows.
    rules: [LOG-1, LOG-2]
    sizes: [11, 450]
    steps:
      - {do: start, run_id: a, keep_events_ms: 1000}
      - {do: append_events, run_id: a, expect: true, events: {$each: {number: $i, type: data, name: n, value: $i}}}
      - {do: events, run_id: a, expect: {$each: {number: $i, value: $i}}}

  - id: a-large-rest-goes-with-the-finish
    description: More than a million code points are still to be stored when the run ends, and none is lost.
    rules: [LOG-6]
    op: events
    input:
      ledger: *ledger
      keep_events_ms: 1000
      timeline:
        - {at: 0, do: run}
        - {at: 5, do: emit, text: Hm}
        - &large {at: 10, do: reason, message: m, text: {$repeat: [x, 550000]}}
        - *large
        - {at: 10, do: publish, name: last}
        - {at: 20, do: return}
        - {at: 30, do: attach, after: 3}
      until: 50
    expect: {attachments: [{events: [{number: 4, name: last}, {number: 5, type: end}]}]}

  - id: another-process-s-pieces
    description: Only texts are pieces, and only they are skipped. When the log expires under the reader, a retracted message is no part of the text so far.
    rules: [LOG-8, LOG-12]
    op: events
    examples:
      - input:
          ledger: *ledger
          timeline:
            - &start {at: 0, do: elsewhere, step: {do: start, run_id: a, keep_events_ms: 1}}
            - &append
              at: 0
              do: elsewhere
              step:
                do: append_events
                run_id: a
                events: [{number: 1, type: reasoning, message: 1, text: Hm}, {number: 2, type: text, message: 1, text: Oh},
                         {number: 3, type: retract, message: 1}, {number: 4, type: text, message: 2, text: Hel}]
            - &read {at: 10, do: attach, pieces: true, after: 1}
            - &more {at: 20, do: elsewhere, step: {do: append_events, run_id: a, events: [{number: 5, type: text, message: 2, text: lo}]}}
            - {at: 20, do: elsewhere, step: {do: finish, run_id: a, terminal: ok/completion, output: Hello}}
          until: 500
        expect: {attachments: [{events: [{text: Hel}, {text: lo}]}]}
      - input:
          ledger: *ledger
          timeline: [*start, *append, *read, *more, {at: 20, do: elsewhere, step: {do: finish, run_id: a, terminal: ok/completion, output: Goodbye}}]
          until: 500
        expect: {attachments: [{events: [{text: Hel}]}]}

  - id: a-result-of-zero-that-is-not-kept
    description: The ledger says that there was one.
    rules: [MEMORY-8, EVENT-8]
    op: events
    input: {ledger: *ledger, keep_output: false, timeline: [{at: 0, do: run}, {at: 10, do: return, value: 0}], until: 50}
    expect: {runs: [{kept: {output_missing: true}}]}
