area: endings
op: ending.read
match: partial
cases:
  - id: worth-a-retry
    description: A provider's passing fault, and any silence, may not happen again.
    rules: [ENDING-3]
    examples:
      - {input: {reason: failed, code: provider_error}, expect: {retryable: true}}
      - {input: {reason: failed, code: rate_limited}, expect: {retryable: true}}
      - {input: {reason: failed, code: empty_reply}, expect: {retryable: true}}
      - {input: {reason: failed, terminal: timeout/idle (owner lost)}, expect: {retryable: true}}

  - id: not-worth-a-retry
    description: Any other ending would happen again, or was asked for.
    rules: [ENDING-3]
    examples:
      - {input: {reason: failed, code: bad_request}, expect: {retryable: false}}
      - {input: {reason: failed, code: KeyError, retryable: true}, expect: {retryable: false}}
      - {input: {reason: failed, terminal: timeout/provider}, expect: {retryable: false}}
      - {input: {reason: failed, terminal: failed/idle}, expect: {retryable: false}}
      - {input: {reason: hard_timeout, terminal: timeout/run_budget}, expect: {retryable: false}}
      - {input: {reason: cancelled, code: rate_limited}, expect: {retryable: false}}
