area: operators
op: operators
match: partial
cases:
  - id: stalled-busy-and-queued
    description: Each run names its owner, and a renewal tells a stalled run from a busy one and from one that waits.
    rules: [OPERATOR-1, OPERATOR-2, OPERATOR-3, OPERATOR-5]
    input:
      name: w1
      ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: run, run_id: busy, key: chat}
        - {at: 0, do: run, run_id: queued, key: chat, if_busy: queue}
        - {at: 0, do: run, run_id: stalled}
        - {at: 50, do: emit, run_id: stalled, text: x}
        - {at: 950, do: touch, run_id: busy}
        - {at: 960, do: elsewhere, step: &stuck {do: runs, silent_for_ms: 500}}
        - {at: 1050, do: elsewhere, step: {do: runs}}
        - {at: 1850, do: elsewhere, step: *stuck}
        - {at: 1950, do: return, run_id: busy}
        - {at: 1990, do: elsewhere, step: {do: runs, key: chat, sealed: false}}
      until: 2000
    expect:
      answers:
        - []
        - - {run_id: busy, owner: w1, phase: working, last_active_at: "1970-01-01T00:00:00.950Z"}
          - {run_id: queued, owner: w1, phase: queued, last_active_at: "1970-01-01T00:00:00.000Z"}
          - {run_id: stalled, owner: w1, phase: working, last_active_at: "1970-01-01T00:00:00.050Z"}
        - [{run_id: stalled}]
        - [{run_id: queued, phase: working, last_active_at: "1970-01-01T00:00:01.950Z"}]

  - id: pauses-and-children
    description: A child's activity and its pause are its parent's too. A paused run is not silent, and a stopped one is ending.
    rules: [OPERATOR-2, OPERATOR-3, OPERATOR-5]
    input:
      name: w1
      ledger: *ledger
      timeline:
        - {at: 0, do: run, run_id: a, on_interrupt: ignore}
        - {at: 10, do: run, run_id: b, parent: a}
        - {at: 300, do: pause, run_id: b}
        - {at: 2050, do: elsewhere, step: {do: runs}}
        - {at: 2050, do: elsewhere, step: {do: runs, silent_for_ms: 1}}
        - {at: 2060, do: resume, run_id: b}
        - {at: 3050, do: elsewhere, step: {do: runs}}
        - {at: 3060, do: stop, run_id: a}
        - {at: 3070, do: elsewhere, step: {do: get, run_id: a}}
      until: 3100
    expect:
      answers:
        - [&paused {phase: paused, last_active_at: "1970-01-01T00:00:00.300Z"}, *paused]
        - []
        - [&resumed {phase: working, last_active_at: "1970-01-01T00:00:02.060Z"}, *resumed]
        - {phase: ending}

  - id: an-owner-that-is-cut-off
    description: Once the lease has run out, silence lasts until now, also for a run that waits. The sealed run keeps its owner.
    rules: [OPERATOR-1, OPERATOR-5]
    input:
      name: w1
      ledger: *ledger
      timeline:
        - {at: 0, do: run, run_id: a, key: chat}
        - {at: 0, do: run, run_id: b, key: chat, if_busy: queue}
        - {at: 10, do: outage, mode: hang}
        - {at: 2999, do: elsewhere, step: {do: runs, silent_for_ms: 1}}
        - {at: 3000, do: elsewhere, step: {do: runs, silent_for_ms: 3000}}
        - {at: 3000, do: elsewhere, step: {do: runs, silent_for_ms: 3001}}
        - {at: 3000, do: elsewhere, step: {do: recover}}
        - {at: 3000, do: elsewhere, step: {do: summary, by: [owner, ending, detail]}}
      until: 3000
    expect:
      answers:
        - []
        - [{run_id: a}, {run_id: b}]
        - []
        - [{owner: w1}, {owner: w1}]
        - [{owner: w1, ending: idle_timeout, detail: owner lost, runs: 2}]

  - id: what-on-end-can-read
    description: An outcome has its run's key, its last tags and its duration, with a ledger and without one.
    rules: [OPERATOR-10]
    examples:
      - input: &tagged
          timeline:
            - {at: 10, do: run, run_id: a, key: chat, tags: {plan: free}}
            - {at: 20, do: run, run_id: b}
            - {at: 30, do: set_tags, run_id: a, tags: {route: short}}
            - {at: 50, do: return, run_id: a}
            - {at: 90, do: stop, run_id: b}
          until: 100
        expect: &ended
          ended:
            - {run_id: a, key: chat, tags: {plan: free, route: short}, duration_ms: 40}
            - {run_id: b, key: null, tags: {}, duration_ms: 70}
      - {input: {<<: *tagged, ledger: *ledger}, expect: *ended}
