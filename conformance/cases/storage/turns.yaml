area: storage
op: ledger
needs: [turns]
match: partial
cases:
  - id: the-port-writes-turns
    description: The reference finds the port's inputs, requests, tags and progress, and collects its waiting run.
    rules: [STORE-1, TURN-3, TURN-7]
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
    rules: [STORE-1, TURN-3, TURN-7]
    turns: [{reference: *write}, {port: *read}]

  - id: inputs-and-their-count
    description: Each input stays with its own run, and a start counts those that pass to it, whoever stored them.
    rules: [STORE-15]
    turns:
      - reference: [{do: start, run_id: a, key: chat, input: one}]
      - port: [{do: start, run_id: b, key: chat, input: 22}]
      - sql: ["SELECT run_id, input, passed_to FROM run_terminal_inputs LEFT JOIN run_terminal_passes USING (run_id) ORDER BY run_id"]
        expect: [{run_id: a, input: '"one"', passed_to: b}, {run_id: b, input: "22", passed_to: null}]
      - sql: ["SELECT input_count, input_size FROM run_terminal_leases WHERE run_id = 'b'"]
        expect: [{input_count: 2, input_size: 7}]

  - id: the-port-closes-a-request
    description: The run that overtook a paused one is pruned before it, and the reference still cannot resume that.
    rules: [STORE-16]
    turns:
      - port: &overtake
          - {do: start, run_id: a, key: chat, deliver: true}
          - {do: finish, run_id: a, terminal: ok/completion, code: input_required}
          - {at: 10, do: start, run_id: b, key: chat}
          - {do: finish, run_id: b, terminal: ok/completion}
          - {do: prune, before: "2027-01-01T00:00:00Z", expect: 1}
      - &closed
        sql: ["SELECT run_id, closed_by FROM run_terminal_runs"]
        expect: [{run_id: a, closed_by: b}]
      - reference: &resume [{at: 20, do: start, run_id: c, key: chat, resumes: a, refuse: {code: not_resumable}}]

  - id: the-port-respects-a-closed-request
    description: The same, the other way round.
    rules: [STORE-16]
    turns: [{reference: *overtake}, *closed, {port: *resume}]

  - id: racing-to-submit
    description: All four send every message of a burst. Each starts once, and is in the inputs of one run that was not superseded.
    rules: [STORE-5, TURN-3, TURN-5]
    race: bursts

  - id: racing-to-resume
    description: All four answer each approval. One of them resumes the run.
    rules: [STORE-5, TURN-9]
    race: approvals
