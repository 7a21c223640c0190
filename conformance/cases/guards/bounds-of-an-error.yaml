area: guards
op: guard
match: partial
cases:
  - id: fifty-places
    description: The error itself is the first place, and the one after the fiftieth is not searched.
    rules: [ERROR-1]
    examples:
      - input:
          steps:
            - &begin {do: begin}
            - &chat {do: chunk, format: chat_completions, chunk: {error: {body: {$repeat: ["[", 1, "{},", 48, '{"code":429}]', 1]}}}}
            - &end {do: end}
        expect: &limited {code: rate_limited}
      - input: {steps: [*begin, {<<: *chat, chunk: {error: {body: {$repeat: ["[", 1, "{},", 49, '{"code":429}]', 1]}}}}, *end]}
        expect: &unnamed {code: provider_error}

  - id: the-longest-body
    description: A text of 100,000 characters is read, and a longer one is not, nor one that begins with a blank.
    rules: [ERROR-1]
    examples:
      - {input: {steps: [*begin, {<<: *chat, chunk: {error: {body: {$repeat: ['{"code":429}', 1, " ", 99988]}}}}, *end]}, expect: *limited}
      - {input: {steps: [*begin, {<<: *chat, chunk: {error: {body: {$repeat: ['{"code":429}', 1, " ", 99989]}}}}, *end]}, expect: *unnamed}
      - {input: {steps: [*begin, {<<: *chat, chunk: {error: {body: ' {"code":429}'}}}, *end]}, expect: *unnamed}

  - id: words-and-statuses
    description: A status may be a word, and 403 is no lack of credit. A list is no status, and no wait.
    rules: [ERROR-1, ERROR-2, ERROR-3]
    examples:
      - {input: {steps: [*begin, {<<: *chat, chunk: {error: {status: RESOURCE_EXHAUSTED}}}, *end]}, expect: *limited}
      - {input: {steps: [*begin, {<<: *chat, chunk: {error: {code: 403}}}, *end]}, expect: {code: bad_request}}
      - input: {steps: [*begin, {<<: *chat, chunk: {error: {code: [429], retryDelay: [2s]}}}, *end]}
        expect: {code: provider_error, retry_after_ms: null}

  - id: the-forms-of-a-wait
    description: Each of the three is a whole text of digits, with a fraction of any length or none.
    rules: [ERROR-3]
    examples:
      - {input: {steps: [*begin, {<<: *chat, chunk: {error: {headers: {retry-after-ms: "12.75"}}}}, *end]}, expect: {retry_after_ms: 13}}
      - {input: {steps: [*begin, {<<: *chat, chunk: {error: {headers: {retry-after: "12.75"}}}}, *end]}, expect: {retry_after_ms: 12750}}
      - {input: {steps: [*begin, {<<: *chat, chunk: {error: {retryDelay: 12.75s}}}, *end]}, expect: {retry_after_ms: 12750}}
      - {input: {steps: [*begin, {<<: *chat, chunk: {error: {headers: {retry-after-ms: "12"}}}}, *end]}, expect: {retry_after_ms: 12}}
      - {input: {steps: [*begin, {<<: *chat, chunk: {error: {retryDelay: 12s}}}, *end]}, expect: {retry_after_ms: 12000}}
      - input: {steps: [*begin, {<<: *chat, chunk: {error: {headers: {retry-after-ms: "-1", retry-after: "-1"}, retryDelay: "-1s"}}}, *end]}
        expect: {retry_after_ms: null}
      - input: {steps: [*begin, {<<: *chat, chunk: {error: {headers: {retry-after-ms: 1x, retry-after: 1x}, retryDelay: 1sx}}}, *end]}
        expect: {retry_after_ms: null}

  - id: nine-causes
    description: A lost connection counts as the ninth cause, and not as the tenth.
    rules: [ERROR-5]
    examples:
      - input:
          steps:
            - *begin
            - do: error
              thrown: &nine
                {type: E, cause: {type: E, cause: {type: E, cause: {type: E, cause: {type: E, cause:
                  {type: E, cause: {type: E, cause: {type: E, cause: {type: E, cause: {type: ConnectError}}}}}}}}}}
            - *end
        expect: *unnamed
      - {input: {steps: [*begin, {do: error, thrown: {type: Mistake, cause: *nine}}, *end]}, expect: {code: Mistake}}
