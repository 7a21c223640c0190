area: events
op: event.read
cases:
  - id: every-type
    description: An event is written with its number, its type and exactly the fields of that type.
    rules: [EVENT-1]
    examples:
      - {input: &text {number: 1, type: text, message: 1, text: Hel}, expect: *text}
      - {input: &reasoning {number: 2, type: reasoning, message: 1, text: hm}, expect: *reasoning}
      - {input: &call {number: 3, type: tool_call, message: 1, id: c1, name: search, input: {q: [x]}}, expect: *call}
      - {input: &result {number: 4, type: tool_result, id: c1, output: null}, expect: *result}
      - {input: &cut {number: 4, type: tool_result, id: c1, output: "[1,", cut: true}, expect: *cut}
      - {input: &error {number: 4, type: tool_result, id: c1, error: ""}, expect: *error}
      - {input: &retract {number: 5, type: retract, message: 1}, expect: *retract}
      - {input: &data {number: 6, type: data, name: status, value: false}, expect: *data}
      - {input: &child {number: 7, type: child, id: b}, expect: *child}
      - {input: &part {number: 7, type: part, message: 1, value: {type: later}}, expect: *part}
      - {input: &own {number: 7, type: part, value: {}}, expect: *own}
      - input: {number: 8, type: end, outcome: {reason: cancelled}}
        expect: {number: 8, type: end, outcome: {reason: cancelled, output: null, error: null, terminal: null}}

  - id: other-keys
    description: Keys that its type does not have are passed over, and a value that is missing is null.
    rules: [EVENT-1]
    examples:
      - input: {number: 1, type: data, name: status, text: 7, cut: true, later: 1}
        expect: {number: 1, type: data, name: status, value: null}
      - input: {number: 1, type: tool_result, id: c1, output: 1, error: failed}
        expect: {number: 1, type: tool_result, id: c1, error: failed}

  - id: refusals
    description: Each refusal names the first field that is wrong.
    rules: [EVENT-1]
    examples:
      - {input: [], refuse: {code: not_an_object, field: event}}
      - {input: {number: 0, type: nothing}, refuse: {code: invalid_count, field: number}}
      - {input: {number: 1, type: audio}, refuse: {code: unknown_type, field: type}}
      - {input: {number: 1, type: text, text: a}, refuse: {code: invalid_count, field: message}}
      - {input: {number: 1, type: text, message: 1}, refuse: {code: not_text, field: text}}
      - {input: {number: 1, type: child, id: ""}, refuse: {code: invalid_id, field: id}}
      - {input: {number: 1, type: end}, refuse: {code: not_an_object, field: outcome}}

  - id: a-json-result
    description: An outcome writes a JSON result as its text, with a mark by which it is read as a value again.
    rules: [EVENT-8]
    examples:
      - input: {number: 1, type: end, outcome: {reason: completed, output: '{ "é": [1, null] }', output_json: true}}
        expect:
          number: 1
          type: end
          outcome: {reason: completed, output: '{"é":[1,null]}', error: null, terminal: null, output_json: true}
      - input: {number: 1, type: end, outcome: {reason: completed, output: "{", output_json: true}}
        refuse: {code: not_json, field: output}

  - id: only-true-is-cut
    description: Any other value of that key is passed over.
    rules: [EVENT-1]
    input: {number: 1, type: tool_result, id: c, output: 0, cut: 1}
    expect: {number: 1, type: tool_result, id: c, output: 0}
