area: protocols
op: project
cases:
  - id: a-class-that-is-told
    description: With `errors`, a code that names a class is the told ending, and it has no sentence of its own.
    rules: [PROJECT-6]
    input: {outcome: {reason: failed, code: KeyError, terminal: timeout/idle}, protocol: ag-ui, errors: true}
    expect: {type: RUN_ERROR, code: KeyError, message: The reply could not be completed.}

  - id: error-within-a-code
    description: Only at its end does the word make a code a class's name.
    rules: [PROJECT-6]
    input: {outcome: {reason: failed, code: errors-found}, protocol: ag-ui}
    expect: {type: RUN_ERROR, code: errors-found, message: The reply could not be completed.}
