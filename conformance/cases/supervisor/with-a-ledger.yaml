area: supervisor
op: supervisor
match: partial
cases:
  - id: completed-and-sealed
    description: A completed run is sealed, so a late watchdog or stop changes nothing.
    rules: [SUPERVISOR-14, SUPERVISOR-15]
    input:
      ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: return, text: done}
        - {at: 20, do: elsewhere, step: {do: observe, run_id: a, terminal: timeout/idle}}
        - {at: 30, do: stop}
      until: 5000
    expect:
      runs:
        - {reason: completed, output: done, stored: ok/completion, sealed: true}
      stops: [false]

  - id: stop-before-start
    description: A stop that comes first is kept, and the work never begins.
    rules: [SUPERVISOR-8, SUPERVISOR-14]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: stop, detail: early}
        - {at: 10, do: run}
      until: 5000
    expect:
      runs:
        - {reason: cancelled, began_at: null, stored: aborted/external (early), sealed: true}
      stops: [true]

  - id: stop-here
    description: A stop in the owner's process does not wait for a tick, and takes effect once.
    rules: [SUPERVISOR-8, SUPERVISOR-15]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, key: chat, on_interrupt: ignore}
        - {at: 10, do: stop, key: chat}
        - {at: 20, do: stop, key: chat}
        - {at: 30, do: stop}
      until: 5000
    expect:
      runs:
        - {reason: cancelled, interrupted_at: 10, stored: aborted/external, sealed: true}
      stops: [true, false, false]

  - id: stop-from-elsewhere
    description: A stop that reaches another process ends the run at its owner's next tick.
    rules: [SUPERVISOR-16]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: run, run_id: b}
        - {at: 10, do: emit, text: Hel}
        - {at: 150, do: elsewhere, step: {do: observe, run_id: a, terminal: aborted/external (user /stop)}}
      until: 5000
    expect:
      runs:
        - {reason: cancelled, output: Hel, terminal: aborted/external (user /stop), interrupted_at: 200, sealed: true}
        - {reason: null, interrupted_at: null}

  - id: stop-for-elsewhere
    description: A stop for a run that another process owns is stored.
    rules: [SUPERVISOR-8]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: a, key: chat}}
        - {at: 10, do: stop, key: chat}
        - {at: 20, do: run}
      until: 5000
    expect:
      runs:
        - {raised: already_started, began_at: null, stored: aborted/external, sealed: false}
      stops: [true]

  - id: stop-races-completion
    description: The work ends before its owner hears of the stop. The ledger's order stands.
    rules: [SUPERVISOR-15]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: run, run_id: b}
        - {at: 5, do: emit, text: Hel}
        - {at: 10, do: elsewhere, step: {do: observe, run_id: a, terminal: aborted/external}}
        - {at: 10, do: elsewhere, step: {do: observe, run_id: b, terminal: aborted/external}}
        - {at: 20, do: return, text: Hello}
        - {at: 20, do: throw, run_id: b, thrown: {type: Error, message: boom}}
      until: 5000
    expect:
      runs:
        - {reason: cancelled, output: Hel, stored: aborted/external}
        - {reason: cancelled, error: null, stored: aborted/external}

  - id: sealed-elsewhere
    description: A run that another process has sealed keeps that ending, even against its budget.
    rules: [SUPERVISOR-15]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, timeout_ms: 50}
        - {at: 10, do: elsewhere, step: {do: finish, run_id: a, terminal: failed/provider (gave up)}}
      until: 5000
    expect:
      runs:
        - {reason: failed, error: gave up, interrupted_at: 50, stored: failed/provider (gave up)}

  - id: cause-is-stored-at-once
    description: The budget is in the ledger during the grace period, so a later stop loses there too.
    rules: [SUPERVISOR-15]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, timeout_ms: 50, on_interrupt: ignore}
        - {at: 60, do: elsewhere, step: {do: observe, run_id: a, terminal: aborted/external}}
      until: 5000
    expect:
      runs:
        - {reason: hard_timeout, interrupted_at: 50, stored: timeout/run_budget, sealed: true}

  - id: newer-turn
    description: A newer turn here acts at once, and one elsewhere at the next tick.
    rules: [SUPERVISOR-9, SUPERVISOR-16]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, key: chat}
        - {at: 10, do: run, run_id: b, key: chat}
        - {at: 120, do: elsewhere, step: {do: start, run_id: c, key: chat}}
      until: 5000
    expect:
      runs:
        - {terminal: aborted/superseded, interrupted_at: 10, sealed: true}
        - {terminal: aborted/superseded, interrupted_at: 200, sealed: true}

  - id: draining-supersedes-nothing
    description: A run that a draining host turns away leaves the key's run elsewhere alone.
    rules: [SUPERVISOR-10]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: b, key: chat}}
        - {at: 10, do: drain}
        - {at: 20, do: run, key: chat}
        - {at: 30, do: run, run_id: b}
      until: 5000
    expect:
      runs:
        - {reason: aborted, began_at: null, stored: aborted/external (shutdown), sealed: true}
        - {raised: already_started, stored: null, sealed: false}

  - id: leases-are-renewed
    description: A live run outlasts many leases, and recovery leaves it alone.
    rules: [SUPERVISOR-16]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 10000, do: elsewhere, step: {do: recover}}
        - {at: 20000, do: return}
      until: 20000
    expect:
      runs:
        - {reason: completed, stored: ok/completion}

  - id: tick-longer-than-the-lease
    description: A tick that is too long for the lease is shortened, so the run stays alive.
    rules: [SUPERVISOR-16]
    input:
      ledger: {lease_ms: 300, tick_ms: 1000, timeout_ms: 1000}
      timeline:
        - {at: 0, do: run}
        - {at: 950, do: elsewhere, step: {do: recover}}
        - {at: 2000, do: return}
      until: 5000
    expect:
      runs:
        - {reason: completed, interrupted_at: null, stored: ok/completion}

  - id: short-outage
    description: An outage that ends within the lease goes unnoticed.
    rules: [SUPERVISOR-16, SUPERVISOR-17]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 50, do: outage, mode: refuse}
        - {at: 2850, do: restore}
        - {at: 4000, do: return}
      until: 5000
    expect:
      runs:
        - {reason: completed, raised: null, sealed: true}

  - id: lease-lost
    description: An owner that cannot renew stops its work when the lease ends, and says so.
    rules: [SUPERVISOR-17, SUPERVISOR-18]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: emit, text: Hel}
        - {at: 1050, do: outage, mode: refuse}
      until: 5000
    expect:
      runs:
        - {raised: unrecorded, terminal: timeout/idle (lease lost), output: Hel, interrupted_at: 4000, stored: null}

  - id: cut-off-worker-returns
    description: The ending that recovery recorded stands, and the worker learns it.
    rules: [SUPERVISOR-15, SUPERVISOR-17]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, on_interrupt: ignore}
        - {at: 50, do: outage, mode: refuse}
        - {at: 3010, do: elsewhere, step: {do: recover}}
        - {at: 3020, do: restore}
        - {at: 3030, do: return, text: late}
      until: 5000
    expect:
      runs:
        - {raised: null, terminal: timeout/idle (owner lost), output: null, stored: timeout/idle (owner lost)}

  - id: busy-at-the-last-write
    description: The last write is tried again until it lands.
    rules: [SUPERVISOR-18]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: outage, mode: refuse}
        - {at: 20, do: return, text: done}
        - {at: 350, do: restore}
      until: 5000
    expect:
      runs:
        - {reason: completed, raised: null, ended_at: 420, stored: ok/completion, sealed: true}

  - id: last-write-never-lands
    description: The retries are bounded, and the error carries the outcome.
    rules: [SUPERVISOR-18]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: outage, mode: refuse}
        - {at: 20, do: return, text: done}
      until: 5000
    expect:
      runs:
        - {raised: unrecorded, reason: completed, output: done, ended_at: 920, sealed: false}

  - id: ledger-hangs
    description: A ledger that never answers delays the interruption by a tick, and the end by its timeout.
    rules: [SUPERVISOR-15, SUPERVISOR-18]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, timeout_ms: 50}
        - {at: 10, do: outage, mode: hang}
      until: 5000
    expect:
      runs:
        - {raised: unrecorded, reason: hard_timeout, interrupted_at: 150, ended_at: 1150}

  - id: stop-during-an-outage
    description: A stop still ends this process's run. For any other run it is an error.
    rules: [SUPERVISOR-18]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: outage, mode: refuse}
        - {at: 20, do: stop}
        - {at: 20, do: stop, run_id: b}
        - {at: 50, do: restore}
      until: 5000
    expect:
      runs:
        - {reason: cancelled, interrupted_at: 20, ended_at: 120, stored: aborted/external}
      stops: [true, unreachable]

  - id: stop-while-the-last-write-waits
    description: Work that has ended takes no more signals, though its ending is not stored yet.
    rules: [SUPERVISOR-11, SUPERVISOR-18]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: outage, mode: refuse}
        - {at: 20, do: return, text: done}
        - {at: 30, do: stop}
        - {at: 50, do: restore}
      until: 5000
    expect:
      runs:
        - {reason: completed, output: done, ended_at: 120, stored: ok/completion}
      stops: [unreachable]

  - id: start-fails
    description: Work that the ledger does not know of never begins.
    rules: [SUPERVISOR-14]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: outage, mode: refuse}
        - {at: 10, do: run}
      until: 5000
    expect:
      runs:
        - {raised: unreachable, began_at: null, stored: null}
