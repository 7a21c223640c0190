area: events
op: events
match: partial
cases:
  - id: a-whole-reply
    description: Every reader gets the same numbers, from wherever it begins. The stream has only the text.
    rules: [EVENT-2, EVENT-3, EVENT-6]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: attach, run_id: a}
        - {at: 10, do: reason, message: first, text: hm}
        - {at: 10, do: emit, message: first, text: Let me check.}
        - {at: 10, do: emit, message: first, text: ""}
        - {at: 20, do: tool_call, message: first, id: c1, name: search, value: {q: x}}
        - {at: 30, do: publish, name: status, value: searching}
        - {at: 30, do: run, run_id: b, parent: a}
        - {at: 40, do: return, run_id: b}
        - {at: 40, do: tool_result, id: c1, value: [1, 2]}
        - {at: 50, do: emit, message: second, text: Here}
        - {at: 55, do: attach, run_id: a, after: 5}
        - {at: 55, do: attach, run_id: a, after: 99}
        - {at: 55, do: read, after: 1}
        - {at: 60, do: return}
      until: 100
    expect:
      runs: [{output: "Let me check.\n\nHere"}, {}]
      attachments:
        - events:
            - {at: 10, number: 1, type: reasoning, message: 1, text: hm}
            - {at: 10, number: 2, type: text, message: 1, text: Let me check.}
            - {at: 20, number: 3, type: tool_call, message: 1, id: c1, name: search, input: {q: x}}
            - {at: 30, number: 4, type: data, name: status, value: searching}
            - {at: 30, number: 5, type: child, id: b}
            - &result {number: 6, type: tool_result, id: c1, output: [1, 2]}
            - &here {number: 7, type: text, message: 2, text: Here}
            - &end {at: 60, number: 8, type: end, outcome: {reason: completed, output: "Let me check.\n\nHere"}}
        - events: [*result, *here, *end]
        - events: [*end]
      readers: [{pieces: [[55, Here]]}]

  - id: messages-are-whole
    description: Messages that were written side by side are not mixed, and keep the order in which they began.
    rules: [EVENT-3]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 10, do: reason, message: x, text: hm}
        - {at: 10, do: emit, message: y, text: b}
        - {at: 10, do: emit, text: c}
        - {at: 10, do: emit, message: x, text: a}
        - {at: 10, do: tool_call, message: silent, id: c1, name: search}
        - {at: 10, do: emit, message: y, text: b}
        - {at: 10, do: emit, text: c}
        - {at: 20, do: stop}
      until: 100
    expect: {runs: [{reason: cancelled, output: "a\n\nbb\n\ncc"}]}

  - id: a-retry-reads-clean
    description: A retracted message leaves the output. One that has had no event, or is retracted already, adds none.
    rules: [EVENT-2, EVENT-3]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: attach, run_id: a}
        - {at: 10, do: emit, message: first, text: You owe 1}
        - {at: 20, do: retract, message: first}
        - {at: 20, do: retract, message: first}
        - {at: 20, do: retract, message: second}
        - {at: 30, do: emit, message: second, text: You owe 25.}
        - {at: 40, do: return}
      until: 100
    expect:
      runs: [{output: You owe 25.}]
      attachments: [{events: [{type: text}, {type: retract, message: 1}, {type: text, message: 2}, {type: end}]}]

  - id: nothing-after-a-signal
    description: What the work says once it has been stopped is dropped, so the user's partial text survives.
    rules: [EVENT-2]
    input:
      timeline:
        - {at: 0, do: run, on_interrupt: ignore}
        - {at: 0, do: attach, run_id: a}
        - {at: 10, do: emit, message: first, text: Hel}
        - {at: 20, do: stop}
        - {at: 30, do: retract, message: first}
        - {at: 30, do: publish, name: status}
        - {at: 30, do: run, run_id: b, parent: a}
        - {at: 40, do: return}
      until: 100
    expect:
      attachments: [{events: [{type: text}, {number: 2, outcome: {reason: cancelled, output: Hel}}]}]

  - id: every-event-is-activity
    description: Each of them restarts the idle clock.
    rules: [EVENT-2]
    input:
      timeline:
        - {at: 0, do: run, idle_timeout_ms: 15}
        - {at: 10, do: reason, message: m, text: hm}
        - {at: 20, do: tool_call, message: m, id: c1, name: search}
        - {at: 30, do: tool_result, id: c1}
        - {at: 40, do: publish, name: status}
      until: 100
    expect: {runs: [{interrupted_at: 55}]}

  - id: values-that-are-too-long
    description: A tool's output is cut and marked. Any other value is refused, and the run goes on.
    rules: [EVENT-5]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: attach, run_id: a}
        - {at: 10, do: tool_result, id: c1, value: {$repeat: [x, 999999, 😀, 1]}}
        - {at: 10, do: tool_result, id: c2, value: [{$repeat: [x, 999997]}]}
        - {at: 10, do: publish, name: chart, value: {$repeat: [x, 999999]}}
        - {at: 10, do: tool_call, message: m, id: c3, name: write, value: {$repeat: [x, 999999]}}
        - {at: 20, do: return}
      until: 100
    expect:
      runs: [{reason: completed, refused: [too_large value, too_large input]}]
      attachments:
        - events:
            - {id: c1, output: {$repeat: [x, 999999, 😀, 1]}}
            - {id: c2, output: {$repeat: ['["', 1, x, 999997, '"', 1]}, cut: true}
            - {type: end}

  - id: the-limit-of-the-log
    description: Every event counts towards the output limit, and not only text.
    rules: [EVENT-5]
    input:
      timeline:
        - {at: 0, do: run, output_limit: 25}
        - {at: 10, do: reason, message: m, text: hm}
        - {at: 10, do: publish, name: n, value: 10}
        - {at: 20, do: reason, message: m, text: x}
      until: 100
    expect: {runs: [{code: output_limit, interrupted_at: 20}]}

  - id: values-that-are-refused
    description: The error names the part that is not JSON. A tool's error is masked, and stands alone.
    rules: [EVENT-4]
    input:
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: attach, run_id: a}
        - {at: 10, do: publish, name: chart, value: {rows: [1, $date]}}
        - {at: 10, do: tool_result, id: c1, value: $nan}
        - {at: 10, do: tool_call, message: m, id: c1, name: search, value: $cycle}
        - {at: 10, do: tool_call, message: m, id: "", name: search}
        - {at: 10, do: tool_result, id: c1, value: 1, error: failed}
        - {at: 10, do: tool_result, id: c1, error: "denied: token=abc123"}
        - {at: 20, do: return}
      until: 100
    expect:
      runs:
        - refused: ["not_json value.rows[1]", not_json output, not_json input, invalid_id id, output_and_error error]
      attachments: [{events: [{number: 1, error: "denied: token=[REDACTED]"}, {type: end}]}]

  - id: attach-without-a-ledger
    description: It finds the runs that are open here, and by key the one whose reply is under way.
    rules: [EVENT-7]
    input:
      timeline:
        - {at: 0, do: attach, key: chat}
        - {at: 0, do: run, key: chat, on_interrupt: ignore}
        - {at: 10, do: run, run_id: b, key: chat}
        - {at: 10, do: run, run_id: c, key: chat, if_busy: queue}
        - {at: 20, do: attach, key: chat}
        - {at: 20, do: attach, run_id: nobody}
        - {at: 20, do: attach, key: chat, ended_within_ms: 10}
        - {at: 20, do: attach, key: chat, run_id: a}
      until: 100
    expect:
      attachments: [{run_id: null}, {run_id: b}, {run_id: null, raised: null}, {raised: needs_a_ledger}, {raised: invalid_id}]

  - id: attach-as-a-key-empties
    description: It takes the first without a terminal, then the last that is still open, and then none. Their ids play no part.
    rules: [EVENT-7]
    input:
      timeline:
        - {at: 0, do: run, run_id: m, key: chat, on_interrupt: ignore}
        - {at: 1, do: run, run_id: z, key: chat, on_interrupt: ignore}
        - {at: 2, do: run, run_id: a, key: chat, on_interrupt: ignore}
        - {at: 3, do: run, run_id: n, key: chat, on_interrupt: ignore}
        - {at: 4, do: run, run_id: y, key: chat, if_busy: queue}
        - {at: 4, do: run, run_id: b, key: chat, if_busy: queue}
        - {at: 5, do: run, run_id: x, key: other}
        - {at: 10, do: stop, run_id: n}
        - {at: 15, do: attach, key: chat}
        - {at: 20, do: stop, key: chat}
        - {at: 25, do: attach, key: chat}
        - {at: 25, do: attach, run_id: z}
        - {at: 30, do: return, run_id: n}
        - {at: 35, do: attach, key: chat}
        - {at: 35, do: attach, run_id: n}
        - {at: 1500, do: attach, key: chat}
      until: 2000
    expect:
      attachments: [{run_id: y}, {run_id: n}, {run_id: z}, {run_id: a}, {run_id: null}, {run_id: null, raised: null}]
