area: events
op: events
match: partial
cases:
  - id: parts
    description: A part is in a message or in none, and is no part of the output.
    rules: [EVENT-10]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: attach, run_id: a}
        - {at: 10, do: show, message: first, value: &source {type: source-url, sourceId: s, url: "https://example.com"}}
        - {at: 10, do: show, value: &data {type: data-progress, id: p, data: 1}}
        - {at: 20, do: return}
      until: 100
    expect:
      runs: [{output: null}]
      attachments:
        - events: [{type: part, message: 1, value: *source}, {type: part, value: *data}, {type: end}]

  - id: parts-that-a-client-would-refuse
    description: They are refused where they are shown.
    rules: [EVENT-10]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: show, value: []}
        - {at: 10, do: show, value: {type: finish}}
        - {at: 10, do: show, value: {type: file, url: "data:,", mediaType: null}}
        - {at: 10, do: show, value: {<<: *source, title: 7}}
        - {at: 10, do: show, value: {<<: *data, transient: 1}}
        - {at: 20, do: return}
      until: 100
    expect:
      runs: [{refused: [not_an_object part, unknown_type type, incomplete_part mediaType, not_text title, not_a_boolean transient]}]
