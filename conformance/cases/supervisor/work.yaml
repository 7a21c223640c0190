area: supervisor
op: supervisor
match: partial
cases:
  - id: returns-a-value
    description: What the work returns is the output, even if it also emitted.
    rules: [SUPERVISOR-1]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 100}
        - {at: 10, do: emit, text: draft}
        - {at: 20, do: return, text: final}
      until: 5000
    expect:
      runs:
        - {reason: completed, output: final, error: null, terminal: ok/completion, interrupted_at: null, ended_at: 20}

  - id: only-emits
    description: Work that returns nothing has its emitted text as output.
    rules: [SUPERVISOR-1, SUPERVISOR-4]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: emit, text: Hel}
        - {at: 20, do: emit, text: lo 🙂}
        - {at: 30, do: return}
      until: 5000
    expect:
      runs:
        - {reason: completed, output: Hello 🙂}

  - id: empty-against-absent
    description: An empty return value is an output. Nothing at all is none.
    rules: [SUPERVISOR-1, SUPERVISOR-4]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: run, run_id: b}
        - {at: 10, do: emit, text: draft}
        - {at: 10, do: return, text: ""}
        - {at: 10, do: emit, run_id: b, text: ""}
        - {at: 10, do: return, run_id: b}
      until: 5000
    expect:
      runs:
        - {reason: completed, output: ""}
        - {reason: completed, output: null}

  - id: chunk-with-no-content
    description: An emit with no text is no error, and no activity either.
    rules: [SUPERVISOR-6]
    input:
      timeline:
        - {at: 0, do: run, idle_timeout_ms: 50}
        - {at: 10, do: emit, text: Hel}
        - {at: 40, do: emit}
      until: 5000
    expect:
      runs:
        - {terminal: timeout/idle (no activity within the idle timeout), output: Hel, interrupted_at: 60}

  - id: provider-error
    description: An error fails the run, keeps the partial output, and has its key masked.
    rules: [SUPERVISOR-2, SUPERVISOR-4]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: emit, text: Hel}
        - {at: 20, do: throw, thrown: {type: AuthenticationError, message: bad key sk-test-0123456789}}
      until: 5000
    expect:
      runs:
        - {reason: failed, output: Hel, error: "bad key [REDACTED]", terminal: "failed/provider (bad key [REDACTED])"}

  - id: nested-timeout
    description: A tool's own timeout is not the run's budget.
    rules: [SUPERVISOR-2]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 100}
        - {at: 50, do: throw, thrown: {type: TimeoutError}}
      until: 5000
    expect:
      runs:
        - {reason: failed, error: TimeoutError, ended_at: 50}

  - id: named-errors
    description: With no signal, and a supervisor that is not strict, an error's name decides.
    rules: [SUPERVISOR-2]
    input:
      strict: false
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: run, run_id: b}
        - {at: 0, do: run, run_id: c}
        - {at: 10, do: throw, thrown: {type: TurnSuperseded}}
        - {at: 10, do: throw, run_id: b, thrown: {type: DrainError}}
        - {at: 10, do: throw, run_id: c, thrown: {type: HardTimeout}}
      until: 5000
    expect:
      runs:
        - {reason: cancelled, terminal: aborted/external}
        - {reason: aborted, terminal: aborted/external (shutdown)}
        - {reason: hard_timeout, terminal: timeout/run_budget}

  - id: classify-hook
    description: The caller's hook decides an error, but never overrules a signal.
    rules: [SUPERVISOR-2, SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, classify: aborted/superseded}
        - {at: 0, do: run, run_id: b, classify: aborted/superseded, timeout_ms: 20, on_interrupt: throw}
        - {at: 10, do: throw, thrown: {type: Error}}
      until: 5000
    expect:
      runs:
        - {terminal: aborted/superseded}
        - {terminal: timeout/run_budget}

  - id: classify-gives-an-outcome
    description: A hook can complete the run with a fallback. Any other outcome keeps what was emitted.
    rules: [SUPERVISOR-2, SUPERVISOR-4]
    input:
      timeline:
        - {at: 0, do: run, classify: {reason: completed, output: fallback}}
        - {at: 0, do: run, run_id: b, classify: {reason: failed, error: quota, output: fallback}}
        - {at: 5, do: emit, run_id: b, text: Hel}
        - {at: 10, do: throw, thrown: {type: Error}}
        - {at: 10, do: throw, run_id: b, thrown: {type: Error}}
      until: 5000
    expect:
      runs:
        - {terminal: ok/completion, output: fallback}
        - {terminal: failed/provider (quota), output: Hel}

  - id: bad-durations
    description: A duration is positive and finite, or null.
    rules: [SUPERVISOR-13]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 0}
        - {at: 0, do: run, idle_timeout_ms: -1}
        - {at: 0, do: run, grace_ms: "5"}
        - {at: 0, do: run, timeout_ms: true}
        - {at: 0, do: run, timeout_ms: null, idle_timeout_ms: 1e15}
      until: 5000
    expect:
      runs:
        - {raised: invalid_duration, began_at: null}
        - {raised: invalid_duration, began_at: null}
        - {raised: invalid_duration, began_at: null}
        - {raised: invalid_duration, began_at: null}
        - {raised: null, began_at: 0, ended_at: null}

  - id: id-in-use
    description: A second run with a live run's id is refused. With no ledger, the id is free afterwards.
    rules: [SUPERVISOR-13]
    input:
      timeline:
        - {at: 0, do: run, key: chat}
        - {at: 10, do: run, key: chat}
        - {at: 20, do: return, text: first}
        - {at: 30, do: run}
        - {at: 40, do: return, text: second}
      until: 5000
    expect:
      runs:
        - {reason: completed, output: first}
        - {raised: already_started, began_at: null}
        - {reason: completed, output: second}
