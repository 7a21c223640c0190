area: turns
op: ledger
match: partial
cases:
  - id: an-approval-works-once
    description: The message that overtook a paused run is pruned. A resumer stays for as long as its paused run is owed or parked.
    rules: [TURN-17]
    steps:
      - {do: start, run_id: a, key: ann, deliver: true}
      - &pause {do: finish, run_id: a, terminal: ok/completion, code: input_required}
      - {do: start, run_id: b, key: bob, deliver: true}
      - {<<: *pause, run_id: b}
      - {do: start, run_id: c, deliver: true}
      - {<<: *pause, run_id: c}
      - {do: start, run_id: d, key: dan, deliver: true}
      - {<<: *pause, run_id: d}
      - {do: claim, limit: 4}
      - {do: postpone, run_id: a, attempt: 1, error: down, max_attempts: 1}
      - {at: 10, do: start, run_id: a2, key: ann, resumes: a}
      - {do: start, run_id: b2, key: bob}
      - {do: start, run_id: c2, resumes: c}
      - &finish {do: finish, run_id: a2, terminal: ok/completion}
      - {<<: *finish, run_id: b2}
      - {<<: *finish, run_id: c2}
      - {at: 100, do: prune, before: &then "2026-01-01T00:00:00.050Z", expect: 1}
      - {do: start, run_id: x, key: ann, resumes: a, refuse: &again {code: already_resumed}}
      - {do: start, run_id: x, key: bob, resumes: b, refuse: &not {code: not_resumable}}
      - {do: start, run_id: x, resumes: c, refuse: *again}
      - {do: start, run_id: x, key: dan, resumes: d, expect: {resumes: d}}
      - {do: acknowledge, run_id: b, attempt: 1}
      - {do: acknowledge, run_id: c, attempt: 1}
      - &prune {at: 100, do: prune, before: *then, expect: 3}
      - {do: start, run_id: y, resumes: c, refuse: *not}

  - id: closed-in-an-export
    description: A copy of the ledger refuses the approval too.
    rules: [TURN-17]
    steps:
      - do: import
        rows:
          - run_id: a
            key: ann
            terminal: ok/completion
            status: success
            sealed: true
            created_at: &first "2026-01-01T00:00:00.000Z"
            started_at: *first
            updated_at: *first
            sealed_at: *first
            lease_ms: 30000
            code: input_required
            closed_by: a2
            history: [{kind: ok, source: completion, at: *first, late: false}]
      - {do: start, run_id: x, key: ann, resumes: a, refuse: *not}

  - id: a-burst-that-is-owed-its-reply
    description: Its earlier runs stay until the last has been delivered, and then all go.
    rules: [TURN-17]
    steps:
      - {do: start, run_id: m1, key: chat, input: one}
      - {do: start, run_id: m2, key: chat, input: two}
      - {do: start, run_id: m3, key: chat, input: three, deliver: true}
      - {<<: *finish, run_id: m1}
      - {<<: *finish, run_id: m2}
      - {<<: *prune, expect: 0}
      - {<<: *finish, run_id: m3}
      - {<<: *prune, before: &later "2026-01-01T00:00:01.000Z", expect: 0}
      - {do: claim, expect: [{inputs: [one, two, three]}]}
      - {do: acknowledge, run_id: m3, attempt: 1}
      - {<<: *prune, before: *later}

  - id: a-paused-run-whose-answer-is-at-work
    description: That work may still read what was asked, and what was said before.
    rules: [TURN-17]
    steps:
      - {do: start, run_id: m1, key: chat, input: one}
      - {do: start, run_id: a, key: chat, input: two}
      - {<<: *finish, run_id: m1}
      - *pause
      - {do: start, run_id: a2, key: chat, resumes: a}
      - {<<: *prune, expect: 0}
      - *finish
      - {<<: *prune, before: *later}

  - id: a-child-that-is-owed-a-delivery
    description: Its ancestors stay too, so that an erasure of their key still finds it.
    rules: [TURN-17, ERASE-1]
    steps:
      - {do: start, run_id: a, key: ann}
      - {do: start, run_id: child, parent: a}
      - {do: start, run_id: grandchild, parent: child, input: secret, deliver: true}
      - {do: start, run_id: sibling, parent: a}
      - {<<: *finish, run_id: sibling}
      - {<<: *finish, run_id: grandchild}
      - {<<: *finish, run_id: child}
      - {<<: *finish, run_id: a}
      - {<<: *prune, expect: 1}
      - {do: erase, key: ann, expect: 3}
      - *prune
