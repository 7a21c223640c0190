area: chats
op: chats
match: partial
cases:
  - id: what-cannot-be-submitted
    description: An unknown name and an option that cannot be stored are refused, and nothing is stored.
    rules: [OWNER-1]
    input:
      ledger: &ledger {lease_ms: 900, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - &one {at: 0, do: register, name: reply}
        - {at: 1, do: submit, run_id: a, name: unknown}
        - {at: 1, do: submit, run_id: b, name: reply, classify: ok/completion}
      until: 10
    expect: {one: {runs: [{raised: not_registered, history: []}, {raised: not_storable}], attempts: []}}

  - id: after-a-kill
    description: It stays the same run. Its unfinished message is retracted, its tool is closed, and it has one delivery.
    rules: [OWNER-2, OWNER-5, OWNER-6]
    input:
      ledger: *ledger
      timeline:
        - *one
        - &two {at: 0, do: register, name: reply, worker: two}
        - {at: 0, do: deliver, worker: two}
        - {at: 0, do: submit, run_id: a, name: reply, key: chat, input: Hi, deliver: true}
        - {at: 5, do: attach, run_id: a, worker: two}
        - {at: 10, do: emit, run_id: a, message: m, text: Kept}
        - {at: 10, do: add_usage, run_id: a, model: m, counts: {input_tokens: 5}}
        - &remember {at: 20, do: remember, run_id: a, items: [call]}
        - &pay {at: 30, do: begin_tool, run_id: a, id: pay}
        - {at: 40, do: emit, run_id: a, message: n, text: Lost}
        - {at: 200, do: outage, mode: refuse}
        - {at: 1000, do: begin_tool, run_id: a, id: pay, worker: two}
        - {at: 1010, do: emit, run_id: a, text: Done, worker: two}
        - {at: 1020, do: return, run_id: a, worker: two}
        - {at: 1030, do: elsewhere, step: {do: get, run_id: a}}
        - {at: 1100, do: restore}
      until: 1500
    expect:
      one:
        runs: [{reason: completed, output: "Kept\n\nDone", history: [ok/completion], late: []}]
        attempts: [{attempt: 1, interrupted_at: 900}]
        announced: []
        answers:
          - {work: reply, attempt: 2, tools_begun: 1}
      two:
        attempts: [{attempt: 2, began_at: 900, inputs: [Hi], calls: [{raised: already_begun}]}]
        announced: [a]
        deliveries: [{outcome: {output: "Kept\n\nDone", usage: {input_tokens: 5, unmeasured: 1}, unfinished_tools: [pay]}}]
        attachments:
          - events:
              - {number: 1, message: 1, text: Kept}
              - {number: 2, message: 2, text: Lost}
              - {number: 3, type: tool_result, id: pay, error: "The tool was interrupted, and may have taken effect."}
              - {number: 4, type: retract, message: 2}
              - {number: 5, message: 3, text: Done}
              - {number: 6, type: end}

  - id: the-same-id-in-a-new-round
    description: Once the model has made the call anew, its id may begin again.
    rules: [TOOL-3]
    input:
      ledger: *ledger
      timeline:
        - *one
        - *two
        - &submit {at: 0, do: submit, run_id: a, name: reply, key: chat}
        - *remember
        - *pay
        - &kill {at: 200, do: outage, mode: refuse}
        - {at: 1000, do: tool_call, run_id: a, message: m, id: pay, name: pay, worker: two}
        - {at: 1010, do: begin_tool, run_id: a, id: pay, worker: two}
        - {at: 1020, do: remember, run_id: a, items: [again], worker: two}
        - {at: 1030, do: begin_tool, run_id: a, id: pay, worker: two}
      until: 1100
    expect: {two: {attempts: [{calls: [{raised: already_begun}, {}, {at: 1030, raised: null}]}]}}

  - id: an-old-owners-writes
    description: They were on their way when it was frozen. None lands, while the new owner works or after it has sealed the run.
    rules: [OWNER-4]
    examples:
      - input:
          ledger: *ledger
          timeline:
            - *one
            - *two
            - *submit
            - &freeze {at: 200, do: outage, mode: stall}
            - &stale-1 {at: 310, do: emit, run_id: a, text: Stale}
            - &stale-2 {at: 310, do: set_tags, run_id: a, tags: {stale: "yes"}}
            - &stale-3 {at: 310, do: remember, run_id: a, items: [stale, stale, stale]}  # The takeover has the first number.
            - &stale-4 {at: 310, do: begin_tool, run_id: a, id: pay}
            - &stale-5 {at: 320, do: request_input, run_id: a, requests: [{id: stale}]}
            - &stale-6 {at: 320, do: return, run_id: a, text: Stale}
            - {at: 1000, do: restore}
            - {at: 1100, do: return, run_id: a, worker: two}
            - &history {at: 1250, do: history, key: chat}
            - &tagged {at: 1250, do: elsewhere, step: {do: runs, tags: {stale: "yes"}}}
          until: 1400
        expect: &untouched
          one:
            runs: [{reason: completed, output: null, code: null, history: [ok/completion], late: []}]
            attempts: [{calls: [{raised: interrupted}, {raised: interrupted}]}]
            announced: []
            histories: [[{remembered: [], begun: [], events: [], outcome: {output: null}}]]
            answers: [[]]
      - input:
          ledger: *ledger
          timeline:
            - *one
            - *two
            - *submit
            - *freeze
            - *stale-1
            - *stale-2
            - *stale-3
            - *stale-4
            - *stale-5
            - *stale-6
            - {at: 1000, do: return, run_id: a, worker: two}
            - {at: 1100, do: restore}
            - *history
            - *tagged
          until: 1400
        expect: *untouched

  - id: at-a-drain
    description: A waiting run goes at once. A working one lets its tool finish, and goes when it wants the next.
    rules: [OWNER-3, OWNER-9]
    input:
      ledger: *ledger
      timeline:
        - *one
        - *two
        - *submit
        - {at: 1, do: submit, run_id: b, name: reply, key: chat, if_busy: queue, input: B}
        - {at: 2, do: submit, run_id: c, name: reply, delay_ms: 500}
        - {at: 5, do: attach, run_id: a}
        - {at: 5, do: attach, run_id: a, protocol: events}
        - *remember
        - *pay
        - {at: 50, do: drain, wait_ms: 5000}
        - {at: 60, do: begin_tool, run_id: a, id: next}
        - {at: 150, do: end_tool, run_id: a, id: pay, value: 1}
        - {at: 300, do: begin_tool, run_id: a, id: next, worker: two}
        - {at: 310, do: end_tool, run_id: a, id: next, value: 2, worker: two}
        - {at: 400, do: return, run_id: a, worker: two}
      until: 600
    expect:
      one:
        drains: [150]
        runs: [{reason: completed}, {reason: null}, {reason: null}]
        attempts: [{run_id: a, interrupted_at: 150, calls: [{}, {at: 30}, {at: 150, raised: interrupted}]}]
        attachments:
          - events: [{output: 1}, {output: 2}, {type: end}]
          - events: [{output: 1}, {at: 150, type: error, code: stream_failed}]
      two:
        attempts:
          - {run_id: a, attempt: 2, began_at: 200, calls: [{raised: null}]}
          - {run_id: b, attempt: 1, began_at: 400, inputs: [B]}
          - {run_id: c, attempt: 1, began_at: 502}

  - id: drains-spend-no-attempt
    description: With no other worker it waits in the ledger, and it keeps its deadline.
    rules: [OWNER-3, OWNER-2]
    input:
      ledger: *ledger
      timeline:
        - *one
        - {at: 0, do: submit, run_id: a, name: reply, timeout_ms: 5000}
        - {at: 10, do: drain}
        - {at: 2000, do: register, name: reply, worker: two}
        - {at: 2010, do: drain, worker: two}
        - {at: 2020, do: register, name: reply, worker: three}
        - {at: 2030, do: drain, worker: three}
        - {at: 2040, do: register, name: another, worker: four}
        - {at: 2050, do: register, name: reply, worker: five}
      until: 5200
    expect:
      one: {runs: [{reason: hard_timeout}]}
      four: {attempts: []}
      five: {attempts: [{attempt: 4, began_at: 2050, interrupted_at: 5000}]}

  - id: given-up
    description: After three deaths, after a tool that its history does not tell of, and after ten minutes.
    rules: [OWNER-7]
    examples:
      - input:
          ledger: *ledger
          timeline:
            - *one
            - *two
            - *submit
            - *kill
            - {at: 1000, do: outage, mode: refuse, worker: two}
            - {at: 1000, do: register, name: reply, worker: three}
            - {at: 1900, do: outage, mode: refuse, worker: three}
            - {at: 1900, do: register, name: reply, worker: four}
          until: 3500
        expect:
          one: &lost {runs: [{stored: timeout/idle (owner lost), sealed: true}]}
          three: {attempts: [{attempt: 3}]}
          four: {attempts: []}
      - input: {ledger: *ledger, timeline: [*one, *two, *submit, *pay, *kill], until: 1500}
        expect: {one: *lost, two: {attempts: []}}
      - input:
          ledger: {lease_ms: 900, tick_ms: 300, timeout_ms: 1000}
          recover_every_ms: 1000000
          timeline:
            - *one
            - *submit
            - {at: 10, do: drain}
            - {at: 600000, do: elsewhere, busy: true, step: {do: recover}}
            - {at: 600010, do: elsewhere, busy: true, step: {do: recover}}
          until: 600010
        expect: {one: {answers: [[], [{terminal: timeout/idle (owner lost)}]]}}

  - id: a-drain-is-no-death
    description: After two handovers and one death, the run is still carried on.
    rules: [OWNER-3, OWNER-7]
    input:
      ledger: *ledger
      timeline:
        - *one
        - *two
        - *submit
        - {at: 10, do: drain}
        - {at: 300, do: register, name: reply, worker: three}
        - {at: 310, do: drain, worker: two}
        - {at: 600, do: outage, mode: refuse, worker: three}
        - {at: 600, do: register, name: reply, worker: four}
      until: 2000
    expect: {three: {attempts: [{attempt: 3}]}, four: {attempts: [{attempt: 4}]}}

  - id: a-stop-stands
    description: It seals a run that has no owner at once, and a dead owner's run is not carried on after it.
    rules: [OWNER-7]
    examples:
      - input:
          ledger: *ledger
          timeline:
            - *one
            - *submit
            - {at: 10, do: drain}
            - {at: 20, do: stop, key: chat, worker: two}
            - {at: 20, do: elsewhere, step: {do: get, run_id: a}}
          until: 200
        expect: {one: {runs: [{reason: cancelled}], answers: [{sealed: true}]}, two: {stops: [true]}}
      - input: {ledger: *ledger, timeline: [*one, *two, *submit, *kill, {at: 250, do: stop, run_id: a, worker: two}], until: 1500}
        expect: {one: {runs: [{stored: aborted/external, sealed: true}]}, two: {attempts: []}}

  - id: two-takers-and-a-child
    description: One of them gets the run, and ends the old attempt's child.
    rules: [OWNER-5, OWNER-6]
    input:
      ledger: *ledger
      timeline:
        - *one
        - *two
        - {at: 0, do: register, name: reply, worker: three}
        - *submit
        - {at: 10, do: elsewhere, step: {do: start, run_id: c, parent: a}}
        - *kill
        - {at: 1000, do: elsewhere, step: {do: get, run_id: c}}
      until: 1500
    expect:
      one: {answers: [{}, {terminal: aborted/external (parent ended)}]}
      two: {attempts: [{attempt: 2}]}
      three: {attempts: []}

  - id: its-own-next-owner
    description: Alone after an outage, a supervisor writes no terminal, and takes the run again.
    rules: [OWNER-4, OWNER-5]
    input:
      ledger: *ledger
      timeline: [*one, *submit, *kill, {at: 1500, do: restore}, {at: 2500, do: return, run_id: a, text: Done}]
      until: 2700
    expect: {one: {runs: [{output: Done, history: [ok/completion]}], attempts: [{attempt: 1}, {attempt: 2}], announced: [a]}}

  - id: a-finish-in-a-long-outage
    description: It is announced once, by the owner whose finish lands.
    rules: [OWNER-4, OWNER-2]
    examples:
      - input:
          ledger: *ledger
          timeline: [*one, *submit, *kill, &done {at: 210, do: return, run_id: a, text: First}, &back {at: 3000, do: restore}]
          until: 3500
        expect: {one: {runs: [{output: First, raised: null}], announced: [a], attempts: [{}]}}
      - input:
          ledger: *ledger
          timeline: [*one, *two, *submit, *kill, *done, {at: 1000, do: return, run_id: a, text: Second, worker: two}, *back]
          until: 3500
        expect: {one: {runs: [{output: Second, raised: null}], announced: []}, two: {announced: [a]}}

  - id: sealed-by-another
    description: The owner's caller and reader get the ledger's outcome, without the text that came too late for it.
    rules: [LOG-14]
    input:
      ledger: *ledger
      timeline:
        - *one
        - *submit
        - {at: 5, do: attach, run_id: a}
        - {at: 10, do: emit, run_id: a, text: Kept}
        - {at: 20, do: elsewhere, step: {do: finish, run_id: a, terminal: aborted/external}}
        - {at: 30, do: emit, run_id: a, text: Late}
        - {at: 40, do: return, run_id: a}
      until: 500
    expect: {one: {runs: [{reason: cancelled, output: Kept}], attachments: [{events: [{text: Kept}, {type: end, outcome: {output: Kept}}]}]}}
