area: supervisor
op: supervisor
match: partial
cases:
  - id: whatever-the-work-does-next
    description: After a stop, the work may end, return or throw. The run is cancelled.
    rules: [SUPERVISOR-3, SUPERVISOR-8]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: run, run_id: b, on_interrupt: return}
        - {at: 0, do: run, run_id: c, on_interrupt: throw}
        - {at: 5, do: emit, text: Hel}
        - {at: 10, do: stop, detail: user /stop}
        - {at: 10, do: stop, run_id: b}
        - {at: 10, do: stop, run_id: c}
      until: 5000
    expect:
      runs:
        - {reason: cancelled, output: Hel, terminal: aborted/external (user /stop), interrupted_at: 10}
        - {reason: cancelled, output: null}
        - {reason: cancelled, error: null}
      stops: [true, true, true]

  - id: by-key
    description: A stop by key touches only that key's runs.
    rules: [SUPERVISOR-8, SUPERVISOR-9]
    input:
      timeline:
        - {at: 0, do: run, key: chat}
        - {at: 0, do: run, run_id: b, key: other}
        - {at: 0, do: run, run_id: chat}
        - {at: 10, do: stop, key: chat}
      until: 5000
    expect:
      runs:
        - {reason: cancelled}
        - {reason: null, interrupted_at: null}
        - {reason: null, interrupted_at: null}
      stops: [true]

  - id: no-effect
    description: A second stop, a late one and one for an unknown run say that they did nothing.
    rules: [SUPERVISOR-8]
    input:
      timeline:
        - {at: 0, do: stop}
        - {at: 0, do: stop, key: chat}
        - {at: 10, do: run, key: chat, on_interrupt: ignore}
        - {at: 20, do: stop}
        - {at: 30, do: stop}
        - {at: 40, do: return}
        - {at: 50, do: stop}
      until: 5000
    expect:
      runs:
        - {reason: cancelled, began_at: 10, interrupted_at: 20}
      stops: [false, false, true, false, false]

  - id: newer-turn
    description: The newer turn begins at once, and the older one's end does not disturb it.
    rules: [SUPERVISOR-9]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, grace_ms: 50}
        - {at: 5, do: emit, text: Hel}
        - {at: 10, do: run, run_id: b, key: chat}
        - {at: 100, do: run, run_id: c, key: chat}
        - {at: 200, do: return, run_id: c, text: Hi}
      until: 5000
    expect:
      runs:
        - {reason: cancelled, output: Hel, terminal: aborted/superseded, ended_at: 60}
        - {terminal: aborted/superseded, began_at: 10, interrupted_at: 100}
        - {reason: completed, output: Hi}

  - id: old-timers
    description: The deadlines of a finished run do not reach a later run with its id and key.
    rules: [SUPERVISOR-9]
    input:
      timeline:
        - {at: 0, do: run, key: chat, timeout_ms: 100, idle_timeout_ms: 50}
        - {at: 10, do: return}
        - {at: 20, do: run, key: chat}
        - {at: 500, do: return}
      until: 5000
    expect:
      runs:
        - {reason: completed}
        - {reason: completed, interrupted_at: null}

  - id: drain
    description: A drain aborts open runs and later ones, and leaves a user's stop as it is.
    rules: [SUPERVISOR-10]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: run, run_id: b, on_interrupt: ignore}
        - {at: 5, do: emit, text: Hel}
        - {at: 5, do: stop, run_id: b}
        - {at: 10, do: drain}
        - {at: 20, do: run, run_id: c}
      until: 5000
    expect:
      runs:
        - {reason: aborted, output: Hel, terminal: aborted/external (shutdown), ended_at: 10}
        - {reason: cancelled}
        - {reason: aborted, began_at: null, ended_at: 20}
