area: turns
op: ledger
match: partial
cases:
  - id: turns-decide-and-not-times
    description: A start that waited for its key's lock has read the clock before the start that it follows.
    rules: [TURN-19, TURN-15]
    steps:
      - {at: 50, do: start, run_id: m1, key: ann}
      - {at: 20, do: start, run_id: m2, key: ann}
      - {at: 60, do: finish, run_id: m2, terminal: ok/completion, code: input_required, expect: {code: input_required}}
      - {at: 90, do: start, run_id: b1, key: bob}
      - {do: finish, run_id: b1, terminal: ok/completion, code: input_required}
      - {at: 80, do: start, run_id: b2, key: bob}
      - {at: 99, do: start, run_id: b3, key: bob, resumes: b1, refuse: {code: not_resumable}}

  - id: an-answer-that-a-drain-turns-away
    description: It leaves the request open for another process.
    rules: [TURN-19]
    op: turns
    input:
      ledger: {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: x, key: ann}}
        - {at: 0, do: elsewhere, step: {do: finish, run_id: x, terminal: ok/completion, code: input_required}}
        - {at: 10, do: drain}
        - {at: 20, do: run, key: ann, resumes: x, deliver: true}
        - {at: 30, do: elsewhere, step: {do: start, run_id: y, key: ann, resumes: x}}
      until: 100
    expect:
      runs: [{reason: aborted}]
      answers: [{}, {}, {resumes: x}]
