area: endings
op: ending.read
cases:
  - id: only-with-a-value
    description: The id, the code and `abandoned` are written only when they say something.
    rules: [ENDING-1]
    examples:
      - input: {reason: failed, run_id: r1, code: quota, abandoned: true}
        expect:
          {reason: failed, output: null, error: null, terminal: null, retryable: false,
           run_id: r1, code: quota, abandoned: true}
      - input: {reason: failed, run_id: null, code: null, abandoned: false}
        expect: &plain {reason: failed, output: null, error: null, terminal: null, retryable: false}

  - id: left-out-of-equality
    description: Two runs that ended alike have equal outcomes.
    rules: [ENDING-1]
    op: outcome.equals
    input:
      outcomes:
        - {reason: failed, run_id: r1, code: quota, abandoned: true}
        - {reason: failed, run_id: r2}
    expect: true

  - id: a-users-own-keys
    description: A row that has its own meaning for these keys is still read.
    rules: [ENDING-2]
    examples:
      - {input: {reason: failed, run_id: 17, code: 500, abandoned: "no"}, expect: *plain}
      - {input: {reason: failed, run_id: "", code: {$repeat: [x, 513]}, abandoned: 1}, expect: *plain}
