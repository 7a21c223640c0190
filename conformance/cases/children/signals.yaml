area: children
op: live
match: partial
cases:
  - id: a-budget-flows-down
    description: The whole tree ends with the root's terminal.
    rules: [CHILD-1]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 100}
        - {at: 10, do: run, run_id: b, parent: a}
        - {at: 20, do: run, run_id: c, parent: b}
        - {at: 20, do: run, run_id: other}
      until: 1000
    expect:
      runs:
        - &spent {reason: hard_timeout, terminal: timeout/run_budget, interrupted_at: 100}
        - *spent
        - *spent
        - {reason: null}
      open: [other]

  - id: a-stronger-signal-follows
    description: A stop that replaces the parent's idle timeout replaces the child's too.
    rules: [CHILD-1]
    input:
      timeline:
        - {at: 0, do: run, idle_timeout_ms: 50, on_interrupt: ignore}
        - {at: 0, do: run, run_id: b, parent: a, on_interrupt: ignore}
        - {at: 60, do: stop, detail: enough}
      until: 2000
    expect:
      runs:
        - &stopped {terminal: aborted/external (enough), interrupted_at: 50}
        - *stopped

  - id: a-stop-from-elsewhere
    description: The child is stopped with its parent, and the ledger has both.
    rules: [CHILD-1]
    input:
      ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: run, key: chat}
        - {at: 10, do: run, run_id: b, parent: a}
        - {at: 20, do: elsewhere, step: {do: stop, key: chat, detail: enough}}
      until: 2000
    expect:
      runs:
        - &stored {stored: aborted/external (enough), sealed: true, interrupted_at: 100}
        - *stored

  - id: the-parent-ends-first
    description: A child does not outlive its parent, whose own ending is kept while it waits.
    rules: [CHILD-2, CHILD-3]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 40}
        - {at: 10, do: run, run_id: b, parent: a, on_interrupt: ignore}
        - {at: 20, do: return, text: done}
        - {at: 30, do: stop}
        - {at: 50, do: return, run_id: b}
      until: 1000
    expect:
      runs:
        - {reason: completed, output: done, ended_at: 50}
        - {reason: cancelled, terminal: aborted/external (parent ended), interrupted_at: 20}
      stops: [false]

  - id: sealed-after-its-children
    description: Whoever sees the parent sealed finds its children sealed.
    rules: [CHILD-3]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: run, run_id: b, parent: a, on_interrupt: ignore}
        - {at: 20, do: throw, thrown: {type: KeyError}}
      until: 500
    expect:
      runs: [{sealed: false}, {sealed: false, stored: aborted/external (parent ended)}]

  - id: a-child-ends-alone
    description: The parent goes on after its children fail, time out and are stopped.
    rules: [CHILD-4]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: run, run_id: b, parent: a}
        - {at: 0, do: run, run_id: c, parent: a, timeout_ms: 10}
        - {at: 0, do: run, run_id: d, parent: a}
        - {at: 20, do: throw, run_id: b, thrown: {type: KeyError}}
        - {at: 20, do: stop, run_id: d}
        - {at: 30, do: return}
      until: 1000
    expect:
      runs:
        - {reason: completed, interrupted_at: null}
        - {reason: failed}
        - {reason: hard_timeout}
        - {reason: cancelled}

  - id: too-late-for-a-child
    description: A child of a stopped or ended parent never begins, and supersedes nothing.
    rules: [CHILD-6]
    input:
      timeline:
        - {at: 0, do: run, timeout_ms: 10, on_interrupt: ignore}
        - {at: 0, do: run, run_id: b}
        - {at: 0, do: run, run_id: other, key: chat}
        - {at: 5, do: return, run_id: b}
        - {at: 20, do: run, run_id: c, parent: a, key: chat}
        - {at: 20, do: run, run_id: d, parent: b, key: chat}
      until: 100
    expect:
      runs:
        - {}
        - {}
        - {interrupted_at: null}
        - {terminal: timeout/run_budget, began_at: null}
        - {terminal: aborted/external (parent ended), began_at: null}

  - id: a-drain-admits-children
    description: A run cannot finish in time if its sub-agents are turned away.
    rules: [CHILD-7]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: drain, wait_ms: 100}
        - {at: 20, do: run, run_id: b, parent: a}
        - {at: 30, do: return, run_id: b}
        - {at: 40, do: run, run_id: c, parent: a}
      until: 1000
    expect:
      runs: [{reason: aborted}, {reason: completed}, {reason: aborted, began_at: 40}]
      drains: [110]

  - id: an-ancestors-key
    description: A child may not take the key of a run above it.
    rules: [CHILD-8]
    input:
      timeline:
        - {at: 0, do: run, key: chat}
        - {at: 0, do: run, run_id: b, parent: a, key: tool}
        - {at: 0, do: run, run_id: c, parent: b, key: chat, if_busy: queue}
      until: 100
    expect:
      runs: [{interrupted_at: null}, {began_at: 0}, {raised: key_of_ancestor}]
