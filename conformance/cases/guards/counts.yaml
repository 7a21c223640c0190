area: guards
op: guard
match: partial
cases:
  - id: the-model-that-failed
    description: A provider's failure is on record under the model that was asked, even if a retry succeeds.
    rules: [GUARD-14]
    examples:
      - input: {steps: [&begin {do: begin, model: asked}, &limit {do: error, thrown: {type: E, status: 429}}, &end {do: end}]}
        expect: &turned-away {usage: {failed_calls: 1, unmeasured: 0, by_model: {asked: {input_tokens: 0, failed_calls: 1}}}}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 500}}, *end]}
        expect: &failed {usage: {failed_calls: 1, unmeasured: 1, by_model: {asked: {input_tokens: 0, failed_calls: 1}}}}
      - input: {steps: [*begin, &named {do: chunk, format: chat_completions, chunk: {model: full, choices: [{delta: {content: Hel}}]}}, *end]}
        expect: *failed
      - {input: {steps: [*begin, {do: finish, text: error}, *end]}, expect: *failed}
      - input: {steps: [{do: begin}, *named, *end]}
        expect: {usage: {by_model: {full: {failed_calls: 1}}}}
      - input: {steps: [{do: begin}, {do: chunk, format: responses, chunk: {type: response.created, response: {model: full}}}, *end]}
        expect: {usage: {by_model: {full: {failed_calls: 1}}}}
      - input: {steps: [{do: begin}, *limit, *end]}
        expect: {usage: {by_model: {unknown: {failed_calls: 1}}}}
      - input: {steps: [*begin, *limit, *end, *begin, *named, &counts {do: usage, counts: {input_tokens: 9, output_tokens: 2}}, &stop {do: finish, text: stop}, *end]}
        expect: {code: null, usage: {failed_calls: 1, unmeasured: 0, by_model: {asked: {failed_calls: 1}, full: {input_tokens: 9}}}}

  - id: turned-away
    description: A call that a limit turned away took no tokens, unless the model had begun.
    rules: [GUARD-7]
    examples:
      - {input: {steps: [*begin, {do: error, thrown: {type: E, status: 402}}, *end]}, expect: *turned-away}
      - {input: {steps: [*begin, *named, *limit, *end]}, expect: *failed}
      - input: {steps: [*begin, {do: usage, counts: {input_tokens: 9}}, *limit, *end]}
        expect: {usage: {input_tokens: 9, unmeasured: 1}}

  - id: running-totals
    description: The last total counts, and it may be short unless the model has finished. Nothing counts after the end.
    rules: [GUARD-7]
    examples:
      - input: {steps: [*begin, *counts, &more {do: usage, counts: {output_tokens: 5}}, *stop]}
        expect: {usage: {input_tokens: 9, output_tokens: 5, unmeasured: 0}}
      - input: {steps: [*begin, *counts, *end, *more, *stop]}
        expect: {usage: {input_tokens: 9, output_tokens: 2, unmeasured: 1}}
      - input: {accept: [no_finish_reason], steps: [*begin, *named, *counts, *end]}
        expect: {usage: {output_tokens: 2, unmeasured: 0}}
      - input: {steps: [*begin, {do: usage, counts: {input_tokens: 9}}, *stop, *end]}
        expect: {usage: {input_tokens: 9, unmeasured: 1}}
      - input: {steps: [*begin, {do: usage, counts: {input_tokens: 0, output_tokens: 0}}, *stop, *end]}
        expect: {usage: {unmeasured: 1}}

  - id: what-only-the-total-has
    description: What the total has beyond input and output is the cache if it is just that much, and else reasoning.
    rules: [GUARD-13]
    examples:
      - input: {steps: [*begin, *counts, &total {do: usage, counts: {total_tokens: 41}}]}
        expect: {usage: {input_tokens: 9, output_tokens: 32, reasoning_tokens: 30}}
      - input: {steps: [*begin, *counts, *total, {do: usage, counts: {reasoning_tokens: 28}}]}
        expect: {usage: {input_tokens: 9, output_tokens: 32, reasoning_tokens: 28}}
      - input: {steps: [*begin, *counts, *total, &cache {do: usage, counts: {cache_read_tokens: 20, cache_write_tokens: 10}}]}
        expect: {usage: {input_tokens: 39, output_tokens: 2, reasoning_tokens: 0}}
      - input: {steps: [*begin, *counts, *total, *cache, {do: usage, counts: {reasoning_tokens: 30}}]}
        expect: {usage: {input_tokens: 9, output_tokens: 32}}
      - input: {steps: [*begin, *counts, {do: usage, counts: {total_tokens: 3}}]}
        expect: {usage: {input_tokens: 9, output_tokens: 2, reasoning_tokens: 0}}
      - input: {steps: [*begin, *more, *total]}
        expect: {usage: {input_tokens: 0, output_tokens: 5}}
      - input: {steps: [*begin, *more, *total, {do: usage, counts: {input_tokens: 0}}]}
        expect: {usage: {output_tokens: 41}}
      - input: {steps: [*begin, *more, *total, {do: usage, counts: {uncached_input_tokens: 1}}]}
        expect: {usage: {input_tokens: 1, output_tokens: 40}}
      - input: {steps: [*begin, *total, {do: usage, counts: {input_tokens: 9}}]}
        expect: {usage: {input_tokens: 9, output_tokens: 0}}

  - id: iterations
    description: An advisor, a model that declined and a compaction each count under their own model, and the totals not again.
    rules: [CHUNK-10, GUARD-13]
    examples:
      - input:
          steps:
            - *begin
            - &start {do: chunk, format: anthropic_messages, chunk: {type: message_start, message: {model: small, usage: {input_tokens: 100}}}}
            - <<: *start
              chunk:
                type: message_delta
                delta: {stop_reason: end_turn}
                usage:
                  input_tokens: 200
                  output_tokens: 20
                  output_tokens_details: {thinking_tokens: 7}
                  iterations:
                    - {type: message, input_tokens: 100, output_tokens: 10, cache_read_input_tokens: 4, cache_creation_input_tokens: 1}
                    - {type: fallback_message, model: other, input_tokens: 200, output_tokens: 20}
                    - &advice {type: advisor_message, model: large, input_tokens: 80000, output_tokens: 900}
                    - &summary {type: compaction, input_tokens: 3000, output_tokens: 300}
                    - {input_tokens: 1}
            - *end
        expect:
          usage:
            input_tokens: 83305
            unmeasured: 0
            by_model:
              large: {input_tokens: 80000, output_tokens: 900, reasoning_tokens: 0}
              other: {input_tokens: 200, output_tokens: 20, reasoning_tokens: 7}
              small: {input_tokens: 3105, output_tokens: 310, cache_read_tokens: 4, cache_write_tokens: 1, reasoning_tokens: 0}
      - input:
          steps:
            - *begin
            - *start
            - {<<: *start, chunk: {type: message_delta, usage: {iterations: [*advice, *summary]}}}
            - {<<: *start, chunk: {type: message_delta, delta: {stop_reason: end_turn}, usage: {output_tokens: 10}}}
        expect: {usage: {by_model: {large: {input_tokens: 80000}, small: {input_tokens: 3100, output_tokens: 310}}}}
      - input:
          steps:
            - *begin
            - <<: *start
              chunk:
                type: message_delta
                delta: {stop_reason: end_turn}
                usage: {output_tokens_details: {thinking_tokens: 7}, iterations: [{type: message, output_tokens: 5}]}
        expect: {usage: {unmeasured: 0, by_model: {asked: {output_tokens: 5, reasoning_tokens: 5}}}}
