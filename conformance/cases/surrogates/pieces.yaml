area: surrogates
needs: [events, stored_events, deliveries]
op: events
match: partial
cases:
  - id: a-character-in-two-pieces
    description: Every reader, the outcome and the ledger get the whole character.
    rules: [SURROGATE-2]
    input:
      ledger: {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      keep_events_ms: 5000
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: attach, run_id: a}
        - {at: 10, do: emit, text: "a\ud83d"}
        - {at: 20, do: emit, text: "\ude00b"}
        - {at: 30, do: return}
        - {at: 40, do: elsewhere, step: {do: events, run_id: a}}
      until: 100
    expect:
      runs: [{output: a😀b, kept: {output: a😀b}}]
      attachments: [{events: &events [{text: a}, {text: 😀b}, {outcome: {output: a😀b}}]}]
      answers: [*events]

  - id: halves-keep-to-their-message
    description: Other pieces may come between the halves, and a piece that is only a half adds no event.
    rules: [SURROGATE-2]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: attach, run_id: a}
        - {at: 10, do: emit, message: x, text: "\ud83d"}
        - {at: 10, do: reason, message: x, text: "r\ud83e"}
        - {at: 10, do: emit, message: y, text: b}
        - {at: 20, do: reason, message: x, text: "\udd14"}
        - {at: 20, do: emit, message: x, text: "\ude00"}
        - {at: 30, do: return}
      until: 100
    expect:
      attachments:
        - events: [{text: r}, {text: b}, {text: 🤔}, {text: 😀}, {outcome: {output: "😀\n\nb"}}]

  - id: stopped-within-a-character
    description: The partial output can still be encoded. A retracted message gains nothing.
    rules: [SURROGATE-2]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: attach, run_id: a}
        - {at: 10, do: emit, text: "a\ud83d"}
        - {at: 10, do: emit, message: x, text: "b\ud83d"}
        - {at: 10, do: retract, message: x}
        - {at: 20, do: stop, run_id: a}
      until: 100
    expect:
      attachments:
        - events: [{text: a}, {text: b}, {type: retract}, {text: "\ufffd"}, {outcome: {output: "a\ufffd"}}]
