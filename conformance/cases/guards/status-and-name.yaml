area: guards
op: ending.from_exception
match: partial
cases:
  - id: googles-status
    description: Its client keeps the status in a field of its own, which still outweighs the name.
    rules: [ENDING-5, ERROR-4]
    input: {thrown: {type: AbortedError, family: google, status: 409}}
    expect: {reason: failed, code: provider_error}
