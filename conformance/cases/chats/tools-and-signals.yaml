area: chats
op: chats
match: partial
cases:
  - id: the-last-of-several
    description: A superseded run is interrupted when the last of its tools ends. One that had ended earlier holds up nothing.
    rules: [TOOL-4]
    examples:
      - input:
          timeline:
            - &a {at: 0, do: run, run_id: a, key: chat}
            - &pay {at: 10, do: begin_tool, run_id: a, id: pay}
            - {at: 10, do: begin_tool, run_id: a, id: mail}
            - &b {at: 20, do: run, run_id: b, key: chat}
            - {at: 30, do: end_tool, run_id: a, id: mail}
            - {at: 50, do: end_tool, run_id: a, id: pay}
          until: 100
        expect: &at-50 {one: {runs: [{terminal: aborted/superseded, interrupted_at: 50}, {}]}}
      - input: {timeline: [*a, *pay, {at: 15, do: end_tool, run_id: a, id: pay}, *b], until: 100}
        expect: {one: {runs: [{interrupted_at: 20}, {}]}}

  - id: work-that-ends-before-its-tool
    description: The run ends with its work, and what that has left running is told to stop.
    rules: [TOOL-4]
    input:
      timeline: [*a, {at: 5, do: on_stop, run_id: a}, *pay, *b, {at: 50, do: return, run_id: a}]
      until: 100
    expect: {one: {runs: [{terminal: aborted/superseded, called_back_at: [50], ended_at: 50}, {}]}}

  - id: a-stop-reaches-a-childs-tool
    description: The child was left to finish its tool too, and the stop cuts both short.
    rules: [TOOL-4, TOOL-5]
    input:
      timeline:
        - *a
        - {at: 1, do: run, run_id: c, parent: a}
        - {at: 10, do: begin_tool, run_id: c, id: pay}
        - *b
        - {at: 50, do: stop, run_id: a}
      until: 100
    expect: {one: {runs: [{interrupted_at: 50}, {interrupted_at: 50}, {}]}}

  - id: a-stop-while-the-ledger-is-silent
    description: It waits a tick for the ledger, and no longer for the tool.
    rules: [TOOL-4]
    input:
      ledger: &ledger {lease_ms: 900, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: run, run_id: a}
        - *pay
        - {at: 20, do: outage, mode: stall}
        - {at: 30, do: stop, run_id: a}
      until: 200
    expect: {one: {runs: [{interrupted_at: 130}]}}

  - id: a-budget-whose-timer-is-late
    description: Work that has blocked its event loop past the budget begins no tool.
    rules: [TOOL-2]
    input:
      timeline: [{at: 0, do: run, run_id: a, timeout_ms: 50, on_interrupt: ignore}, {at: 50, do: begin_tool, run_id: a, id: pay, busy: true}]
      until: 100
    expect: {one: {runs: [{calls: [{raised: interrupted}]}]}}

  - id: a-drain-and-work-that-cannot-move
    description: A run that has no name, or has begun an untold tool, begins further tools, and is shut down when the wait ends.
    rules: [OWNER-3, OWNER-7]
    examples:
      - input:
          timeline: [*a, &drain {at: 50, do: drain, wait_ms: 200}, &next {at: 60, do: begin_tool, run_id: a, id: next}]
          until: 300
        expect: {one: {runs: [{reason: aborted, interrupted_at: 250, calls: [{at: 60, raised: null}]}]}}
      - input:
          ledger: *ledger
          timeline: [&one {at: 0, do: register, name: reply}, &submit {at: 0, do: submit, run_id: a, name: reply, key: chat}, *pay, *drain, *next]
          until: 400
        expect: {one: {runs: [{stored: aborted/external (shutdown)}], attempts: [{interrupted_at: 250, calls: [{at: 10}, {at: 60, raised: null}]}]}}

  - id: a-drain-between-tools
    description: The end of a tool hands nothing over. The next call does, also one that a child makes.
    rules: [OWNER-3, TOOL-5]
    examples:
      - input:
          ledger: *ledger
          timeline:
            - *one
            - *submit
            - &remember {at: 5, do: remember, run_id: a, items: [call]}
            - *pay
            - *drain
            - {at: 55, do: end_tool, run_id: a, id: pay, value: 1}
            - *next
          until: 300
        expect: {one: {runs: [{stored: null}], drains: [60], attempts: [{interrupted_at: 60}]}}
      - input:
          ledger: *ledger
          timeline:
            - *one
            - *submit
            - *remember
            - &child {at: 20, do: run, run_id: c, parent: a}
            - *drain
            - &nested {at: 60, do: begin_tool, run_id: c, id: look}
          until: 300
        expect: {one: {runs: [{stored: null}, {calls: [{raised: interrupted}]}], attempts: [{interrupted_at: 60}]}}

  - id: a-drain-and-a-tool-within-a-tool
    description: The running tool could not end without its child's, so that one begins.
    rules: [OWNER-3, OWNER-7, TOOL-5]
    input: {ledger: *ledger, timeline: [*one, *submit, *remember, *pay, *child, *drain, *nested], until: 400}
    expect: {one: {runs: [{stored: null}, {calls: [{at: 60, raised: null}]}], attempts: [{interrupted_at: 250}]}}

  - id: a-stop-during-a-drain
    description: A run that has a terminal is not handed over.
    rules: [OWNER-3]
    input: {ledger: *ledger, timeline: [*one, *submit, *remember, *pay, *drain, *next, {at: 70, do: stop, run_id: a}], until: 400}
    expect: {one: {runs: [{reason: cancelled, sealed: true}], announced: [a]}}

  - id: a-drain-in-an-outage
    description: Neither a handover nor a finish keeps the run open here past the ledger's timeout, and nothing is announced.
    rules: [OWNER-3, OWNER-4]
    examples:
      - input:
          ledger: *ledger
          timeline: [*one, *submit, &down {at: 10, do: outage, mode: refuse}, {at: 20, do: drain}]
          until: 1500
        expect: &left {one: {announced: [], open: [], attempts: [{}]}}
      - input:
          ledger: *ledger
          timeline: [*one, *submit, *down, {at: 20, do: return, run_id: a}, {at: 30, do: drain}]
          until: 1500
        expect: *left

  - id: a-freeze-as-long-as-the-lease
    description: Whatever the work does first afterwards, the owner leaves the run, and stores neither a tool nor an ending.
    rules: [OWNER-4]
    examples:
      - input:
          ledger: *ledger
          timeline: [*one, *submit, *remember, {at: 900, do: begin_tool, run_id: a, id: pay, busy: true}]
          until: 1200
        expect: {one: {runs: [{stored: null}], attempts: [{interrupted_at: 900, calls: [{}, {raised: interrupted}]}, {attempt: 2}]}}
      - input:
          ledger: *ledger
          timeline: [*one, *submit, {at: 900, do: return, run_id: a, busy: true}]
          until: 1200
        expect: {one: {runs: [{stored: null}], announced: [], attempts: [{}, {attempt: 2}]}}
