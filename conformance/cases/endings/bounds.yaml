area: endings
op: ending.from_exception
match: partial
cases:
  - id: ten-causes
    description: A timeout counts as the tenth cause, and not as the eleventh.
    rules: [ENDING-6]
    examples:
      - input:
          thrown: &timeout-is-tenth
            {type: FetchAborted, cause: {type: A, cause: {type: B, cause: {type: C, cause: {type: D, cause:
            {type: E, cause: {type: F, cause: {type: G, cause: {type: H, cause: {type: I, cause:
            {type: TimeoutError}}}}}}}}}}}
        expect: {reason: failed}
      - input: {thrown: {type: FetchAborted, cause: *timeout-is-tenth}}
        expect: {reason: aborted}

  - id: a-hundred-members
    description: The member after the hundredth adds nothing to the message, and has no say in the code.
    rules: [ENDING-7]
    input:
      thrown:
        type: Group
        members:
          - &ten {type: Inner, members: [&x {type: KeyError, message: x}, *x, *x, *x, *x, *x, *x, *x, *x, *x]}
          - {type: Inner, members: [*ten, *ten, *ten, *ten, *ten, *ten, *ten, *ten, *ten]}
          - {type: ValueError, message: one too many}
    expect: {error: {$repeat: ["x; ", 99, x, 1]}, code: KeyError}

  - id: not-quite-a-timeout
    description: A cause is a timeout only if its name ends so.
    rules: [ENDING-6]
    input: {thrown: {type: AbortError, family: cancellation, cause: {type: TimeoutErrorPage}}}
    expect: {reason: cancelled}

  - id: codes-that-are-no-sql-state
    description: A code of another length, or one without a digit, is no status, so the name decides.
    rules: [ENDING-5]
    examples:
      - {input: {thrown: {type: HostShutdown, code: EPIPE}}, expect: {reason: aborted}}
      - {input: {thrown: {type: HostShutdown, code: E57P01}}, expect: {reason: aborted}}
      - {input: {thrown: {type: HostShutdown, code: "1"}}, expect: {reason: aborted}}
      - {input: {thrown: {type: HostShutdown, code: "429"}}, expect: {reason: aborted}}

  - id: a-very-long-name
    description: A code is an id, so a type's name that is too long for one is cut.
    rules: [ENDING-4, SDK-7]
    input: {thrown: {type: {$repeat: [E, 513]}}}
    expect: {reason: failed, code: {$repeat: [E, 512]}}

  - id: a-plain-error
    description: The most common type has its name as its code too.
    rules: [ENDING-4]
    input: {thrown: {type: Error, message: boom}}
    expect: {code: Error}

  - id: longer-once-redacted
    description: An error that fits is still cut if the masks make it too long.
    rules: [ENDING-9]
    examples:
      - input: {thrown: {type: Error, message: {$repeat: ["token=a", 1, " ", 16368]}}}
        expect: {error: {$repeat: ["token=[REDACTED]", 1, " ", 16368]}}
      - input: {thrown: {type: Error, message: {$repeat: ["token=a", 1, " ", 16369]}}}
        expect: {error: {$repeat: ["token=[REDACTED]", 1, " ", 16365, "...", 1]}}

  - id: shorter-once-redacted
    description: An error that is too long is cut even if the masks would make it fit, and keeps its own `@`.
    rules: [ENDING-9]
    input: {thrown: {type: Error, message: {$repeat: ["@ token=", 1, a, 16370, " ", 1, "Ab_9*.:-", 1]}}}
    expect: {error: "@ token=[REDACTED] ..."}

  - id: the-note-of-a-blank-error
    description: An error with no message is noted by its type alone.
    rules: [ENDING-8]
    op: live
    input:
      ledger: {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      strict: false
      timeline: [{at: 0, do: run}, {at: 10, do: throw, thrown: {type: PoolDrained}}]
      until: 100
    expect:
      runs: [{history: [failed/provider (PoolDrained), aborted/external (shutdown)]}]
