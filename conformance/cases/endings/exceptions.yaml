area: endings
op: ending.from_exception
match: partial
cases:
  - id: a-bug-is-no-providers-fault
    description: A tool's own error has its type's name as its code, and is not worth a retry.
    rules: [ENDING-4]
    input: {thrown: {type: KeyError, message: id, code: rate_limited}}
    expect: {reason: failed, code: KeyError, retryable: false}

  - id: declared
    description: A declared failure has the code that it was given, and no name rule applies to it.
    rules: [ENDING-4]
    examples:
      - input: {thrown: {type: Spent, family: declared, message: no credit, code: quota}}
        expect: {reason: failed, error: no credit, code: quota, retryable: false}
      - input: {thrown: {type: Slow, family: declared, code: rate_limited}}
        expect: {reason: failed, code: rate_limited, retryable: true}
      - input: {thrown: {type: PaymentAborted, family: declared}}
        expect: {reason: failed, code: PaymentAborted}

  - id: another-systems-status
    description: A database's shutdown and a service's abort are failures, and keep their messages.
    rules: [ENDING-5]
    examples:
      - input: {thrown: {type: AdminShutdown, message: terminating connection, sqlstate: 57P01}}
        expect: {reason: failed, error: terminating connection, code: AdminShutdown}
      - {input: {thrown: {type: Aborted, status: 10}}, expect: {reason: failed}}
      - {input: {thrown: {type: Cancelled, status: 1}}, expect: {reason: failed}}
      - {input: {thrown: {type: Aborted, status: 16}}, expect: {reason: failed}}
      - {input: {thrown: {type: Interrupted, status: 100}}, expect: {reason: failed}}
      - {input: {thrown: {type: RunTimeout, status: 599}}, expect: {reason: failed}}

  - id: no-status
    description: Other numbers are not a status, so the name decides.
    rules: [ENDING-5]
    examples:
      - {input: {thrown: {type: HostShutdown, status: 0}}, expect: {reason: aborted}}
      - {input: {thrown: {type: HostShutdown, status: 17}}, expect: {reason: aborted}}
      - {input: {thrown: {type: HostShutdown, status: 99}}, expect: {reason: aborted}}
      - {input: {thrown: {type: HostShutdown, status: 600}}, expect: {reason: aborted}}

  - id: an-inner-timeout
    description: A tool's own timeout is a failure, also when it arrives as an abort.
    rules: [ENDING-6]
    examples:
      - input: {thrown: {type: AbortError, family: cancellation, cause: {type: TimeoutError}}}
        expect: {reason: failed}
      - input: {thrown: {type: FetchAborted, cause: {type: Error, cause: {type: ReadTimeoutError}}}}
        expect: {reason: failed}
      - input: {thrown: {type: FetchAborted, cause: {type: Error}}}
        expect: {reason: aborted}
      - input: {thrown: {type: TurnSuperseded, cause: {type: TimeoutError}}}
        expect: {reason: cancelled}

  - id: groups
    description: A group says what its members say, and has their code if they agree.
    rules: [ENDING-7]
    examples:
      - input:
          thrown:
            type: Group
            message: unhandled errors
            members:
              - {type: KeyError, message: one}
              - {type: Inner, members: [{type: ValueError, message: two}, {type: Blank}]}
        expect: {reason: failed, error: one; two; Blank, code: Group}
      - input:
          thrown:
            type: Group
            members:
              - {type: First, family: declared, message: slow down, code: rate_limited}
              - {type: Second, family: declared, message: again, code: rate_limited}
        expect: {error: slow down; again, code: rate_limited, retryable: true}

  - id: a-long-error
    description: An error is kept whole up to the limit. Past it, the last word goes with the cut.
    rules: [ENDING-9]
    examples:
      - input: {thrown: {type: Error, message: {$repeat: ["😀", 16384]}}}
        expect: {error: {$repeat: ["😀", 16384]}}
      - input: {thrown: {type: Error, message: {$repeat: ["😀", 16385]}}}
        expect: {error: {$repeat: ["😀", 16381, "...", 1]}}
      - input: {thrown: {type: Error, message: {$repeat: [x, 500000]}}}
        expect: {error: {$repeat: [x, 16320, "...", 1]}}

  - id: a-secret-on-the-cut
    description: The half of a secret that comes before the cut does not show.
    rules: [ENDING-9]
    examples:
      - input: {thrown: {type: Error, message: {$repeat: [" ", 16370, "ghp_", 1, a, 40]}}}
        expect: {error: {$repeat: [" ", 16370, "...", 1]}}
      - input: {thrown: {type: Error, message: {$repeat: [" ", 16340, "pg://me:", 1, "!", 80, "@db", 1]}}}
        expect: {error: {$repeat: [" ", 16340, "pg://me:[REDACTED]...", 1]}}
