area: endings
op: outcome.equals
cases:
  - id: what-is-left-out
    description: Only the reason, the output and the error count.
    rules: [OUTCOME-3, ENDING-1]
    input:
      outcomes:
        - {reason: completed, output: a}
        - {reason: completed, output: '"a"', output_json: true, output_missing: true, retry_after_ms: 7, requests: [{id: r}],
           usage: {by_model: {}, unmeasured: 1}}
    expect: true

  - id: json-results
    description: They are compared as values, whose keys have no order.
    rules: [OUTCOME-3, EVENT-8]
    examples:
      - input: {outcomes: [&json {reason: completed, output_json: true, output: '{"a":1,"b":[2]}'}, {<<: *json, output: '{"b":[2],"a":1}'}]}
        expect: true
      - {input: {outcomes: [*json, {<<: *json, output: '{"a":1,"b":[3]}'}]}, expect: false}
      - {input: {outcomes: [*json, {<<: *json, output: '{"a":1,"b":{"0":2}}'}]}, expect: false}
      - {input: {outcomes: [*json, {<<: *json, output: '{"a":1,"b":[2],"c":null}'}]}, expect: false}
      - {input: {outcomes: [*json, {<<: *json, output: '{"a":1,"b":null}'}]}, expect: false}
      - {input: {outcomes: [*json, {<<: *json, output: '{"a":1,"b":2}'}]}, expect: false}
      - {input: {outcomes: [*json, {<<: *json, output: '{"a":"1","b":[2]}'}]}, expect: false}
      - {input: {outcomes: [*json, {<<: *json, output_json: false}]}, expect: false}

  - id: a-boolean-is-no-number
    description: In a JSON result, true is not 1 and false is not 0, but 1.0 is 1.
    rules: [OUTCOME-3, EVENT-8]
    examples:
      - {input: {outcomes: [{<<: *json, output: "[1]"}, {<<: *json, output: "[true]"}]}, expect: false}
      - {input: {outcomes: [{<<: *json, output: "false"}, {<<: *json, output: "0"}]}, expect: false}
      - {input: {outcomes: [{<<: *json, output: "[1]"}, {<<: *json, output: "[1.0]"}]}, expect: true}
