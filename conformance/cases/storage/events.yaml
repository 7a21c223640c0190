# Each party reads the events that the other wrote, in tables that either of them made.
area: storage
op: ledger
needs: [stored_events]
match: partial
cases:
  - id: the-reference-reads-the-ports-events
    description: It finds them in their table, makes a dead owner's output from them, and lets them expire.
    rules: [STORE-1, STORE-14]
    turns:
      - port: &write
          - {do: start, run_id: a, lease_ms: 100, keep_events_ms: 1000}
          - do: append_events
            run_id: a
            events: &events
              - {number: 1, type: text, message: 1, text: "<\"\\\t\u2028é😀"}
              - {number: 2, type: tool_call, message: 1, id: c1, name: search, input: {q: ["\0", 1.5, null]}}
      - &rows
        sql: [SELECT max(last_number) AS last FROM run_terminal_events]
        expect: [{last: 2}]
      - reference: &read
          - {do: events, run_id: a, expect: *events}
          - {at: 100, do: recover}
          - {at: 1100, do: expire_events, expect: 1}
      - &none-left
        sql: [SELECT run_id FROM run_terminal_events]
        expect: []
      - port: &ended
          - {at: 1100, do: events, run_id: a, expect: [{number: 3, outcome: {output: "<\"\\\t\u2028é😀"}}]}

  - id: the-port-reads-the-references-events
    description: The same, the other way round.
    rules: [STORE-1, STORE-14]
    turns: [{reference: *write}, *rows, {port: *read}, *none-left, {reference: *ended}]

  - id: rows-as-others-write-them
    description: Rows may overlap, and hold types that the reader does not know.
    rules: [STORE-14]
    turns:
      - reference: [{do: start, run_id: a, keep_events_ms: 1000}]
      - sql:
          - >-
            INSERT INTO run_terminal_events VALUES
            ('a', 1, '[{"type": "text", "message": 1, "text": "a"}]'),
            ('a', 3, '[{"type": "text", "message": 1, "text": "a"}, {"type": "audio"}, {"type": "child", "id": "b"}]')
      - port: [{do: events, run_id: a, expect: [{number: 1, text: a}, {number: 3, id: b}]}]

  - id: a-seal-under-way
    description: An append waits for a seal that is being written, and then adds nothing.
    rules: [STORE-14]
    turns:
      - reference: [{do: start, run_id: a, keep_events_ms: 1000}]
      - behind:
          - >-
            UPDATE run_terminal_runs SET kind = 'ok', source = 'completion', observed = 1, sealed_at = 1767225600000
          - INSERT INTO run_terminal_history VALUES ('a', 1, 'ok', 'completion', NULL, 1767225600000)
        port: [{do: append_events, run_id: a, events: [{number: 1, type: text, message: 1, text: a}], expect: false}]
      - reference: [{do: events, run_id: a, expect: [{number: 1, type: end}]}]

  - id: pieces-as-bare-text
    description: A string continues the event before it, also where the reader begins in the middle of its row.
    rules: [STORE-14]
    turns:
      - reference: [{do: start, run_id: a, lease_ms: 100, keep_events_ms: 1000}]
      - sql:
          - >-
            INSERT INTO run_terminal_events VALUES
            ('a', 1, '[{"type": "reasoning", "message": 1, "text": "a"}]'),
            ('a', 5, '[{"type": "reasoning", "message": 1, "text": "a"}, "b", {"type": "text", "message": 2, "text": "c"}, "d", "e"]')
      - port:
          - do: events
            run_id: a
            expect:
              - {number: 1, type: reasoning, message: 1, text: a}
              - {number: 2, type: reasoning, message: 1, text: b}
              - {number: 3, type: text, message: 2, text: c}
              - {number: 4, type: text, message: 2, text: d}
              - &fifth {number: 5, type: text, message: 2, text: e}
          - {do: events, run_id: a, after: 4, expect: [*fifth]}
          - {at: 100, do: recover}
          - {at: 100, do: events, run_id: a, after: 5, expect: [{number: 6, outcome: {output: cde}}]}

  - id: the-reference-reads-the-ports-pieces
    description: Pieces that look like JSON's own marks stay as they are, in whichever form they are written.
    rules: [STORE-14]
    turns:
      - port: &write-pieces
          - {do: start, run_id: a, keep_events_ms: 1000}
          - do: append_events
            run_id: a
            events: &pieces
              - {number: 1, type: text, message: 1, text: a}
              - {number: 2, type: text, message: 1, text: ","}
              - {number: 3, type: text, message: 1, text: '","text":"\'}
              - {number: 4, type: text, message: 11, text: "}"}
              - {number: 5, type: reasoning, message: 11, text: "😀"}
              - {number: 6, type: retract, message: 11}
              - {number: 7, type: reasoning, message: 11, text: b}
      - reference: &read-pieces [{do: events, run_id: a, expect: *pieces}]

  - id: the-port-reads-the-references-pieces
    description: The same, the other way round.
    rules: [STORE-14]
    turns: [{reference: *write-pieces}, {port: *read-pieces}]
