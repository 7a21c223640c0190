area: sdk
op: sdk
match: partial
cases:
  - id: of-tools-in-a-row
    description: A ledger's row refuses the unfinished tools that an outcome would pass over.
    rules: [TOOL-6, MESSAGE-3]
    op: ledger
    needs: [chats]
    steps:
      - do: import
        rows:
          - {run_id: b, sealed: false, history: [], unfinished_tools: [pay, 7], created_at: &then "2026-01-01T00:00:00.000Z", updated_at: *then}
        refuse: {code: not_a_list, message: "unfinished_tools: expected a list of texts, got a list"}

  - id: of-a-part
    description: Reading an event refuses a part that is no object.
    rules: [EVENT-10, MESSAGE-1]
    op: event.read
    needs: [events]
    examples:
      - {input: {number: 1, type: part, value: 7}, refuse: {code: not_an_object, field: value}}
      - {input: {number: 1, type: part, message: 0, value: {type: data-x}}, refuse: {code: invalid_count, field: message}}

  - id: of-a-count
    description: A count may be written as a float, if it is whole.
    rules: [USAGE-1, MESSAGE-1]
    needs: [usage]
    examples:
      - {input: {call: Usage.from_dict, with: [{by_model: {m: {output_tokens: 3.0}}}]}, expect: {output_tokens: 3}}
      - {input: {call: Usage.from_dict, with: [{by_model: {m: {output_tokens: 2.5}}}]}, refuse: {code: invalid_count, field: output_tokens}}
