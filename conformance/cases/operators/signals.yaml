area: operators
op: operators
match: partial
cases:
  - id: a-masked-error
    description: The error that a stop brings about is on record, and loses. The interruption itself is no error.
    rules: [OPERATOR-14]
    input:
      ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: run, run_id: a, on_interrupt: ignore}
        - {at: 0, do: run, run_id: b}
        - {at: 0, do: run, run_id: c, on_interrupt: ignore}
        - {at: 10, do: stop, run_id: a}
        - {at: 10, do: stop, run_id: b}
        - {at: 10, do: stop, run_id: c}
        - {at: 20, do: throw, run_id: a, thrown: {type: Error, message: socket closed}}
        - {at: 20, do: throw, run_id: c, thrown: {type: APIUserAbortError}}
      until: 100
    expect:
      runs:
        - {reason: cancelled, history: [aborted/external, failed/provider (socket closed), aborted/external]}
        - &plain {reason: cancelled, history: [aborted/external, aborted/external]}
        - *plain

  - id: a-masked-error-never-wins
    description: It would replace a success that was reported from outside, so it is left out.
    rules: [OPERATOR-14]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, run_id: a, on_interrupt: ignore}
        - {at: 10, do: elsewhere, step: {do: observe, run_id: a, terminal: ok/completion}}
        - {at: 200, do: throw, run_id: a, thrown: {type: Error, message: socket closed}}
      until: 300
    expect: {runs: [{reason: completed, history: [ok/completion, ok/completion]}]}

  - id: a-stop-while-a-child-winds-down
    description: The provider failed first, and the history says so.
    rules: [OPERATOR-15]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, run_id: a}
        - {at: 1, do: run, run_id: b, parent: a, on_interrupt: ignore}
        - {at: 10, do: throw, run_id: a, thrown: {type: Error, message: overloaded}}
        - {at: 20, do: stop, run_id: a}
        - {at: 30, do: return, run_id: b}
      until: 100
    expect:
      runs:
        - {reason: cancelled, history: [failed/provider (overloaded), aborted/external, failed/provider (overloaded)]}
        - {reason: cancelled}
