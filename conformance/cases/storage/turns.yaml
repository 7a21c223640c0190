area: storage
op: ledger
needs: [turns]
match: partial
cases:
  - id: the-port-writes-turns
    description: The reference finds the port's inputs, requests, tags and progress, and collects its waiting run.
    rules: [STORE-13, TURN-3, TURN-7]
    turns:
      - port: &write
          - {do: start, run_id: a, key: chat, input: "é\0"}
          - {do: start, run_id: b, key: chat, input: {n: 1.5}, deliver: true}
          - {do: set_tags, run_id: b, tags: {placeholder: m1}}
          - {do: finish, run_id: a, terminal: ok/completion}
          - {do: finish, run_id: b, terminal: ok/completion, code: input_required, requests: [{id: r}]}
          - {do: claim, claim_ms: 10}
          - {do: save, run_id: b, attempt: 1, progress: [1]}
          - {do: start, run_id: c, key: chat, resumes: b, input: 3, waits: true}
          - {do: start, run_id: d, key: chat, input: 4, waits: true}
      - reference: &read
          - at: 10
            do: claim
            expect: [{inputs: ["é\0", {n: 1.5}], progress: [1], tags: {placeholder: m1}, outcome: {requests: [{id: r}]}}]
          - {at: 10, do: runs, tags: {placeholder: m1}, expect: [{run_id: b}]}
          - {at: 10, do: start, run_id: x, key: chat, resumes: b, refuse: {code: already_resumed}}
          - {at: 10, do: start, run_id: e, key: chat, collect: true}
          - {at: 10, do: inputs, run_id: e, expect: [4]}
          - {at: 10, do: inputs, run_id: c, expect: [3]}

  - id: the-port-reads-turns
    description: The same, the other way round.
    rules: [STORE-13, TURN-3, TURN-7]
    turns: [{reference: *write}, {port: *read}]

  - id: racing-to-submit
    description: All four send every message of a burst. Each starts once, and is in the inputs of one run that was not superseded.
    rules: [STORE-5, TURN-3, TURN-5]
    race: bursts

  - id: racing-to-resume
    description: All four answer each approval. One of them resumes the run.
    rules: [STORE-5, TURN-9]
    race: approvals
