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

  - id: which-counts-count
    description: A chunk's own usage and model come first. Each compaction is added, and a count of zero was told.
    rules: [CHUNK-5, CHUNK-10]
    examples:
      - input:
          steps:
            - {do: begin, model: alias}
            - {do: chunk, format: chat_completions, chunk: {model: m, usage: {prompt_tokens: 1, completion_tokens: 2}, x_groq: {usage: {prompt_tokens: 7, completion_tokens: 7}}}}
        expect: {usage: {by_model: {m: {input_tokens: 1, output_tokens: 2}}}}
      - input:
          steps:
            - {do: begin}
            - do: chunk
              format: anthropic_messages
              chunk:
                type: message_delta
                delta: {stop_reason: end_turn}
                usage: {input_tokens: 0, cache_read_input_tokens: 9, output_tokens: 1, iterations: [{type: compaction, output_tokens: 2}, {type: compaction, output_tokens: 4}]}
        expect: {usage: {input_tokens: 9, output_tokens: 7}}

  - id: empty-text-in-a-chunk
    description: It is the output of a provider's tool, and it is a field that is present.
    rules: [CHUNK-6, CHUNK-7, CHUNK-8]
    examples:
      - input:
          steps: [{do: begin}, {do: chunk, format: responses, chunk: {type: response.output_item.done, item: {type: mcp_call, id: c, output: ""}}}]
        expect: &empty-output {events: [{type: tool_call}, {output: ""}]}
      - input:
          steps:
            - {do: begin}
            - {do: chunk, format: anthropic_messages, chunk: {type: content_block_start, content_block: {type: mcp_tool_use, id: c}}}
            - {do: chunk, format: anthropic_messages, chunk: {type: content_block_start, index: 1, content_block: {type: mcp_tool_result, tool_use_id: c, content: ""}}}
        expect: *empty-output
      - input:
          steps:
            - {do: begin}
            - {do: chunk, format: converse_stream, chunk: {contentBlockDelta: {delta: {text: "", image: {}}}, messageStop: {stopReason: end_turn}}}
            - {do: end}
        expect: {code: empty_reply}

  - id: two-calls-are-left-open
    description: The end of the reply abandons both, so both are counted.
    rules: [GUARD-5, GUARD-7]
    input:
      steps: [{do: begin}, {do: begin, call: 1}, {do: usage, counts: {output_tokens: 1}}, {do: usage, call: 1, counts: {output_tokens: 2}}]
    expect: {usage: {output_tokens: 3, unmeasured: 2}}

  - id: two-branches-are-broken
    description: A later step, a later reply or the framework's own answer makes good both of them, and both are retracted.
    rules: [GUARD-5, GUARD-6]
    examples:
      - input:
          steps: [&a {do: begin, place: [1, a]}, &a-says {do: text, text: A}, &a-breaks {do: end},
                  &b {do: begin, call: 1, place: [1, b]}, &b-says {do: text, call: 1, text: B}, &b-breaks {do: end, call: 1}, {do: forgive}]
        expect: {code: null, events: [{}, {}, &retract {type: retract}, *retract]}
      - input: {steps: [*a, *a-says, *a-breaks, *b, *b-says, *b-breaks, {do: begin, call: 2, place: [2]}, &c-says {do: text, call: 2, text: C}]}
        expect: &both {events: [{}, {}, *retract, *retract, {text: C}]}
      - input: {steps: [*a, *a-says, *a-breaks, *b, *b-says, *b-breaks, {do: follow_again}, {do: begin, call: 2}, *c-says]}
        expect: *both

  - id: the-deepest-arguments
    description: At 100 levels they are JSON, so their call is whole. At 101 they are not.
    rules: [GUARD-2, GUARD-3, EVENT-4]
    examples:
      - input:
          accept: [no_finish_reason]
          steps: [{do: begin}, {do: tool_call, id: c, name: pay, text: {$repeat: ["[", 100, "]", 100]}}, {do: end}]
        expect: {code: null}
      - input:
          steps: [{do: begin}, {do: tool_call, id: c, name: pay, text: &too-deep {$repeat: ["[", 101, "]", 101]}}, {do: finish, text: tool_calls}, {do: end}]
        expect: {events: [{input: *too-deep}]}
