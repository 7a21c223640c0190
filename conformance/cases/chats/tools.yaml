area: chats
op: chats
match: partial
cases:
  - id: written-down-first
    description: A tool waits for the commit of its mark and of the events so far, with the idle clock held.
    rules: [TOOL-1, TOOL-6]
    input:
      ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      keep_events_ms: 60000
      timeline:
        - {at: 0, do: run, run_id: a, idle_timeout_ms: 200}
        - {at: 5, do: emit, run_id: a, text: One}
        - {at: 10, do: tool_call, run_id: a, message: m, id: pay, name: pay}
        - {at: 10, do: outage, mode: refuse}
        - {at: 10, do: begin_tool, run_id: a, id: pay}
        - {at: 350, do: restore}
        - {at: 420, do: elsewhere, step: {do: events, run_id: a}}
        - {at: 420, do: elsewhere, step: {do: get, run_id: a}}
        - {at: 800, do: end_tool, run_id: a, id: pay, value: 0}
        - {at: 810, do: elsewhere, step: {do: get, run_id: a}}
      until: 2000
    expect:
      one:
        runs:
          - calls: [{at: 410, raised: null}]
            ended_at: 1000
            retryable: false
            kept: {terminal: timeout/idle (no activity within the idle timeout), tools_begun: 1, unfinished_tools: []}
        answers:
          - [{type: text}, {type: tool_call}]
          - {tools_begun: 1, unfinished_tools: [pay]}
          - {tools_begun: 1, unfinished_tools: []}

  - id: refused-after-an-ending
    description: The owner has not heard of the ending yet, and the ledger refuses the tool.
    rules: [TOOL-2]
    examples:
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: run, run_id: a}
            - {at: 10, do: elsewhere, step: {do: observe, run_id: a, terminal: aborted/external}}
            - {at: 10, do: begin_tool, run_id: a, id: pay}
          until: 500
        expect: {one: {runs: [{reason: cancelled, calls: [{raised: interrupted}], kept: {unfinished_tools: []}}]}}
      - input:
          timeline:
            - {at: 0, do: run, run_id: a, on_interrupt: ignore}
            - {at: 5, do: begin_tool, run_id: a, id: one}
            - {at: 10, do: stop, run_id: a}
            - {at: 20, do: begin_tool, run_id: a, id: two}
          until: 500
        expect: {one: {runs: [{interrupted_at: 10, calls: [{at: 5, raised: null}, {at: 20, raised: interrupted}]}]}}

  - id: a-newer-message-lets-it-finish
    description: The begun tool's result is stored, and its sibling is refused only then.
    rules: [TOOL-4]
    input:
      ledger: *ledger
      keep_events_ms: 60000
      timeline:
        - {at: 0, do: run, run_id: a, key: chat}
        - {at: 10, do: begin_tool, run_id: a, id: one}
        - {at: 20, do: run, run_id: b, key: chat}
        - {at: 30, do: begin_tool, run_id: a, id: two}
        - {at: 40, do: emit, run_id: a, text: Dropped}
        - {at: 5000, do: end_tool, run_id: a, id: one, value: paid}
        - {at: 5100, do: elsewhere, step: {do: events, run_id: a}}
      until: 5200
    expect:
      one:
        runs:
          - {terminal: aborted/superseded, interrupted_at: 5000, calls: [{at: 10}, {at: 5000, raised: interrupted}]}
          - {began_at: 20}
        answers: [[{type: tool_result, id: one, output: paid}, {type: end, outcome: {tools_begun: 1, unfinished_tools: []}}]]

  - id: what-cuts-it-short
    description: Thirty seconds, a stop, the budget and the end of a drain each interrupt a superseded run's tool.
    rules: [TOOL-4]
    examples:
      - input:
          timeline: [&a {at: 0, do: run, run_id: a, key: chat}, &pay {at: 10, do: begin_tool, run_id: a, id: pay}, &b {at: 20, do: run, run_id: b, key: chat}]
          until: 40000
        expect: {one: {runs: [{interrupted_at: 30020}, {}]}}
      - input: {timeline: [*a, *pay, *b, {at: 50, do: stop, key: chat}], until: 100}
        expect: &at-50 {one: {runs: [{terminal: aborted/superseded, interrupted_at: 50}, {}]}}
      - input: {timeline: [{at: 0, do: run, run_id: a, key: chat, timeout_ms: 50}, *pay, *b], until: 100}
        expect: *at-50
      - input: {timeline: [*a, *pay, *b, {at: 30, do: return, run_id: b}, {at: 30, do: drain, wait_ms: 20}], until: 100}
        expect: *at-50

  - id: a-childs-tool
    description: It counts in its ancestors, and holds up a newer message's interruption of them.
    rules: [TOOL-5]
    input:
      ledger: *ledger
      timeline:
        - *a
        - {at: 1, do: run, run_id: c, parent: a}
        - {at: 10, do: begin_tool, run_id: c, id: pay}
        - {at: 15, do: elsewhere, step: {do: get, run_id: a}}
        - *b
        - {at: 70, do: end_tool, run_id: c, id: pay, value: true}
      until: 500
    expect:
      one:
        answers: [{tools_begun: 1, unfinished_tools: [c/pay]}]
        runs: [{interrupted_at: 70, kept: {tools_begun: 1, unfinished_tools: []}}, {interrupted_at: 70}, {}]

  - id: the-screen-is-told
    description: Of two calls without a result, one may have taken effect and one did not run.
    rules: [TOOL-7]
    needs: [sse]
    input:
      timeline:
        - {at: 0, do: run, run_id: a}
        - {at: 1, do: attach, run_id: a, protocol: ai-sdk, options: {errors: true}}
        - {at: 5, do: tool_call, run_id: a, message: m, id: one, name: pay}
        - {at: 5, do: tool_call, run_id: a, message: m, id: two, name: pay}
        - {at: 10, do: begin_tool, run_id: a, id: two}
        - {at: 20, do: stop, run_id: a}
      until: 100
    expect:
      one:
        attachments:
          - events:
              - {type: start}
              - {type: start-step}
              - {type: tool-input-available}
              - {type: tool-input-available}
              - {toolCallId: two, errorText: "The tool was interrupted, and may have taken effect."}
              - {toolCallId: one, errorText: The tool did not run.}
              - {}
              - {}
              - {}
              - {}
              - {}
              - {type: "[DONE]"}

  - id: readers-see-what-is-stored
    description: A reader in the owner gets a piece once the ledger has it, and never one that the ledger refused.
    rules: [LOG-13]
    input:
      ledger: *ledger
      keep_events_ms: 60000
      timeline:
        - {at: 0, do: run, run_id: a}
        - {at: 5, do: emit, run_id: a, text: One}
        - {at: 10, do: emit, run_id: a, text: Two}
        - {at: 20, do: attach, run_id: a}
        - {at: 30, do: emit, run_id: a, text: Three}
        - {at: 40, do: outage, mode: stall}
        - {at: 40, do: emit, run_id: a, text: Four}
        - {at: 90, do: restore}
        - {at: 95, do: elsewhere, step: {do: finish, run_id: a, terminal: aborted/external}}
        - {at: 96, do: emit, run_id: a, text: Never}
      until: 1000
    expect:
      one:
        attachments:
          - events: [{at: 20, text: One}, {at: 20, text: Two}, {at: 30, text: Three}, {at: 90, text: Four}, {number: 5, type: end}]

  - id: a-childs-id-stays-on-the-server
    description: A stream's outcome names a child's unfinished call without the child.
    rules: [TOOL-7]
    needs: [sse]
    input:
      timeline:
        - *a
        - {at: 1, do: attach, run_id: a, protocol: events}
        - {at: 1, do: run, run_id: c, parent: a}
        - {at: 10, do: begin_tool, run_id: c, id: pay}
        - {at: 20, do: stop, run_id: a}
      until: 100
    expect: {one: {attachments: [{events: [{outcome: {unfinished_tools: [pay]}}]}]}}

  - id: the-answer-to-the-seal-is-lost
    description: The last events were stored with it, and the owner's reader gets them.
    rules: [LOG-14]
    input:
      ledger: *ledger
      keep_events_ms: 60000
      timeline:
        - {at: 0, do: run, run_id: a}
        - {at: 1, do: attach, run_id: a}
        - {at: 5, do: emit, run_id: a, text: One}
        - {at: 10, do: outage, mode: refuse}
        - {at: 20, do: emit, run_id: a, text: Two}
        - {at: 30, do: return, run_id: a}
        - {at: 50, do: restore}
        - {at: 50, do: outage, mode: lose}
        - {at: 300, do: restore}
      until: 1000
    expect: {one: {attachments: [{events: [{text: One}, {text: Two}, {number: 3, type: end, outcome: {output: OneTwo}}]}]}}

  - id: sealed-by-another-within-a-tool
    description: The tool's result came too late for the ledger, so the owner's reader is not told that the call has finished.
    rules: [LOG-14]
    input:
      ledger: *ledger
      keep_events_ms: 60000
      timeline:
        - {at: 0, do: run, run_id: a}
        - {at: 1, do: attach, run_id: a}
        - {at: 5, do: begin_tool, run_id: a, id: pay}
        - {at: 10, do: elsewhere, step: {do: finish, run_id: a, terminal: aborted/superseded}}
        - {at: 20, do: end_tool, run_id: a, id: pay, value: 1}
        - {at: 30, do: return, run_id: a}
      until: 1000
    expect: {one: {attachments: [{events: [{number: 1, type: end, outcome: {unfinished_tools: [pay]}}]}]}}
