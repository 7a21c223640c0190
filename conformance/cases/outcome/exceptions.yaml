area: outcome
op: outcome.from_exception
match: partial
cases:
  - id: hard-timeout
    description: Names that speak of the run's own budget.
    rules: [OUTCOME-5, OUTCOME-9]
    examples:
      - {input: {thrown: {type: HardTimeout, message: boom}}, expect: {reason: hard_timeout, error: null, terminal: null}}
      - {input: {thrown: {type: RunTimeoutError, message: boom}}, expect: {reason: hard_timeout, error: null, terminal: null}}
      - {input: {thrown: {type: AgentBUDGETTIMEOUT, message: boom}}, expect: {reason: hard_timeout, error: null, terminal: null}}

  - id: cancelled
    description: Names that speak of a stop or a newer turn.
    rules: [OUTCOME-5, OUTCOME-9]
    examples:
      - {input: {thrown: {type: TurnSuperseded, message: boom}}, expect: {reason: cancelled, error: null}}
      - {input: {thrown: {type: UserInterrupt, message: boom}}, expect: {reason: cancelled, error: null}}
      - {input: {thrown: {type: JobCancelledError, message: boom}}, expect: {reason: cancelled, error: null}}

  - id: aborted
    description: Names that speak of the host going down.
    rules: [OUTCOME-5, OUTCOME-9]
    examples:
      - {input: {thrown: {type: RunAborted, message: boom}}, expect: {reason: aborted, error: null}}
      - {input: {thrown: {type: HostAbortError, message: boom}}, expect: {reason: aborted, error: null}}
      - {input: {thrown: {type: AbortErrorOnHost, message: boom}}, expect: {reason: aborted, error: null}}
      - {input: {thrown: {type: DrainError, message: boom}}, expect: {reason: aborted, error: null}}
      - {input: {thrown: {type: ShutdownRequested, message: boom}}, expect: {reason: aborted, error: null}}

  - id: failed
    description: Any other name fails. A tool's own timeout is not the run's budget.
    rules: [OUTCOME-5, OUTCOME-9]
    examples:
      - {input: {thrown: {type: ValueError, message: boom}}, expect: {reason: failed, error: boom}}
      - {input: {thrown: {type: TimeoutError, message: boom}}, expect: {reason: failed, error: boom}}
      - {input: {thrown: {type: APITimeoutError, message: boom}}, expect: {reason: failed, error: boom}}
      - {input: {thrown: {type: CanceledError, message: boom}}, expect: {reason: failed, error: boom}}

  - id: first-row-wins
    description: A name with fragments from two rows goes by the earlier row.
    rules: [OUTCOME-5]
    examples:
      - {input: {thrown: {type: CancelledByHardTimeout, message: boom}}, expect: {reason: hard_timeout}}
      - {input: {thrown: {type: ShutdownInterrupt, message: boom}}, expect: {reason: cancelled}}

  - id: keeps-partial-output
    description: The caller's partial output is kept.
    rules: [OUTCOME-5]
    input: {thrown: {type: DrainError}, output: Hel}
    expect: {reason: aborted, output: Hel, succeeded: false}

  - id: own-type-only
    description: A client's timeout has a cancellation among its causes, and is still no cancel.
    rules: [OUTCOME-6]
    input:
      thrown:
        type: APITimeoutError
        message: cancelled on shutdown
        cause: {type: AbortError, family: cancellation}
    expect: {reason: failed, error: cancelled on shutdown}

  - id: operating-system-errors
    description: An aborted connection is a lost request, not a shutdown.
    rules: [OUTCOME-7]
    examples:
      - {input: {thrown: {type: ConnectionAbortedError, family: os, message: boom}}, expect: {reason: failed, error: boom}}
      - {input: {thrown: {type: InterruptedError, family: os, message: boom}}, expect: {reason: failed, error: boom}}

  - id: the-languages-cancellation
    description: The language's own way to cancel is a cancel, though its name says `abort`.
    rules: [OUTCOME-8]
    examples:
      - {input: {thrown: {type: AbortError, family: cancellation}}, expect: {reason: cancelled, error: null}}
      - {input: {thrown: {type: APIUserAbortError, family: cancellation}}, expect: {reason: cancelled, error: null}}

  - id: only-the-whole-name
    description: A name that merely contains a cancellation's goes by its fragment, `abort`.
    rules: [OUTCOME-5, OUTCOME-8]
    examples:
      - {input: {thrown: {type: HostAPIUserAbortError}}, expect: {reason: aborted}}
      - {input: {thrown: {type: APIUserAbortErrorOnHost}}, expect: {reason: aborted}}

  - id: empty-message
    description: An error with no message is reported by its type's name.
    rules: [OUTCOME-9]
    examples:
      - {input: {thrown: {type: TimeoutError}}, expect: {reason: failed, error: TimeoutError}}
      - {input: {thrown: {type: Error}}, expect: {reason: failed, error: Error}}

  - id: error-quotes-a-key
    description: A key that the provider quotes does not reach the outcome.
    rules: [OUTCOME-10]
    input: {thrown: {type: AuthenticationError, message: "Incorrect API key provided: sk-test-0123456789"}}
    expect: {reason: failed, error: "Incorrect API key provided: [REDACTED]"}
