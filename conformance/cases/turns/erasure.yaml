area: turns
op: ledger
match: partial
cases:
  - id: whose-runs
    description: Those of a key, or with all the tags, and their descendants. Each counts once.
    rules: [ERASE-1]
    steps:
      - {do: start, run_id: a, key: ann, tags: {user: ann, plan: free}, input: 1}
      - {do: start, run_id: child, parent: a, input: 2}
      - {do: start, run_id: grandchild, parent: child, input: 3}
      - {do: start, run_id: b, key: bob, tags: {user: bob, plan: free}, input: 4}
      - {do: start, run_id: c, key: work, tags: {user: ann}, input: 5}
      - {do: erase, refuse: &nothing {code: nothing_selected, field: key}}
      - {do: erase, tags: {}, refuse: *nothing}
      - {do: erase, key: bob, tags: {user: ann}, expect: 0}
      - {do: erase, key: ann, expect: 3}
      - {do: inputs, run_id: grandchild, expect: []}
      - {do: erase, tags: {user: ann}, expect: 1}
      - {do: runs, status: cancelled, expect: [{run_id: a}, {run_id: c}, {run_id: child}, {run_id: grandchild}]}
      - {do: history, run_id: a, expect: [{kind: aborted, source: external}]}
      - {do: inputs, run_id: b, expect: [4]}

  - id: what-goes-and-what-stays
    description: The export has no text left. A shutdown is still a shutdown, and a claim that was out can save nothing.
    rules: [ERASE-2]
    steps:
      - {do: start, run_id: a, key: ann, tags: {plan: free}, input: secret, deliver: true, keep_events_ms: 9000}
      - {do: append_events, run_id: a, events: [{number: 1, type: text, message: 1, text: secret}]}
      - {do: observe, run_id: a, terminal: failed/provider (secret)}
      - do: finish
        run_id: a
        terminal: aborted/external (shutdown)
        output: secret
        requests: [{id: r, message: secret}]
        usage: {by_model: {m: {input_tokens: 7}}}
      - {do: claim, claim_ms: 10}
      - {do: save, run_id: a, attempt: 1, progress: secret}
      - {do: postpone, run_id: a, attempt: 1, error: secret}
      - {at: 1000, do: claim}
      - {do: erase, key: ann, expect: 1}
      - {do: save, run_id: a, attempt: 2, progress: secret, refuse: {code: claim_lost}}
      - {at: 99000, do: claim, expect: []}
      - {do: events, run_id: a, expect: [{number: 2, outcome: {reason: aborted, output: null, output_missing: true}}]}
      - do: export
        expect:
          - >-
            {"run_id":"a","key":"ann","terminal":{"kind":"aborted","source":"external","detail":"shutdown"},"status":"cancelled","sealed":true,"created_at":"2026-01-01T00:00:00.000Z","started_at":"2026-01-01T00:00:00.000Z","updated_at":"2026-01-01T00:00:00.000Z","sealed_at":"2026-01-01T00:00:00.000Z","lease_ms":30000,"lease_expires_at":null,"tags":{"plan":"free"},"delivery":"discarded","attempts":2,"erased_at":"2026-01-01T00:00:01.000Z","usage":{"input_tokens":7,"output_tokens":0,"cache_read_tokens":0,"cache_write_tokens":0,"reasoning_tokens":0,"unmeasured":0,"by_model":{"m":{"input_tokens":7,"output_tokens":0,"cache_read_tokens":0,"cache_write_tokens":0,"reasoning_tokens":0}}},"turn":1767225600000,"event_count":1,"history":[{"kind":"failed","source":"provider","detail":null,"at":"2026-01-01T00:00:00.000Z","late":false},{"kind":"aborted","source":"external","detail":"shutdown","at":"2026-01-01T00:00:00.000Z","late":false}]}

  - id: nothing-comes-back
    description: Not through a late signal, a child that starts later, an approval or an older export.
    rules: [ERASE-3]
    steps:
      - {do: start, run_id: a, key: ann, input: secret}
      - {do: finish, run_id: a, terminal: ok/completion, code: input_required}
      - {do: erase, key: ann}
      - {do: start, run_id: b, key: ann, resumes: a, refuse: {code: not_resumable}}
      - {do: observe, run_id: a, terminal: failed/provider (secret)}
      - {do: history, run_id: a, expect: [{kind: ok}, {kind: failed, detail: null, late: true}]}
      - {do: start, run_id: child, parent: a, input: secret, keep_events_ms: 9000, deliver: true}
      - {do: append_events, run_id: child, events: [{number: 1, type: text, message: 1, text: secret}], expect: false}
      - {do: finish, run_id: child, terminal: failed/provider (secret), output: secret}
      - {do: outcome, run_id: child, expect: {terminal: failed/provider, output: null, output_missing: true}}
      - {do: inputs, run_id: child, expect: []}
      - {do: claim, expect: []}
      - {at: 99000, do: expire_events, expect: 0}
      - do: import
        rows:
          - run_id: a
            key: ann
            sealed: false
            created_at: &then "2026-01-01T00:00:00.000Z"
            started_at: *then
            updated_at: *then
            lease_ms: 30000
            lease_expires_at: "2026-01-01T00:00:30.000Z"
            input: secret
            history: []
        expect: {unchanged: 1}
      - {do: inputs, run_id: a, expect: []}

  - id: a-run-at-work
    description: It is stopped. Its owner stores its usage, and none of its text, and it is not delivered.
    rules: [ERASE-1, ERASE-3]
    op: turns
    input:
      ledger: {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      keep_events_ms: 9000
      timeline:
        - {at: 0, do: deliver}
        - {at: 0, do: submit, key: ann, input: secret, deliver: true}
        - {at: 10, do: emit, text: secret}
        - {at: 20, do: elsewhere, step: {do: erase, key: ann}}
        - {at: 30, do: emit, text: secret}
        - {at: 30, do: add_usage, model: m, counts: {input_tokens: 7}}
        - {at: 900, do: elsewhere, step: {do: events, run_id: a}}
      until: 1000
    expect:
      runs: [{reason: cancelled, interrupted_at: 100}]
      answers: [1, [{number: 3, outcome: {output: null, output_missing: true, usage: {input_tokens: 7}}}]]
      deliveries: []

  - id: one-user-of-a-group-chat
    description: What she said is not given to later work, though its supervisor had it at hand.
    rules: [ERASE-3]
    op: turns
    input:
      ledger: {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: submit, run_id: m1, key: group, tags: {user: ann}, input: secret}
        - {at: 10, do: submit, run_id: m2, key: group, input: two}
        - {at: 20, do: elsewhere, step: {do: erase, tags: {user: ann}}}
        - {at: 30, do: submit, run_id: m3, key: group, input: three}
      until: 100
    expect:
      runs: [{inputs: [secret]}, {inputs: [secret, two]}, {inputs: [two, three]}]

  - id: another-users-message-has-passed-to-it
    description: The erased run keeps its delivery, which is the only one that has that message.
    rules: [ERASE-2]
    steps:
      - {do: start, run_id: m1, key: group, tags: {user: bob}, input: one}
      - {do: start, run_id: m2, key: group, tags: {user: ann}, input: secret, deliver: true}
      - {do: start, run_id: m3, key: group, tags: {user: ann}, input: secret, deliver: true}
      - {do: erase, tags: {user: ann}, expect: 2}
      - {do: finish, run_id: m2, terminal: ok/completion, output: secret}
      - {do: finish, run_id: m3, terminal: ok/completion, output: secret}
      - {do: claim, expect: [{run_id: m3, inputs: [one], outcome: {reason: cancelled, output: null}}]}
