area: turns
op: turns
match: partial
cases:
  - id: inputs-pass-on
    description: A run has those of all that it superseded, also through a run without one, but not those of a run that was stopped.
    rules: [TURN-2, TURN-3]
    examples:
      - input: &chain
          timeline:
            - {at: 0, do: submit, run_id: s, key: chat, input: s, on_interrupt: ignore}
            - {at: 5, do: stop, run_id: s}
            - {at: 10, do: submit, run_id: a, key: chat, input: a}
            - {at: 20, do: submit, run_id: b, key: chat}
            - {at: 30, do: submit, run_id: c, key: chat, input: [false]}
          until: 500
        expect: &chain-ends
          runs:
            - {inputs: [s]}
            - {inputs: [a]}
            - {inputs: [a]}
            - {inputs: [a, [false]]}
      - {input: {<<: *chain, ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}}, expect: *chain-ends}

  - id: a-delay
    description: A burst costs one piece of work, which begins when the last message has waited. The wait spends none of the budget.
    rules: [TURN-4]
    examples:
      - input: &delay
          timeline:
            - {at: 0, do: submit, run_id: a, key: chat, input: a, delay_ms: 50}
            - {at: 30, do: submit, run_id: b, key: chat, input: b, delay_ms: 50}
            - {at: 60, do: submit, run_id: c, key: chat, input: c, delay_ms: 50}
            - {at: 60, do: submit, run_id: x, delay_ms: 200, timeout_ms: 150}
            - {at: 60, do: submit, run_id: y, delay_ms: -1}
          until: 500
        expect: &delay-ends
          runs:
            - {terminal: aborted/superseded, began_at: null}
            - {terminal: aborted/superseded, began_at: null}
            - {began_at: 110, inputs: [a, b, c]}
            - {reason: hard_timeout, began_at: 260, ended_at: 410}
            - {raised: invalid_duration}
      - {input: {<<: *delay, ledger: *ledger}, expect: *delay-ends}

  - id: collect
    description: The reply under way goes on, and what came meanwhile is answered together. An older run's inputs come first.
    rules: [TURN-5]
    examples:
      - input: &collect
          timeline:
            - {at: 0, do: submit, run_id: a, key: chat, input: a, if_busy: collect}
            - {at: 10, do: submit, run_id: b, key: chat, input: b, if_busy: queue}
            - {at: 20, do: submit, run_id: c, key: chat, input: c, if_busy: collect}
            - {at: 30, do: submit, run_id: d, key: chat, input: d, if_busy: collect, delay_ms: 20}
            - {at: 40, do: return, run_id: a}
            - {at: 200, do: submit, run_id: e, key: chat, input: e, if_busy: collect}
            - {at: 210, do: submit, run_id: f, key: chat, input: f}
          until: 500
        expect: &collect-ends
          runs:
            - {reason: completed, inputs: [a]}
            - {terminal: aborted/superseded, began_at: null}
            - {terminal: aborted/superseded, began_at: null}
            - {began_at: 50, inputs: [b, c, d], ended_at: 210}
            - {terminal: aborted/superseded, began_at: null}
            - {inputs: [b, c, d, e, f]}
      - {input: {<<: *collect, ledger: *ledger}, expect: *collect-ends}

  - id: collect-across-processes
    description: It takes another process's waiting run, and one that is collected a moment before it would begin never does.
    rules: [TURN-4, TURN-5]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: x, key: chat, input: x, waits: true}}
        - {at: 10, do: submit, run_id: a, key: chat, input: a, if_busy: collect}
        - {at: 20, do: elsewhere, step: {do: finish, run_id: x, terminal: ok/completion}}
        - {at: 200, do: submit, run_id: b, key: other, input: b, delay_ms: 20}
        - {at: 219, do: elsewhere, step: {do: start, run_id: y, key: other, input: y, collect: true}}
        - {at: 230, do: elsewhere, step: {do: inputs, run_id: y}}
        - {at: 230, do: elsewhere, step: {do: start, run_id: z, key: chat, collect: true}}
      until: 500
    expect:
      runs: [{inputs: [x, a], reason: null}, {terminal: aborted/superseded, began_at: null, ended_at: 220}]
      answers: [{}, {}, {}, [b, y], {}]

  - id: stored-as-waiting-for-nothing
    description: The run ahead turns out not to hold the key. The wait is still ended in the ledger, so the work is not collected.
    rules: [TURN-4, TURN-5]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: x, key: chat, lease_ms: 5}}
        - {at: 1, do: damage, run_id: x}
        - {at: 10, do: submit, run_id: a, key: chat, input: a, if_busy: collect}
        - {at: 20, do: elsewhere, step: {do: start, run_id: y, key: chat, collect: true}}
        - {at: 300, do: return, run_id: a}
      until: 500
    expect: {runs: [{began_at: 10, reason: completed}]}

  - id: beginning-in-an-outage
    description: A waiting run does not begin until the ledger has cleared it, and ends with its lease if that never happens.
    rules: [TURN-4]
    examples:
      - input:
          ledger: *ledger
          timeline: [&held {at: 0, do: submit, run_id: a, delay_ms: 50}, &down {at: 10, do: outage, mode: refuse}, {at: 300, do: restore}]
          until: 500
        expect: {runs: [{began_at: 350}]}
      - input: {ledger: *ledger, timeline: [*held, *down], until: 6000}
        expect: {runs: [{began_at: null, terminal: timeout/idle (lease lost)}]}

  - id: one-delivery-for-a-burst
    description: Runs that never began are answered by the last one's delivery. One that began, or whose successor has none, keeps its own.
    rules: [TURN-16]
    input:
      ledger: *ledger
      timeline:
        - &message {at: 0, do: submit, run_id: m0, key: chat, input: 0, deliver: true}
        - {<<: *message, at: 10, run_id: m1, input: 1, delay_ms: 50}
        - {<<: *message, at: 20, run_id: m2, input: 2, delay_ms: 50}
        - {<<: *message, at: 30, run_id: m3, input: 3, delay_ms: 50, if_busy: collect}
        - {<<: *message, at: 40, run_id: x1, key: other, delay_ms: 50}
        - {<<: *message, at: 50, run_id: x2, key: other, deliver: false}
        - {at: 100, do: return, run_id: m3, text: All}
        - {at: 110, do: deliver, concurrency: 1}
        - {at: 400, do: elsewhere, step: {do: runs, delivery: passed}}
      until: 500
    expect:
      deliveries: [{run_id: m0}, {run_id: m3, inputs: [0, 1, 2, 3]}, {run_id: x1}]
      answers: [[{run_id: m1}, {run_id: m2}]]

  - id: inputs-from-here-and-elsewhere
    description: Each run has them all in order, whether this process had them already or not. Those of a stopped run are left out.
    rules: [TURN-2]
    input:
      ledger: *ledger
      timeline:
        - &here {at: 0, do: submit, run_id: a, key: chat, input: 1}
        - {<<: *here, at: 10, run_id: b, input: 2}
        - {at: 20, do: elsewhere, step: {do: start, run_id: c, key: chat, input: 3}}
        - {<<: *here, at: 30, run_id: d, input: 4, delay_ms: 5}
        - {at: 40, do: elsewhere, step: {do: stop, key: chat}}
        - {<<: *here, at: 50, run_id: e, input: 5}
      until: 500
    expect:
      runs: [{inputs: [1]}, {inputs: [1, 2]}, {inputs: [1, 2, 3, 4]}, {inputs: [5]}]
