area: events
op: events
match: partial
cases:
  - id: eleven-messages
    description: They are joined in the order of their numbers, which is not that of their first texts, and a cursor of 9 is below 10.
    rules: [EVENT-3, EVENT-6]
    input:
      timeline:
        - &run {at: 0, do: run}
        - {at: 10, do: reason, message: m1, text: Hm}
        - {at: 10, do: emit, message: m2, text: "2"}
        - {at: 10, do: emit, message: m3, text: "3"}
        - {at: 10, do: emit, message: m4, text: "4"}
        - {at: 10, do: emit, message: m5, text: "5"}
        - {at: 10, do: emit, message: m6, text: "6"}
        - {at: 10, do: emit, message: m7, text: "7"}
        - {at: 10, do: emit, message: m8, text: "8"}
        - {at: 10, do: emit, message: m9, text: "9"}
        - {at: 10, do: emit, message: m10, text: "10"}
        - {at: 10, do: emit, message: m11, text: "11"}
        - {at: 10, do: emit, message: m1, text: "1"}
        - {at: 20, do: attach, after: 9}
        - {at: 20, do: attach, after: 9, pieces: true}
        - {at: 30, do: return}
      until: 50
    expect:
      runs: [{output: "1\n\n2\n\n3\n\n4\n\n5\n\n6\n\n7\n\n8\n\n9\n\n10\n\n11"}]
      attachments:
        - events: [{number: 10, message: 10}, {number: 11, message: 11}, {number: 12, message: 1}, {number: 13, type: end}]
        - events: [{text: "11"}, {text: "1"}]

  - id: empty-values-are-values
    description: Zero, false and what is empty stay as they are. An empty error is an error, and is refused beside an output of zero.
    rules: [EVENT-1, EVENT-2, EVENT-4]
    input:
      timeline:
        - *run
        - &attach {at: 0, do: attach}
        - {at: 10, do: tool_call, message: m, id: c, name: pay, value: 0}
        - {at: 10, do: tool_call, message: m, id: c, name: pay, value: false}
        - {at: 10, do: tool_call, message: m, id: c, name: pay, value: ""}
        - {at: 10, do: tool_result, id: c, value: 0}
        - {at: 10, do: tool_result, id: c, value: false}
        - {at: 10, do: tool_result, id: c, value: ""}
        - {at: 10, do: publish, name: n, value: 0}
        - {at: 10, do: publish, name: n, value: false}
        - {at: 10, do: publish, name: n, value: ""}
        - {at: 10, do: publish, name: n, value: &deep {z: [[], {}], "10": {"": [0, [false, [""]]]}, "9": null, __proto__: 1}}
        - {at: 10, do: tool_result, id: c, error: ""}
        - {at: 10, do: tool_result, id: c, value: 0, error: ""}
      until: 50
    expect:
      runs: [{refused: [output_and_error error]}]
      attachments:
        - events: [{input: 0}, {input: false}, {input: ""}, {output: 0}, {output: false}, {output: ""}, {value: 0}, {value: false}, {value: ""},
                   {value: *deep}, {error: ""}]

  - id: an-empty-result
    description: It is the output, in place of what was emitted.
    rules: [EVENT-8, SUPERVISOR-1]
    examples:
      - input: {timeline: [*run, *attach, &said {at: 5, do: emit, text: Hm}, {at: 10, do: return, value: 0}], until: 50}
        expect: {attachments: [{events: [{}, {outcome: {output: "0", output_json: true}}]}]}
      - input: {timeline: [*run, *attach, *said, {at: 10, do: return, value: false}], until: 50}
        expect: {attachments: [{events: [{}, {outcome: {output: "false", output_json: true}}]}]}
      - input: {timeline: [*run, *attach, *said, {at: 10, do: return, value: ""}], until: 50}
        expect: {attachments: [{events: [{}, {outcome: {output: ""}}]}]}
      - input: {timeline: [*run, *attach, *said, {at: 10, do: return, value: []}], until: 50}
        expect: {attachments: [{events: [{}, {outcome: {output: "[]", output_json: true}}]}]}
      - input: {timeline: [*run, *attach, *said, {at: 10, do: return, value: {}}], until: 50}
        expect: {attachments: [{events: [{}, {outcome: {output: "{}", output_json: true}}]}]}

  - id: reading-empty-values
    description: Only what is missing becomes null.
    rules: [EVENT-1]
    op: event.read
    examples:
      - {input: &call {number: 10, type: tool_call, message: 10, id: "0", name: "0", input: 0}, expect: *call}
      - {input: &result {number: 1, type: tool_result, id: c, output: false}, expect: *result}
      - {input: &error {number: 1, type: tool_result, id: c, error: ""}, expect: *error}
      - {input: &data {number: 1, type: data, name: n, value: ""}, expect: *data}

  - id: three-levels
    description: Each run is told only of its own children, and has none of their events.
    rules: [EVENT-2]
    needs: [children]
    input:
      timeline:
        - *run
        - *attach
        - {at: 10, do: run, run_id: b, parent: a}
        - {at: 10, do: attach, run_id: b}
        - {at: 20, do: run, run_id: c, parent: b}
        - {at: 30, do: emit, run_id: c, text: Hello}
      until: 50
    expect: {attachments: [{events: [{type: child, id: b}]}, {events: [{type: child, id: c}]}]}

  - id: the-limit-is-in-code-points
    description: Three emoji fit a limit of 3, as text and as reasoning.
    rules: [EVENT-5]
    input:
      timeline: [{at: 0, do: run, output_limit: 3}, {at: 10, do: emit, text: 😀😀}, {at: 10, do: reason, message: m, text: 😀}, {at: 20, do: return}]
      until: 50
    expect: {runs: [{reason: completed}]}

  - id: empty-text-takes-no-number
    description: A message is numbered when it has its first event, and empty text is none.
    rules: [EVENT-2, EVENT-3]
    input:
      timeline: [*run, {at: 10, do: emit, message: m, text: ""}, {at: 10, do: emit, message: n, text: A}, {at: 10, do: emit, message: m, text: B}, {at: 20, do: return}]
      until: 50
    expect: {runs: [{output: "A\n\nB"}]}

  - id: a-child-passes-the-limit
    description: The event that tells of it counts like any other.
    rules: [EVENT-5]
    input: {timeline: [{at: 0, do: run, output_limit: 9}, {at: 10, do: run, run_id: b, parent: a}], until: 50}
    expect: {runs: [{interrupted_at: 10}, {}]}

  - id: the-size-of-a-value-is-in-code-points
    description: In UTF-16 or in UTF-8, this one would be too large.
    rules: [EVENT-5]
    input: {timeline: [*run, {at: 10, do: publish, name: n, value: {$repeat: [😀, 500000]}}], until: 50}
    expect: {runs: [{refused: []}]}
