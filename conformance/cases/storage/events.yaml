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
