area: turns
op: turns
match: partial
cases:
  - id: another-keys-run-id
    description: Whether Ann's run is starting, working, ended or elsewhere, Bob is refused it, and so is a caller with no key.
    rules: [TURN-18]
    input:
      ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: far, key: ann}}
        - {at: 0, do: outage, mode: stall}
        - &ann {at: 10, do: submit, run_id: a, key: ann}
        - &bob {at: 10, do: submit, run_id: a, key: bob}
        - {at: 20, do: restore}
        - {<<: *bob, at: 30}
        - {at: 40, do: return, text: For Ann}
        - {<<: *bob, at: 50}
        - {<<: *bob, at: 50, run_id: far}
        - {at: 60, do: submit, run_id: a}
        - {<<: *ann, at: 70}
      until: 200
    expect:
      runs:
        - {output: For Ann}
        - &refused {raised: already_started, submitted: null, output: null}
        - *refused
        - *refused
        - *refused
        - *refused
        - {submitted: {is_new: false}, output: For Ann}

  - id: without-a-ledger
    description: An open run's id is refused to another key there too.
    rules: [TURN-18]
    input: {timeline: [*ann, *bob], until: 100}
    expect: {runs: [{began_at: 10}, *refused]}

  - id: another-keys-approval
    description: Before Ann has approved and after, Bob is told only that he cannot resume it.
    rules: [TURN-18, TURN-9, TURN-10]
    input:
      ledger: *ledger
      timeline:
        - *ann
        - {at: 20, do: request_input, requests: [{id: r}]}
        - {at: 20, do: return}
        - &by-bob {at: 30, do: submit, run_id: x, key: bob, resumes: a}
        - {at: 30, do: submit, run_id: y, resumes: a}
        - {at: 40, do: submit, run_id: b, key: ann, resumes: a, input: {r: true}}
        - {<<: *by-bob, at: 50}
        - {at: 60, do: return, run_id: b, text: Refunded}
        - {<<: *by-bob, at: 70}
        - {at: 70, do: submit, run_id: y, resumes: a}
      until: 200
    expect:
      runs:
        - {code: input_required}
        - &not {raised: not_resumable, submitted: null, output: null}
        - *not
        - {output: Refunded}
        - *not
        - *not
        - *not

  - id: a-reader-of-a-pruned-run
    description: It is not given the events of another key's run that has taken the id.
    rules: [LOG-11, TURN-18]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: far, key: ann}}
        - {at: 10, do: attach, run_id: far}
        - {at: 20, do: elsewhere, step: {do: finish, run_id: far, terminal: ok/completion}}
        - {at: 30, do: elsewhere, step: {do: prune, before: "2000-01-01T00:00:00.000Z"}}
        - {at: 40, do: elsewhere, step: {do: start, run_id: far, key: bob}}
        - {at: 50, do: elsewhere, step: {do: finish, run_id: far, terminal: ok/completion, output: For Bob}}
      until: 500
    expect: {attachments: [{events: [], raised: run_deleted}]}

  - id: an-id-that-is-used-again
    description: Bob's run takes the id of Ann's pruned one. It gets none of her inputs.
    rules: [TURN-18]
    op: ledger
    steps:
      - {do: start, run_id: m1, key: ann, input: Her secret, deliver: true}
      - {do: start, run_id: m2, key: ann}
      - {do: finish, run_id: m2, terminal: ok/completion, code: input_required}
      - {at: 20, do: prune, before: "2026-01-01T00:00:00.010Z", expect: 1}
      - {do: start, run_id: m2, key: bob, input: His}
      - {do: inputs, run_id: m2, expect: [His]}
