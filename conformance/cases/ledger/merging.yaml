area: ledger
op: ledger
match: partial
cases:
  - id: stop-survives-a-late-error
    description: A stored stop is not overwritten, and the error is still in the history.
    rules: [LEDGER-1]
    steps:
      - {do: start, run_id: a, expect: {terminal: null, status: null, sealed: false}}
      - {at: 10, do: observe, run_id: a, terminal: aborted/external (user /stop)}
      - at: 20
        do: observe
        run_id: a
        terminal: failed/provider (500)
        expect: {terminal: aborted/external (user /stop), status: cancelled, sealed: false}
      - do: history
        run_id: a
        expect:
          - {kind: aborted, source: external, detail: user /stop, at: "2026-01-01T00:00:00.010Z", late: false}
          - {kind: failed, source: provider, detail: "500", at: "2026-01-01T00:00:00.020Z", late: false}

  - id: each-merge-rule
    description: The stored terminal climbs by the five rules, and takes the winner's detail.
    rules: [LEDGER-1, MERGE-1, MERGE-2, MERGE-3, MERGE-4, MERGE-5]
    steps:
      - {do: observe, run_id: a, terminal: ok/completion, expect: {terminal: ok/completion}}
      - {do: observe, run_id: a, terminal: failed/provider (429), expect: {terminal: failed/provider (429)}}
      - {do: observe, run_id: a, terminal: failed/provider (500), expect: {terminal: failed/provider (429)}}
      - {do: observe, run_id: a, terminal: ok/external, expect: {terminal: failed/provider (429)}}
      - {do: observe, run_id: a, terminal: timeout/idle, expect: {terminal: timeout/idle}}
      - {do: observe, run_id: a, terminal: timeout/run_budget, expect: {terminal: timeout/run_budget}}
      - {do: observe, run_id: a, terminal: aborted/external, expect: {terminal: timeout/run_budget}}

  - id: sticky-wins-a-tie
    description: A stop or a newer turn replaces an abort that the provider reported.
    rules: [LEDGER-1, MERGE-4]
    steps:
      - {do: observe, run_id: a, terminal: aborted/provider}
      - {do: observe, run_id: a, terminal: aborted/external, expect: {terminal: aborted/external}}
      - {do: observe, run_id: b, terminal: aborted/provider}
      - {do: observe, run_id: b, terminal: aborted/superseded, expect: {terminal: aborted/superseded}}

  - id: watchdog-after-the-seal
    description: A delivered success stays a success when a watchdog fires late.
    rules: [LEDGER-3]
    steps:
      - {do: start, run_id: a}
      - at: 10
        do: finish
        run_id: a
        terminal: ok/completion
        expect: &sealed
          terminal: ok/completion
          status: success
          sealed: true
          sealed_at: "2026-01-01T00:00:00.010Z"
          updated_at: "2026-01-01T00:00:00.010Z"
          lease_expires_at: null
      - {at: 20, do: observe, run_id: a, terminal: timeout/idle, expect: *sealed}
      - {at: 30, do: finish, run_id: a, terminal: aborted/external, expect: *sealed}
      - {do: history, run_id: a, expect: [{late: false}, {late: true}, {late: true}]}

  - id: stop-races-completion
    description: In either order, the stopper and the finisher learn the same ending.
    rules: [LEDGER-1, LEDGER-3]
    steps:
      - {do: observe, run_id: a, terminal: aborted/external, expect: {status: cancelled}}
      - {do: finish, run_id: a, terminal: ok/completion, expect: {status: cancelled, sealed: true}}
      - {do: finish, run_id: b, terminal: ok/completion, expect: {status: success}}
      - {do: observe, run_id: b, terminal: aborted/external, expect: {status: success, sealed: true}}

  - id: stop-before-start
    description: A stop that overtakes its run's start is waiting there for it.
    rules: [LEDGER-2]
    steps:
      - {do: observe, run_id: a, terminal: aborted/external, expect: {started_at: null, lease_ms: null}}
      - at: 10
        do: start
        run_id: a
        key: chat
        expect:
          key: chat
          terminal: aborted/external
          created_at: "2026-01-01T00:00:00.000Z"
          started_at: "2026-01-01T00:00:00.010Z"

  - id: time-of-the-last-update
    description: A start counts as an update, and so does an entry that loses the merge.
    rules: [LEDGER-13]
    steps:
      - {do: observe, run_id: a, terminal: aborted/external, expect: {updated_at: "2026-01-01T00:00:00.000Z"}}
      - {at: 10, do: start, run_id: a, expect: {updated_at: "2026-01-01T00:00:00.010Z"}}
      - {at: 20, do: observe, run_id: a, terminal: ok/completion, expect: {updated_at: "2026-01-01T00:00:00.020Z"}}

  - id: sealed-before-start
    description: Starting a run that is already sealed gives it no lease to lose.
    rules: [LEDGER-2, LEDGER-3]
    steps:
      - {do: finish, run_id: a, terminal: aborted/external}
      - {do: start, run_id: a, expect: {status: cancelled, sealed: true, lease_expires_at: null}}
      - {at: 60000, do: recover, expect: []}

  - id: batch
    description: A batch keeps each run's order, and respects seals.
    rules: [LEDGER-9]
    steps:
      - {do: finish, run_id: c, terminal: ok/completion}
      - do: observe_many
        pairs:
          - {run_id: b, terminal: timeout/run_budget}
          - {run_id: a, terminal: failed/provider}
          - {run_id: c, terminal: timeout/idle}
          - {run_id: b, terminal: aborted/external}
        expect: null
      - {do: observe_many, pairs: [], expect: null}
      - {do: runs, expect: [{status: failure}, {status: timeout}, {status: success}]}
      - {do: history, run_id: b, expect: [{source: run_budget}, {source: external}]}
      - {do: history, run_id: c, expect: [{late: false}, {late: true}]}

  - id: batch-is-all-or-nothing
    description: One bad id refuses the whole batch.
    rules: [LEDGER-9, LEDGER-12]
    steps:
      - do: observe_many
        pairs: [{run_id: a, terminal: ok/completion}, {run_id: "", terminal: ok/completion}]
        refuse: {code: invalid_id, field: run_id}
      - {do: runs, expect: []}
