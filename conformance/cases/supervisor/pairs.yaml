# Every ordered pair of the six signals: the first comes at 100 ms, the second at 200 ms. The work
# ignores its interruption, so that the second signal finds it still in its grace period.
area: supervisor
op: supervisor
match: partial
cases:
  - id: completion-then-provider
    description: The run has ended, so the second changes nothing.
    rules: [SUPERVISOR-11]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore}
        - {at: 100, do: return, text: done}
        - {at: 200, do: throw, thrown: {type: Error, message: boom}}
      until: 5000
    expect:
      runs:
        - {terminal: ok/completion}

  - id: completion-then-idle
    description: The run has ended, so the second changes nothing.
    rules: [SUPERVISOR-11]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, idle_timeout_ms: 200}
        - {at: 100, do: return, text: done}
      until: 5000
    expect:
      runs:
        - {terminal: ok/completion}

  - id: completion-then-budget
    description: The run has ended, so the second changes nothing.
    rules: [SUPERVISOR-11]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, timeout_ms: 200}
        - {at: 100, do: return, text: done}
      until: 5000
    expect:
      runs:
        - {terminal: ok/completion}

  - id: completion-then-stop
    description: The run has ended, so the second changes nothing.
    rules: [SUPERVISOR-11]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore}
        - {at: 100, do: return, text: done}
        - {at: 200, do: stop}
      until: 5000
    expect:
      runs:
        - {terminal: ok/completion}

  - id: completion-then-supersede
    description: The run has ended, so the second changes nothing.
    rules: [SUPERVISOR-11]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore}
        - {at: 100, do: return, text: done}
        - {at: 200, do: run, run_id: b, key: chat}
      until: 5000
    expect:
      runs:
        - {terminal: ok/completion}
        - {reason: null}

  - id: provider-then-completion
    description: The run has ended, so the second changes nothing.
    rules: [SUPERVISOR-11]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore}
        - {at: 100, do: throw, thrown: {type: Error, message: boom}}
        - {at: 200, do: return, text: done}
      until: 5000
    expect:
      runs:
        - {terminal: failed/provider (boom)}

  - id: provider-then-idle
    description: The run has ended, so the second changes nothing.
    rules: [SUPERVISOR-11]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, idle_timeout_ms: 200}
        - {at: 100, do: throw, thrown: {type: Error, message: boom}}
      until: 5000
    expect:
      runs:
        - {terminal: failed/provider (boom)}

  - id: provider-then-budget
    description: The run has ended, so the second changes nothing.
    rules: [SUPERVISOR-11]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, timeout_ms: 200}
        - {at: 100, do: throw, thrown: {type: Error, message: boom}}
      until: 5000
    expect:
      runs:
        - {terminal: failed/provider (boom)}

  - id: provider-then-stop
    description: The run has ended, so the second changes nothing.
    rules: [SUPERVISOR-11]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore}
        - {at: 100, do: throw, thrown: {type: Error, message: boom}}
        - {at: 200, do: stop}
      until: 5000
    expect:
      runs:
        - {terminal: failed/provider (boom)}

  - id: provider-then-supersede
    description: The run has ended, so the second changes nothing.
    rules: [SUPERVISOR-11]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore}
        - {at: 100, do: throw, thrown: {type: Error, message: boom}}
        - {at: 200, do: run, run_id: b, key: chat}
      until: 5000
    expect:
      runs:
        - {terminal: failed/provider (boom)}
        - {reason: null}

  - id: idle-then-completion
    description: What the work does after a signal counts for nothing.
    rules: [SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, idle_timeout_ms: 100}
        - {at: 200, do: return, text: done}
      until: 5000
    expect:
      runs:
        - {terminal: timeout/idle (no activity within the idle timeout)}

  - id: idle-then-provider
    description: What the work does after a signal counts for nothing.
    rules: [SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, idle_timeout_ms: 100}
        - {at: 200, do: throw, thrown: {type: Error, message: boom}}
      until: 5000
    expect:
      runs:
        - {terminal: timeout/idle (no activity within the idle timeout)}

  - id: idle-then-budget
    description: An idle timeout is not sticky, so a sticky signal in the grace period wins.
    rules: [SUPERVISOR-3, SUPERVISOR-11]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, idle_timeout_ms: 100, timeout_ms: 200}
      until: 5000
    expect:
      runs:
        - {terminal: timeout/run_budget}

  - id: idle-then-stop
    description: An idle timeout is not sticky, so a sticky signal in the grace period wins.
    rules: [SUPERVISOR-3, SUPERVISOR-11]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, idle_timeout_ms: 100}
        - {at: 200, do: stop}
      until: 5000
    expect:
      runs:
        - {terminal: aborted/external}

  - id: idle-then-supersede
    description: An idle timeout is not sticky, so a sticky signal in the grace period wins.
    rules: [SUPERVISOR-3, SUPERVISOR-11]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, idle_timeout_ms: 100}
        - {at: 200, do: run, run_id: b, key: chat}
      until: 5000
    expect:
      runs:
        - {terminal: aborted/superseded}
        - {reason: null}

  - id: budget-then-completion
    description: What the work does after a signal counts for nothing.
    rules: [SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, timeout_ms: 100}
        - {at: 200, do: return, text: done}
      until: 5000
    expect:
      runs:
        - {terminal: timeout/run_budget}

  - id: budget-then-provider
    description: What the work does after a signal counts for nothing.
    rules: [SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, timeout_ms: 100}
        - {at: 200, do: throw, thrown: {type: Error, message: boom}}
      until: 5000
    expect:
      runs:
        - {terminal: timeout/run_budget}

  - id: budget-then-idle
    description: The first signal is sticky.
    rules: [SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, timeout_ms: 100, idle_timeout_ms: 200}
      until: 5000
    expect:
      runs:
        - {terminal: timeout/run_budget}

  - id: budget-then-stop
    description: The first signal is sticky.
    rules: [SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, timeout_ms: 100}
        - {at: 200, do: stop}
      until: 5000
    expect:
      runs:
        - {terminal: timeout/run_budget}

  - id: budget-then-supersede
    description: The first signal is sticky.
    rules: [SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, timeout_ms: 100}
        - {at: 200, do: run, run_id: b, key: chat}
      until: 5000
    expect:
      runs:
        - {terminal: timeout/run_budget}
        - {reason: null}

  - id: stop-then-completion
    description: What the work does after a signal counts for nothing.
    rules: [SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore}
        - {at: 100, do: stop}
        - {at: 200, do: return, text: done}
      until: 5000
    expect:
      runs:
        - {terminal: aborted/external}

  - id: stop-then-provider
    description: What the work does after a signal counts for nothing.
    rules: [SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore}
        - {at: 100, do: stop}
        - {at: 200, do: throw, thrown: {type: Error, message: boom}}
      until: 5000
    expect:
      runs:
        - {terminal: aborted/external}

  - id: stop-then-idle
    description: The first signal is sticky.
    rules: [SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, idle_timeout_ms: 200}
        - {at: 100, do: stop}
      until: 5000
    expect:
      runs:
        - {terminal: aborted/external}

  - id: stop-then-budget
    description: The first signal is sticky.
    rules: [SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, timeout_ms: 200}
        - {at: 100, do: stop}
      until: 5000
    expect:
      runs:
        - {terminal: aborted/external}

  - id: stop-then-supersede
    description: The first signal is sticky.
    rules: [SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore}
        - {at: 100, do: stop}
        - {at: 200, do: run, run_id: b, key: chat}
      until: 5000
    expect:
      runs:
        - {terminal: aborted/external}
        - {reason: null}

  - id: supersede-then-completion
    description: What the work does after a signal counts for nothing.
    rules: [SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore}
        - {at: 100, do: run, run_id: b, key: chat}
        - {at: 200, do: return, text: done}
      until: 5000
    expect:
      runs:
        - {terminal: aborted/superseded}
        - {reason: null}

  - id: supersede-then-provider
    description: What the work does after a signal counts for nothing.
    rules: [SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore}
        - {at: 100, do: run, run_id: b, key: chat}
        - {at: 200, do: throw, thrown: {type: Error, message: boom}}
      until: 5000
    expect:
      runs:
        - {terminal: aborted/superseded}
        - {reason: null}

  - id: supersede-then-idle
    description: The first signal is sticky.
    rules: [SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, idle_timeout_ms: 200}
        - {at: 100, do: run, run_id: b, key: chat}
      until: 5000
    expect:
      runs:
        - {terminal: aborted/superseded}
        - {reason: null}

  - id: supersede-then-budget
    description: The first signal is sticky.
    rules: [SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore, timeout_ms: 200}
        - {at: 100, do: run, run_id: b, key: chat}
      until: 5000
    expect:
      runs:
        - {terminal: aborted/superseded}
        - {reason: null}

  - id: supersede-then-stop
    description: The first signal is sticky.
    rules: [SUPERVISOR-3]
    input:
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore}
        - {at: 100, do: run, run_id: b, key: chat}
        - {at: 200, do: stop}
      until: 5000
    expect:
      runs:
        - {terminal: aborted/superseded}
        - {reason: null}
