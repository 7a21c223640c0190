area: guards
op: guard
match: partial
cases:
  - id: each-official-client
    description: Outside a call, the error of each provider's client is known by its type. A tool's error with a status is not.
    rules: [ERROR-4]
    op: ending.from_exception
    examples:
      - input: {thrown: {type: RateLimitError, family: anthropic, status: 429}}
        expect: {code: rate_limited, retryable: true}
      - input: {thrown: {type: ServerError, family: google, status: 503}}
        expect: {code: provider_error, retryable: true}
      - input: {thrown: {type: ResponseError, family: ollama, status: 404}}
        expect: {code: bad_request, retryable: false}
      - input: {thrown: {type: AccessDeniedException, family: bedrock, status: 403}}
        expect: {code: bad_request, retryable: false}
      - input: {thrown: {type: ResponseError, status: 429}}
        expect: {code: ResponseError, retryable: false}

  - id: where-bedrock-keeps-things
    description: Its client has places of its own for the error's name and the headers.
    rules: [ERROR-1, ERROR-2, ERROR-3]
    op: ending.from_exception
    examples:
      - input: {thrown: {type: ServiceQuotaExceededException, family: bedrock, status: 400}}
        expect: {code: quota_exhausted}
      - input: {thrown: {type: ThrottlingException, family: bedrock, status: 429, headers: {retry-after: "3"}}}
        expect: {code: rate_limited, retry_after_ms: 3000}

  - id: a-frameworks-own-limit
    description: A limit or a guardrail is not the provider's doing, whatever status its error has.
    rules: [ERROR-6]
    examples:
      - input:
          codes: &codes {TooManySteps: step_limit, Tripwire: guardrail, Throttled: rate_limited}
          steps: [&begin {do: begin}, {do: error, thrown: {type: TooManySteps, message: ten steps, status: 429}}, &end {do: end}]
        expect: {code: step_limit, error: ten steps}
      - input:
          codes: *codes
          steps: [*begin, {do: error, thrown: {type: Tripwire, message: off topic, status: 400}}, *end]
        expect: {code: guardrail, error: off topic}

  - id: a-frameworks-word-for-a-providers-error
    description: The framework's code counts only for the type that it names, and only if the error carries none.
    rules: [ERROR-6]
    examples:
      - input: {codes: *codes, steps: [*begin, {do: error, thrown: {type: Throttled, message: slow down}}, *end]}
        expect: {code: rate_limited, error: slow down}
      - input: {codes: *codes, steps: [*begin, {do: error, thrown: {type: Throttled, status: 402}}, *end]}
        expect: {code: quota_exhausted}
      - input: {codes: *codes, steps: [*begin, {do: error, thrown: {type: Mistake}}, *end]}
        expect: {code: Mistake}
      - input: {codes: *codes, steps: [*begin, {do: error, thrown: {type: Tripwire, family: declared, code: mine}}, *end]}
        expect: {code: mine}
