area: chats
op: chats
match: partial
cases:
  - id: each-run-has-its-own
    description: A superseded message stays, and the new run waits for it with both clocks held.
    rules: [HISTORY-1, HISTORY-2, HISTORY-3]
    input:
      ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      keep_events_ms: 60000
      timeline:
        - {at: 0, do: submit, run_id: z, key: chat, input: 0}
        - {at: 0, do: submit, run_id: other, key: another, input: Private}
        - {at: 5, do: emit, run_id: z, text: Remembered}
        - {at: 10, do: remember, run_id: z, items: [{b: 1, a: false}, null]}
        - {at: 12, do: emit, run_id: z, message: m, text: Cut off}
        - {at: 15, do: begin_tool, run_id: z, id: pay}
        - {at: 20, do: submit, worker: two, run_id: b, key: chat, input: "", timeout_ms: 300, idle_timeout_ms: 300}
        - {at: 30, do: history, worker: two, run_id: b}
        - {at: 900, do: remember, run_id: z, items: [""]}
        - {at: 900, do: end_tool, run_id: z, id: pay}
        - {at: 1000, do: history, key: chat, last: 1}
      until: 1100
    expect:
      one: {histories: [[{run_id: b, outcome: null}]]}
      two:
        runs:
          - reason: null
            calls:
              - at: 930
                result:
                  - {run_id: z, input: 0, remembered: [{a: false, b: 1}, null, ""], begun: [{id: pay, after: 2}], outcome: {reason: cancelled}, events: []}
                  - {run_id: b, input: "", remembered: [], outcome: null}

  - id: text-that-was-cut-off
    description: A turn has what its user saw and its work had not remembered, and a screen gets its events.
    rules: [HISTORY-2]
    input:
      ledger: *ledger
      keep_events_ms: 60000
      timeline:
        - {at: 0, do: submit, run_id: a, key: chat, input: Hi}
        - {at: 5, do: emit, run_id: a, text: Remembered}
        - {at: 10, do: remember, run_id: a, items: [1]}
        - {at: 12, do: emit, run_id: a, message: m, text: Cut off}
        - {at: 20, do: stop, key: chat}
        - {at: 30, do: history, key: chat}
      until: 100
    expect: {one: {histories: [[{cut_off_text: Cut off, events: [{text: Remembered}, {text: Cut off}]}]]}}

  - id: what-no-user-saw
    description: A message whose end came after the stop is not remembered, so the history has what the screen has.
    rules: [HISTORY-1]
    input:
      ledger: *ledger
      keep_events_ms: 60000
      timeline:
        - {at: 0, do: submit, run_id: a, key: chat, input: Hi, on_interrupt: ignore}
        - {at: 5, do: emit, run_id: a, text: Seen}
        - {at: 10, do: stop, key: chat}
        - {at: 12, do: emit, run_id: a, text: " and unseen"}
        - {at: 14, do: remember, run_id: a, items: [Seen and unseen]}
        - {at: 16, do: return, run_id: a}
        - {at: 30, do: history, key: chat}
      until: 100
    expect: {one: {runs: [{calls: [{raised: interrupted}]}], histories: [[{remembered: [], cut_off_text: Seen}]]}}

  - id: twelve-in-one-moment
    description: Turns keep their order, though their ids sort otherwise and the next comes in the same millisecond.
    rules: [HISTORY-2]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: z, key: chat}}
        - {at: 0, do: elsewhere, step: {do: start, run_id: y, key: chat}}
        - {at: 0, do: elsewhere, step: {do: start, run_id: x, key: chat}}
        - {at: 0, do: elsewhere, step: {do: finish, run_id: x, terminal: ok/completion}}
        - {at: 1, do: submit, run_id: a, key: chat}
        - {at: 5, do: remember, run_id: a, items: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]}
        - {at: 30, do: history, key: chat}
      until: 100
    expect:
      one: {histories: [[{run_id: z}, {run_id: y}, {run_id: x}, {run_id: a, remembered: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]}]]}

  - id: what-cannot-be-remembered
    rules: [HISTORY-1]
    description: A bad item stores none of its call's, and a run that another has sealed remembers nothing.
    examples:
      - input:
          ledger: *ledger
          timeline:
            - &start {at: 0, do: submit, run_id: a, key: chat}
            - {at: 5, do: remember, run_id: a, items: [1, $nan]}
            - {at: 10, do: elsewhere, step: {do: finish, run_id: a, terminal: aborted/external}}
            - {at: 10, do: remember, run_id: a, items: [2]}
            - {at: 30, do: history, key: chat}
            - {at: 30, do: history, key: chat, last: 0}
          until: 100
        expect:
          one: {runs: [{calls: [{raised: not_json}, {raised: interrupted}]}], histories: [[{remembered: []}], invalid_count]}
      - input: {timeline: [*start, {at: 5, do: remember, run_id: a, items: [1]}, {at: 5, do: history, run_id: a}], until: 10}
        expect: {one: {runs: [{calls: [{raised: needs_a_ledger}, {raised: needs_a_ledger}]}]}}

  - id: an-edit
    description: It takes out that run and the later ones whatever `if_busy` says, has none of their inputs, and knows their tools.
    rules: [HISTORY-4]
    examples:
      - input:
          ledger: *ledger
          timeline:
            - &a {at: 0, do: submit, run_id: a, key: chat, input: A}
            - &end-a {at: 1, do: return, run_id: a}
            - &b {at: 2, do: submit, run_id: b, key: chat, input: B}
            - &pay {at: 3, do: begin_tool, run_id: b, id: pay}
            - &paid {at: 4, do: end_tool, run_id: b, id: pay, value: 1}
            - &end-b {at: 5, do: return, run_id: b}
            - &c {at: 6, do: submit, run_id: c, key: chat, input: C}
            - {at: 10, do: submit, run_id: d, key: chat, input: D, replaces: b, if_busy: reject}
            - &read {at: 200, do: history, key: chat}
          until: 300
        expect: &edited
          one:
            runs: [{}, {reason: completed}, {terminal: aborted/superseded, interrupted_at: 10}, {inputs: [D]}]
            histories: [[{run_id: a, replaced: []}, {run_id: d, replaced: [{run_id: b, begun: [{id: pay}]}]}]]
      - input:
          ledger: *ledger
          timeline: [*a, *end-a, *b, *pay, *paid, *end-b, *c, {at: 10, do: submit, run_id: d, key: chat, input: D, replaces: b}, *read]
          until: 300
        expect: *edited

  - id: an-edit-of-an-approved-call
    description: The run that asked began no tool, but only it has remembered what the call was.
    rules: [HISTORY-4]
    input:
      ledger: *ledger
      timeline:
        - *a
        - {at: 1, do: remember, run_id: a, items: [call]}
        - {at: 2, do: request_input, run_id: a, requests: [{id: r}]}
        - {at: 2, do: return, run_id: a}
        - {at: 3, do: submit, run_id: b, key: chat, resumes: a, input: {r: true}}
        - {at: 4, do: begin_tool, run_id: b, id: pay}
        - {at: 5, do: end_tool, run_id: b, id: pay, value: 1}
        - {at: 6, do: return, run_id: b}
        - {at: 10, do: submit, run_id: d, key: chat, input: D, replaces: a}
        - *read
      until: 300
    expect:
      one: {histories: [[{run_id: d, replaced: [{run_id: a, remembered: [call]}, {run_id: b, begun: [{id: pay}]}]}]]}

  - id: a-replaced-run-that-has-not-heard
    description: Its chat is still whole, so it sends no model an answer without the question.
    rules: [HISTORY-3]
    input:
      ledger: *ledger
      timeline:
        - *a
        - *end-a
        - *b
        - {at: 10, do: submit, worker: two, run_id: d, key: chat, input: D, replaces: a}
        - {at: 15, do: history, run_id: b}
      until: 50
    expect: {one: {runs: [{}, {calls: [{result: [{run_id: a}, {run_id: b, replaced: []}]}]}]}}

  - id: an-edit-of-another-keys-run
    description: It is refused like that of an unknown run, and disturbs neither key.
    rules: [HISTORY-4]
    input:
      ledger: *ledger
      timeline:
        - *a
        - {at: 1, do: submit, run_id: b, key: bob}
        - {at: 2, do: submit, run_id: c, key: bob, replaces: a}
        - {at: 3, do: submit, run_id: d, key: bob, replaces: unknown}
        - {at: 4, do: submit, run_id: e, replaces: a}
        - *read
      until: 300
    expect:
      one:
        runs: [{stored: null}, {stored: null}, {raised: not_replaceable}, {raised: not_replaceable}, {raised: not_replaceable}]
        histories: [[{run_id: a}]]

  - id: whole-exchanges
    description: A run and the one that resumes it come together, and go together when one is erased.
    rules: [HISTORY-5]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: submit, run_id: first, key: chat, input: Hi}
        - {at: 1, do: return, run_id: first}
        - {at: 2, do: submit, run_id: a, key: chat, input: Refund}
        - {at: 3, do: remember, run_id: a, items: [call]}
        - {at: 4, do: request_input, run_id: a, requests: [{id: r}]}
        - {at: 4, do: return, run_id: a}
        - {at: 5, do: submit, run_id: b, key: chat, resumes: a, input: {r: true}, tags: {user: ann}}
        - {at: 6, do: remember, run_id: b, items: [result]}
        - {at: 7, do: return, run_id: b}
        - {at: 10, do: history, key: chat, last: 1}
        - {at: 20, do: elsewhere, step: {do: erase, tags: {user: ann}}}
        - {at: 30, do: history, key: chat}
      until: 100
    expect:
      one:
        histories: [[{run_id: a}, {run_id: b, resumes: a}], [{run_id: first}]]

  - id: many-at-once
    description: Histories that are asked for together each have their own runs, and a damaged run spoils only its own.
    rules: [HISTORY-2]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: submit, run_id: a, key: ann, input: A}
        - {at: 0, do: submit, run_id: b, key: bob, input: B}
        - {at: 0, do: submit, run_id: c, key: cat, input: C}
        - {at: 1, do: submit, run_id: d, key: ann, input: D}
        - {at: 5, do: return, run_id: b}
        - {at: 10, do: damage, run_id: b}
        - {at: 15, do: outage, mode: stall}
        - {at: 20, do: history, key: cat}
        - {at: 20, do: history, key: ann}
        - {at: 20, do: history, key: bob}
        - {at: 20, do: history, key: nobody}
        - {at: 20, do: history, key: ann, last: 1}
        - {at: 30, do: restore}
      until: 90
    expect: {one: {histories: [[{input: C}], [{input: A}, {input: D}], corrupt, [], [{input: D}]]}}

  - id: an-item-and-its-events
    description: The events fill a transaction, and the last one that lands has the item too.
    rules: [HISTORY-1]
    input:
      ledger: *ledger
      keep_events_ms: 60000
      timeline:
        - {at: 0, do: submit, run_id: a, key: chat}
        - {at: 5, do: outage, mode: refuse}
        - &long {at: 10, do: emit, run_id: a, text: {$repeat: [x, 1000000]}}
        - *long
        - {at: 20, do: remember, run_id: a, items: [said]}
        - {at: 50, do: restore}
        - {at: 50, do: outage, mode: lose}
        - {at: 200, do: history, key: chat, worker: two}
      until: 250
    expect: {two: {histories: [[{remembered: [said], events: [{number: 1}, {number: 2}]}]]}}
