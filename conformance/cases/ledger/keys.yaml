area: ledger
op: ledger
match: partial
cases:
  - id: second-start
    description: A second start is refused, and supersedes nothing.
    rules: [LEDGER-4]
    steps:
      - {do: start, run_id: a, key: chat}
      - {do: start, run_id: b}
      - {do: start, run_id: b, key: chat, refuse: &started {code: already_started, field: run_id}}
      - {do: runs, expect: [{run_id: a, terminal: null}, {run_id: b, key: null}]}
      - {do: finish, run_id: b, terminal: ok/completion}
      - {do: start, run_id: b, refuse: *started}

  - id: newer-turn
    description: A newer turn supersedes the open runs of its key, and no others.
    rules: [LEDGER-5]
    steps:
      - {do: start, run_id: done, key: chat}
      - {do: finish, run_id: done, terminal: ok/completion}
      - {do: start, run_id: elsewhere, key: Chat}
      - {do: start, run_id: keyless}
      - {do: start, run_id: old, key: chat}
      - {at: 10, do: start, run_id: new, key: chat, expect: {terminal: null}}
      - do: runs
        expect:
          - {run_id: done, terminal: ok/completion}
          - {run_id: elsewhere, terminal: null}
          - {run_id: keyless, terminal: null}
          - {run_id: old, terminal: aborted/superseded, sealed: false}
          - {run_id: new, terminal: null}
      - {do: history, run_id: done, expect: [{kind: ok}]}

  - id: superseded-once
    description: A superseded run is not told again. A stopped one is told, and keeps its stop.
    rules: [LEDGER-5]
    steps:
      - {do: start, run_id: a, key: chat}
      - {do: start, run_id: b, key: chat}
      - {do: observe, run_id: b, terminal: aborted/external}
      - {do: start, run_id: c, key: chat}
      - {do: history, run_id: a, expect: [{source: superseded}]}
      - {do: history, run_id: b, expect: [{source: external}, {source: superseded}]}
      - {do: get, run_id: b, expect: {terminal: aborted/external}}

  - id: stop-by-key
    description: A stop reaches the key's open runs, and is not kept for later ones.
    rules: [LEDGER-6]
    steps:
      - {do: start, run_id: done, key: chat}
      - {do: finish, run_id: done, terminal: ok/completion}
      - {do: start, run_id: b, key: chat}
      - {do: start, run_id: a, key: chat}
      - {do: start, run_id: x, key: other}
      - do: stop
        key: chat
        detail: user /stop
        expect: [{run_id: a, terminal: aborted/external (user /stop)}, {run_id: b, terminal: aborted/superseded}]
      - {do: history, run_id: done, expect: [{kind: ok}]}
      - {do: get, run_id: x, expect: {terminal: null}}
      - {do: stop, key: new, expect: []}
      - {do: start, run_id: y, key: new, expect: {terminal: null}}
