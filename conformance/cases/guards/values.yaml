area: guards
op: guard
match: partial
cases:
  - id: steps-are-numbers
    description: The step 10 comes after the step 9, and 0 is a step too, at any depth. Digits that are text name a branch.
    rules: [GUARD-4, GUARD-5]
    examples:
      - input:
          steps: [{do: begin, call: 0, place: [9]}, {do: text, call: 0, text: A}, {do: finish, call: 0, text: length}, {do: end, call: 0},
                  {do: begin, call: 1, place: [10]}, {do: text, call: 1, text: A}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {code: null}
      - input:
          steps: [{do: begin, call: 0, place: [1, a, 10]}, {do: text, call: 0, text: A}, {do: finish, call: 0, text: length}, {do: end, call: 0},
                  {do: begin, call: 1, place: [1, a, 9]}, {do: text, call: 1, text: A}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {code: length_truncated}
      - input:
          steps: [{do: begin, call: 0, place: [1]}, {do: text, call: 0, text: A}, {do: finish, call: 0, text: length}, {do: end, call: 0},
                  {do: begin, call: 1, place: [0]}, {do: text, call: 1, text: A}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {code: length_truncated}
      - input:
          steps: [{do: begin, call: 0, place: ["9"]}, {do: text, call: 0, text: A}, {do: finish, call: 0, text: length}, {do: end, call: 0},
                  {do: begin, call: 1, place: ["10"]}, {do: text, call: 1, text: A}, {do: finish, call: 1, text: content_filter}, {do: end, call: 1}]
        expect: {code: content_filtered}
      - input:
          steps: [{do: begin, call: 0, place: [😀]}, {do: text, call: 0, text: A}, {do: finish, call: 0, text: length}, {do: end, call: 0},
                  {do: begin, call: 1, place: [Ａ]}, {do: text, call: 1, text: A}, {do: finish, call: 1, text: content_filter}, {do: end, call: 1}]
        expect: {code: content_filtered}
      - input:
          steps: [{do: begin, call: 0, place: [""]}, {do: text, call: 0, text: A}, {do: finish, call: 0, text: length}, {do: end, call: 0},
                  {do: begin, call: 1, place: [a]}, {do: text, call: 1, text: A}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {code: length_truncated}

  - id: eleven-tool-calls
    description: They are added in the order in which they began, and each piece finds its call by its index, also the index 0.
    rules: [GUARD-2, CHUNK-5]
    input:
      steps:
        - {do: begin}
        - do: chunk
          format: chat_completions
          chunk:
            choices:
              - delta:
                  tool_calls:
                    - {index: 0, id: c0, function: {name: pay, arguments: "["}}
                    - {index: 1, id: c1, function: {name: pay, arguments: "["}}
                    - {index: 2, id: c2, function: {name: pay, arguments: "2"}}
                    - {index: 3, id: c3, function: {name: pay, arguments: "3"}}
                    - {index: 4, id: c4, function: {name: pay, arguments: "4"}}
                    - {index: 5, id: c5, function: {name: pay, arguments: "5"}}
                    - {index: 6, id: c6, function: {name: pay, arguments: "6"}}
                    - {index: 7, id: c7, function: {name: pay, arguments: "7"}}
                    - {index: 8, id: c8, function: {name: pay, arguments: "8"}}
                    - {index: 9, id: c9, function: {name: pay, arguments: "9"}}
                    - {index: 10, id: c10, function: {name: pay, arguments: "["}}
                    - {index: 10, function: {arguments: "10]"}}
                    - {index: 0, function: {arguments: "0]"}}
                    - {index: 1, function: {arguments: "1]"}}
        - {do: finish, text: tool_calls}
        - {do: end}
    expect: {events: [{id: c0, input: [0]}, {id: c1, input: [1]}, {input: 2}, {input: 3}, {input: 4}, {input: 5}, {input: 6}, {input: 7}, {input: 8}, {input: 9}, {id: c10, input: [10]}]}

  - id: empty-values-are-values
    description: Zero, false and empty text stay as they are in arguments, results and requests.
    rules: [GUARD-2, GUARD-9]
    input:
      steps:
        - {do: begin}
        - {do: tool_call, id: c, name: pay, text: "0"}
        - {do: tool_call, id: b, name: pay, text: "false"}
        - {do: tool_call, id: a, name: pay, text: '""'}
        - {do: finish, text: tool_calls}
        - {do: end}
        - {do: tool_result, id: c, output: 0}
        - {do: tool_result, id: b, output: false}
        - {do: tool_result, id: a, output: ""}
        - {do: request_input, requests: [{id: r, tool_call_id: c, value: false, message: ""}, {id: q, tool_call_id: c, input: false, message: 0}]}
    expect:
      events: [{input: 0}, {input: false}, {input: ""}, {output: 0}, {output: false}, {output: ""}]
      requests: [{id: r, input: 0, value: false, message: ""}, {id: q, input: false, message: "0"}]

  - id: a-count-of-zero
    description: It replaces an earlier count, and an output of zero is an output that was told.
    rules: [GUARD-7]
    input:
      steps:
        - {do: begin, model: m}
        - {do: text, text: "0"}
        - {do: usage, counts: {input_tokens: 10, output_tokens: 9}}
        - {do: usage, counts: {output_tokens: 0}}
        - {do: finish, text: stop}
        - {do: end}
    expect: {code: null, usage: {input_tokens: 10, output_tokens: 0, unmeasured: 0}}

  - id: all-input-is-cached
    description: An uncached input of zero was told, so the input is the cached tokens.
    rules: [GUARD-7]
    input:
      steps: [{do: begin}, {do: usage, counts: {uncached_input_tokens: 0, cache_read_tokens: 9, output_tokens: 1}}, {do: abandon}]
    expect: {usage: {input_tokens: 9}}

  - id: an-empty-error-is-an-error
    description: The tool has failed, though it gave no words.
    rules: [GUARD-2]
    input: {steps: [{do: tool_result, id: c, error: ""}]}
    expect: {events: [{error: ""}]}

  - id: places-that-look-alike
    description: The step 9 is not the branch of that name, and a place comes before its extensions, whichever began first.
    rules: [GUARD-4, GUARD-5]
    examples:
      - input:
          steps: [{do: begin, call: 0, place: [9]}, {do: text, call: 0, text: A}, {do: finish, call: 0, text: length}, {do: end, call: 0},
                  {do: begin, call: 1, place: ["9"]}, {do: text, call: 1, text: A}, {do: finish, call: 1, text: stop}, {do: end, call: 1}]
        expect: {code: length_truncated}
      - input:
          steps: [{do: begin, call: 0, place: [a, b]}, {do: begin, call: 1, place: [a]}, {do: finish, call: 0, text: length}, {do: end, call: 0},
                  {do: finish, call: 1, text: content_filter}, {do: end, call: 1}]
        expect: {code: content_filtered}
