area: shared_runs
op: live
match: partial
cases:
  - id: two-waiters-for-one-run
    description: Every waiter gets the outcome, of a run here or elsewhere. One that gives up takes no other with it.
    rules: [SHARE-3]
    input:
      ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: wait}
        - {at: 0, do: wait}
        - {at: 0, do: wait, run_id: x}
        - {at: 0, do: wait, run_id: x, timeout_ms: 50}
        - {at: 0, do: wait, run_id: x}
        - {at: 20, do: return, text: here}
        - {at: 150, do: elsewhere, step: {do: finish, run_id: x, terminal: ok/completion, output: there}}
      until: 500
    expect:
      waits:
        - &here {outcome: {output: here}, ended_at: 20}
        - *here
        - &there {outcome: {output: there}, ended_at: 200}
        - {raised: TimeoutError, ended_at: 50}
        - *there

  - id: behind-an-older-release
    description: An open run that has no turn is ahead of every run that has one, even if it started later.
    rules: [SHARE-2]
    input:
      ledger: *ledger
      timeline:
        - at: 0
          do: elsewhere
          step:
            do: import
            rows:
              - run_id: old
                key: chat
                sealed: false
                created_at: &t "1970-01-01T00:00:00.050Z"
                started_at: *t
                updated_at: *t
                lease_ms: 1000
                lease_expires_at: "1970-01-01T00:00:01.050Z"
                history: []
        - {at: 0, do: run, key: chat, if_busy: queue}
        - {at: 150, do: elsewhere, step: {do: finish, run_id: old, terminal: ok/completion}}
      until: 500
    expect:
      runs: [{began_at: 200}]

  - id: sealed-in-the-opposite-order
    description: The run just ahead is sealed first. The queue goes on waiting for the one before it.
    rules: [SHARE-2]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: x, key: chat}}
        - {at: 0, do: elsewhere, step: {do: start, run_id: y, key: chat, supersede: false}}
        - {at: 0, do: run, key: chat, if_busy: queue}
        - {at: 50, do: elsewhere, step: {do: finish, run_id: y, terminal: aborted/external}}
        - {at: 250, do: elsewhere, step: {do: finish, run_id: x, terminal: ok/completion}}
      until: 500
    expect:
      runs: [{began_at: 300}]
