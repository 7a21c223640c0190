area: guards
op: guard
match: partial
cases:
  - id: where-a-status-is-kept
    description: A status counts in any place, as a number or as its digits, and the outermost comes first.
    rules: [ERROR-1]
    examples:
      - input: {steps: [&begin {do: begin}, {do: chunk, format: chat_completions, chunk: {error: {code: 429}}}, &end {do: end}]}
        expect: {code: rate_limited}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {status: "400"}}}, *end]}
        expect: {code: bad_request}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {status_code: 500, code: 429}}}, *end]}
        expect: {code: provider_error}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: 200, response: {status: 429}}}}, *end]}
        expect: {code: rate_limited}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: 400, error: {code: 429}}}}, *end]}
        expect: {code: bad_request}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {details: [1, null, {code: 429}]}}}, *end]}
        expect: {code: rate_limited}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {message: '{"error": {"code": 429}}'}}}, *end]}
        expect: {code: rate_limited}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {body: '[{"error": {"code": 429}}]'}}}, *end]}
        expect: {code: rate_limited}
      - input: {steps: [*begin, {do: error, thrown: {type: Wrapper, cause: {type: E, status: 429}}}, *end]}
        expect: {code: rate_limited, error: Wrapper}

  - id: what-is-no-status
    description: Other numbers, other fields and broken JSON say nothing.
    rules: [ERROR-1]
    examples:
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: 4290}}}, *end]}
        expect: {code: provider_error}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: 429.5}}}, *end]}
        expect: {code: provider_error}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: " 429"}}}, *end]}
        expect: {code: provider_error}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: true}}}, *end]}
        expect: {code: provider_error}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {param: {code: 429}}}}, *end]}
        expect: {code: provider_error}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {body: '{"code": 429'}}}, *end]}
        expect: {code: provider_error}

  - id: statuses
    description: A status comes before any word but those for a lack of credit.
    rules: [ERROR-2]
    op: ending.from_exception
    examples:
      - input: {thrown: {type: APIError, family: provider, status: 402}}
        expect: {code: quota_exhausted, retryable: false}
      - input: {thrown: {type: APIError, family: provider, status: 424}}
        expect: {code: provider_error, retryable: true}
      - input: {thrown: {type: APIError, family: provider, status: 413, body: {code: rate_limit_exceeded}}}
        expect: {code: bad_request}
      - input: {thrown: {type: APIError, family: provider, status: 429, body: {type: invalid_request_error}}}
        expect: {code: rate_limited}
      - input: {thrown: {type: APIError, family: provider, status: 200, body: {error: {type: rate_limit_error}}}}
        expect: {code: rate_limited}

  - id: no-credit
    description: Whatever its status, a lack of credit is not retryable.
    rules: [ERROR-2]
    op: ending.from_exception
    examples:
      - input: {thrown: {type: APIError, family: provider, status: 429, body: {type: insufficient_quota}}}
        expect: {code: quota_exhausted, retryable: false}
      - input: {thrown: {type: APIError, family: provider, status: 429, body: {type: rate_limit_error, details: {error_code: enforced_spend_limit_reached}}}}
        expect: {code: quota_exhausted}
      - input: {thrown: {type: APIError, family: provider, status: 400, body: {error: {message: Your credit balance is too low to access the API.}}}}
        expect: {code: quota_exhausted}
      - input: {thrown: {type: APIError, family: provider, status: 400, body: {message: You have reached your specified API usage limits.}}}
        expect: {code: quota_exhausted}
      - input: {thrown: {type: APIError, family: provider, status: 400, body: {message: You have reached your specified workspace API usage limits.}}}
        expect: {code: quota_exhausted}
      - input: {thrown: {type: APIError, family: provider, status: 429, body: {message: You exceeded your current quota., status: RESOURCE_EXHAUSTED}}}
        expect: {code: rate_limited}

  - id: words
    description: With no status the first known word decides, in any case of letters.
    rules: [ERROR-2]
    examples:
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: context_length_exceeded, type: server_error}}}, *end]}
        expect: {code: bad_request}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: unheard_of, type: ThrottlingException}}}, *end]}
        expect: {code: rate_limited}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: unheard_of}}}, *end]}
        expect: {code: provider_error}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: insufficient_quota}}}, *end]}
        expect: {code: quota_exhausted}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: credit_balance_exhausted}}}, *end]}
        expect: {code: quota_exhausted}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: billing_not_active}}}, *end]}
        expect: {code: quota_exhausted}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: billing_error}}}, *end]}
        expect: {code: quota_exhausted}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: organization_spend_limit_exceeded}}}, *end]}
        expect: {code: quota_exhausted}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: project_spend_limit_exceeded}}}, *end]}
        expect: {code: quota_exhausted}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: enforced_spend_limit_reached}}}, *end]}
        expect: {code: quota_exhausted}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: organization_usage_limit_exceeded}}}, *end]}
        expect: {code: quota_exhausted}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: usage_limit_exceeded}}}, *end]}
        expect: {code: quota_exhausted}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: servicequotaexceededexception}}}, *end]}
        expect: {code: quota_exhausted}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: rate_limit_exceeded}}}, *end]}
        expect: {code: rate_limited}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: rate_limit_error}}}, *end]}
        expect: {code: rate_limited}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: resource_exhausted}}}, *end]}
        expect: {code: rate_limited}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: throttlingexception}}}, *end]}
        expect: {code: rate_limited}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: context_length_exceeded}}}, *end]}
        expect: {code: bad_request}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: invalid_request_error}}}, *end]}
        expect: {code: bad_request}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: invalid_request}}}, *end]}
        expect: {code: bad_request}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: invalid_prompt}}}, *end]}
        expect: {code: bad_request}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: request_too_large}}}, *end]}
        expect: {code: bad_request}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: authentication_error}}}, *end]}
        expect: {code: bad_request}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: permission_error}}}, *end]}
        expect: {code: bad_request}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: not_found_error}}}, *end]}
        expect: {code: bad_request}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: invalid_argument}}}, *end]}
        expect: {code: bad_request}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: validationexception}}}, *end]}
        expect: {code: bad_request}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: server_error, type: invalid_request_error}}}, *end]}
        expect: {code: provider_error}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: api_error, type: invalid_request_error}}}, *end]}
        expect: {code: provider_error}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: overloaded_error, type: invalid_request_error}}}, *end]}
        expect: {code: provider_error}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: timeout_error, type: invalid_request_error}}}, *end]}
        expect: {code: provider_error}

  - id: waits
    description: The finer header comes first, and what is not a plain number is passed over.
    rules: [ERROR-3]
    examples:
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 429, headers: {retry-after: "7"}}}, *end]}
        expect: {retry_after_ms: 7000}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 429, headers: {retry-after: "0"}}}, *end]}
        expect: {retry_after_ms: 0}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 429, headers: {retry-after: "7", retry-after-ms: "2.5"}}}, *end]}
        expect: {retry_after_ms: 3}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 429, headers: {retry-after: "0.25", retry-after-ms: soon}}}, *end]}
        expect: {retry_after_ms: 250}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 429, headers: {retry-after: "999999999999999"}}}, *end]}
        expect: {retry_after_ms: 31536000000}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 429, headers: {retry-after: "-1"}}}, *end]}
        expect: {retry_after_ms: null}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 429, headers: {retry-after: "1e3"}}}, *end]}
        expect: {retry_after_ms: null}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 429, headers: {retry-after: "Wed, 21 Oct 2026 07:28:00 GMT"}}}, *end]}
        expect: {retry_after_ms: null}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: 429, details: [{reason: other}, {retryDelay: 7.5s}]}}}, *end]}
        expect: {retry_after_ms: 7500}
      - input: {steps: [*begin, {do: chunk, format: chat_completions, chunk: {error: {code: 429, retryDelay: "7"}}}, *end]}
        expect: {retry_after_ms: null}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 402, headers: {retry-after: "7"}}}, *end]}
        expect: {retry_after_ms: null}

  - id: the-wait-of-a-group
    description: A group waits as long as its slowest member must.
    rules: [ERROR-3]
    op: ending.from_exception
    input:
      thrown:
        type: Group
        members:
          - {type: APIError, family: provider, status: 429, headers: {retry-after: "2"}}
          - {type: APIError, family: provider, status: 429, headers: {retry-after: "7"}}
          - {type: APIError, family: provider, status: 429}
    expect: {code: rate_limited, retry_after_ms: 7000}

  - id: outside-a-call
    description: Only an exception's own type makes it a provider's.
    rules: [ERROR-4]
    op: ending.from_exception
    examples:
      - input: {thrown: {type: APIError, family: provider, status: 429, headers: {retry-after: "7"}}}
        expect: {code: rate_limited, retryable: true, retry_after_ms: 7000}
      - input: {thrown: {type: HTTPStatusError, status: 429, body: {code: insufficient_quota}}}
        expect: {code: HTTPStatusError, retryable: false}
      - input: {thrown: {type: LookupError, cause: {type: APIError, family: provider, status: 429}}}
        expect: {code: LookupError, retryable: false}
      - input: {thrown: {type: ConnectError}}
        expect: {code: ConnectError, retryable: false}

  - id: within-a-call
    description: An error is the provider's unless the request never left.
    rules: [ERROR-5]
    examples:
      - input: {steps: [*begin, {do: error, thrown: {type: HTTPStatusError, status: 429}}, *end]}
        expect: {code: rate_limited, raised: [{call: 0, code: rate_limited}]}
      - input: {steps: [*begin, {do: error, thrown: {type: E, body: {type: overloaded_error}}}, *end]}
        expect: {code: provider_error}
      - input: {steps: [*begin, {do: error, thrown: {type: ConnectError}}, *end]}
        expect: {code: provider_error}
      - input: {steps: [*begin, {do: error, thrown: {type: Wrapper, cause: {type: ReadTimeout}}}, *end]}
        expect: {code: provider_error, error: Wrapper (ReadTimeout)}
      - input: {steps: [*begin, {do: error, thrown: {type: APIError, family: provider}}, *end]}
        expect: {code: provider_error}
      - input: {steps: [*begin, {do: text, text: Hel}, {do: error, thrown: {type: ValueError}}, *end]}
        expect: {code: provider_error}
      - input: {steps: [*begin, {do: error, thrown: {type: ValueError, message: no model}}, *end]}
        expect: {code: ValueError, raised: [{call: 0, code: ValueError}]}
      - input: {steps: [*begin, {do: text, text: Hel}, {do: error, thrown: {type: Mine, message: ours, family: declared, code: mine, status: 429}}, *end]}
        expect: {code: mine}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 429}}, {do: error, thrown: {type: E, status: 500}}, *end]}
        expect: {code: rate_limited}

  - id: policies-and-pictures
    description: A response that failed on its input or on a policy is not worth a retry.
    rules: [ERROR-2, ERROR-7]
    examples:
      - {input: {steps: [*begin, {do: chunk, format: responses, chunk: {type: response.failed, response: {error: {code: invalid_image}}}}, *end]}, expect: {code: bad_request}}
      - {input: {steps: [*begin, {do: chunk, format: responses, chunk: {type: response.failed, response: {error: {code: failed_to_download_image}}}}, *end]}, expect: {code: bad_request}}
      - {input: {steps: [*begin, {do: chunk, format: responses, chunk: {type: response.failed, response: {error: {code: data_residency_mismatch}}}}, *end]}, expect: {code: bad_request}}
      - {input: {steps: [*begin, {do: chunk, format: responses, chunk: {type: response.failed, response: {error: {code: bio_policy}}}}, *end]}, expect: {code: content_filtered}}
      - {input: {steps: [*begin, {do: chunk, format: responses, chunk: {type: response.failed, response: {error: {code: image_content_policy_violation}}}}, *end]}, expect: {code: content_filtered}}
      - {input: {steps: [*begin, {do: chunk, format: responses, chunk: {type: response.failed, response: {error: {code: moderation_blocked}}}}, *end]}, expect: {code: content_filtered}}
      - {input: {steps: [*begin, {do: chunk, format: responses, chunk: {type: response.failed, response: {error: {code: ResponsibleAIPolicyViolation}}}}, *end]}, expect: {code: content_filtered}}
      - {input: {steps: [*begin, {do: chunk, format: responses, chunk: {type: response.failed, response: {error: {code: vector_store_timeout}}}}, *end]}, expect: {code: provider_error}}
      - {input: {steps: [*begin, {do: chunk, format: responses, chunk: {type: response.failed, response: {error: {code: bio_policy_outage}}}}, *end]}, expect: {code: provider_error}}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 400, code: content_filter}}, *end]}
        expect: {code: content_filtered}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 500, code: content_filter}}, *end]}
        expect: {code: provider_error}

  - id: whether-to-retry
    description: As in the providers' own clients, a 409 is retried, and their header overrules the status.
    rules: [ERROR-2, ERROR-7]
    examples:
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 409}}, *end]}
        expect: {code: provider_error}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 500, headers: {x-should-retry: "false"}}}, *end]}
        expect: {code: provider_rejected}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 400, headers: {x-should-retry: "false"}}}, *end]}
        expect: {code: bad_request}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 400, headers: {x-should-retry: "true"}}}, *end]}
        expect: {code: provider_error}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 429, headers: {x-should-retry: "true"}}}, *end]}
        expect: {code: rate_limited}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 402, headers: {x-should-retry: "true"}}}, *end]}
        expect: {code: quota_exhausted}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 500, headers: {x-should-retry: "no"}}}, *end]}
        expect: {code: provider_error}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 429, headers: {x-should-retry: "false", retry-after: "7"}}}, *end]}
        expect: {code: provider_rejected, retry_after_ms: null}
      - input: {steps: [*begin, {do: error, thrown: {type: E, code: server_error, headers: {x-should-retry: "false"}}}, *end]}
        expect: {code: provider_error}

  - id: a-date-to-wait-for
    description: The wait runs from the date of the answer, so the two machines' clocks need not agree.
    rules: [ERROR-3]
    examples:
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 503, headers: {date: "Wed, 21 Oct 2026 07:28:00 GMT", retry-after: "Wed, 21 Oct 2026 07:29:30 GMT"}}}, *end]}
        expect: {retry_after_ms: 90000}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 503, headers: {date: "Wed, 21 Oct 2026 07:28:00 GMT", retry-after: "Wed, 21 Oct 2026 07:28:00 GMT"}}}, *end]}
        expect: {retry_after_ms: null}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 503, headers: {date: "Wed, 21 Oct 2026 07:28:00 GMT", retry-after: "Mon, 21 Oct 2030 07:28:00 GMT"}}}, *end]}
        expect: {retry_after_ms: 31536000000}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 503, headers: {date: "Wed, 21 Oct 2026 07:28:00 GMT", retry-after: "Tue, 31 Nov 2026 07:28:00 GMT"}}}, *end]}
        expect: {retry_after_ms: null}
      - input: {steps: [*begin, {do: error, thrown: {type: E, status: 503, headers: {date: "Wed, 21 Oct 2026 07:28:00 GMT", retry-after: "22 Oct 2026 07:28:00 +0100"}}}, *end]}
        expect: {retry_after_ms: null}
