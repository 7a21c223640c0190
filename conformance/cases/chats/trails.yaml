area: chats
op: chats
match: partial
cases:
  - id: owners-and-tools
    description: A trail has every owner, also the first. The call that the kill cut off can be listed once the run has ended.
    rules: [OPERATOR-11, OPERATOR-13, OWNER-8]
    input:
      name: one
      ledger: &ledger {lease_ms: 900, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: register, name: reply}
        - {at: 0, do: register, name: reply, worker: two}
        - {at: 0, do: submit, run_id: a, name: reply}
        - {at: 0, do: submit, run_id: clean, name: reply}
        - {at: 5, do: return, run_id: clean}
        - {at: 10, do: emit, run_id: a, text: Paying}
        - {at: 20, do: remember, run_id: a, items: [call]}
        - {at: 30, do: begin_tool, run_id: a, id: pay}
        - {at: 200, do: outage, mode: refuse}
        - {at: 1000, do: elsewhere, step: &unfinished {do: runs, unfinished_tools: true}}
        - {at: 1020, do: return, run_id: a, worker: two}
        - {at: 1030, do: elsewhere, step: *unfinished}
        - {at: 1030, do: elsewhere, step: {do: runs, unfinished_tools: false}}
        - {at: 1030, do: elsewhere, step: {do: trail, run_id: a}}
        - {at: 1100, do: restore}
      until: 1500
    expect:
      one:
        answers:
          - []
          - [{run_id: a, status: success}]
          - [{run_id: clean}]
          - owners: [{at: "1970-01-01T00:00:00.900Z", type: taken_over, from: one, to: two}]
            tools: [{at: "1970-01-01T00:00:00.030Z", events: 1, id: pay, released: false}]

  - id: a-tool-that-hangs
    description: A tool holds the idle clock, but its run is still silent. A pause within it says that this is expected.
    rules: [OPERATOR-2, OPERATOR-5]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, run_id: a, idle_timeout_ms: 100}
        - {at: 10, do: begin_tool, run_id: a, id: pay}
        - {at: 650, do: elsewhere, step: &silent {do: runs, silent_for_ms: 200}}
        - {at: 660, do: pause, run_id: a}
        - {at: 1550, do: elsewhere, step: *silent}
      until: 1600
    expect: {one: {answers: [[{run_id: a, terminal: null}], []]}}

  - id: a-success-that-can-still-move
    description: Until it is sealed it has no terminal, so that a kill does not cost it its answer.
    rules: [OPERATOR-15]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: register, name: reply}
        - {at: 0, do: submit, run_id: a, name: reply}
        - {at: 5, do: run, run_id: b, parent: a, on_interrupt: ignore}
        - {at: 10, do: return, run_id: a}
        - {at: 20, do: elsewhere, step: {do: get, run_id: a}}
      until: 30
    expect: {one: {answers: [{terminal: null}]}}
