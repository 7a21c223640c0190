area: guards
op: guard
match: partial
cases:
  - id: progress-proves-the-request-left
    description: After progress any error is the provider's, and so is its client's error before it.
    rules: [ERROR-4, ERROR-5]
    examples:
      - input:
          steps: [&begin {do: begin}, {do: reasoning, text: ""}, {do: error, thrown: {type: Odd}}, &end {do: end}]
        expect: {code: provider_error}
      - input:
          steps: [*begin, {do: error, thrown: {type: Odd, family: provider, message: token=abc, cause: {type: Why}}}, *end]
        expect: {code: provider_error, error: "token=[REDACTED] (Why)"}

  - id: the-second-cause
    description: A third cause is not quoted.
    rules: [ERROR-5]
    input:
      steps:
        - *begin
        - {do: error, thrown: {type: ConnectError, cause: {type: First, cause: {type: Second, cause: {type: Third}}}}}
        - *end
    expect: {error: ConnectError (Second)}

  - id: a-tool-that-only-ends
    description: A tool that has ended within the call had begun there, so its call does not wait.
    rules: [GUARD-1]
    input:
      steps: [*begin, {do: tool_call, id: a, name: look}, {do: end_own_tool, id: a}, {do: finish, text: length}, *end]
    expect: {raised: [], code: length_truncated}

  - id: two-calls-with-tools
    description: The idle clock is held only while every open call has a tool running.
    rules: [GUARD-8]
    input:
      steps:
        - *begin
        - {do: begin, call: 1}
        - &own {do: begin_own_tool, id: a}
        - {do: end_own_tool, id: a}
        - *own
        - {do: begin_own_tool, call: 1, id: b}
        - {do: end_own_tool, call: 1, id: b}
    expect: {idle_clock: [runs, runs, runs, runs, runs, held, runs]}

  - id: a-hold-ends-with-its-reply
    description: A tool that never ended does not hold the idle clock for the next reply.
    rules: [REPLY-2]
    input: {steps: [{do: begin_tool, id: a}, {do: follow_again}]}
    expect: {idle_clock: [held, runs]}

  - id: retracted-once
    description: A message that one reply has retracted is not retracted again by the next.
    rules: [GUARD-6]
    input:
      steps: [*begin, &hel {do: text, text: Hel}, *end, {do: follow_again}, *begin, *hel, {do: finish, text: length}, *end,
              {do: follow_again}, *begin, *hel]
    expect: {events: [{message: 1}, {type: retract, message: 1}, {message: 2}, {message: 3}]}

  - id: rejected-while-open
    description: A call does not come after one that is still open, so it does not retract that one's message.
    rules: [GUARD-4, GUARD-6]
    input: {steps: [*begin, *hel, {do: reject}, {do: begin, call: 1}, {do: text, call: 1, text: Hi}]}
    expect: {events: [{message: 1}, {message: 2}]}

  - id: rejected-after-its-reply
    description: A framework that rejects a call of a reply that has ended does no harm.
    rules: [GUARD-6]
    input: {steps: [*begin, *hel, &stop {do: finish, text: stop}, *end, {do: follow_again}, {do: reject}]}
    expect: {code: null, events: [{message: 1}]}

  - id: what-replaces-an-abandoned-call
    description: The retraction comes before the first event of any kind. A hidden call's text, and a flawed end, bring none.
    rules: [GUARD-6]
    examples:
      - input: {steps: [*begin, *hel, &abandon {do: abandon}, *begin, {do: reasoning, text: Hm}]}
        expect: {events: [{message: 1}, {type: retract}, {type: reasoning}]}
      - input: {steps: [*begin, *hel, *abandon, *begin, {do: tool_call, id: a, name: look, text: "{}"}, *own]}
        expect: {events: [{message: 1}, {type: retract}, {type: tool_call}]}
      - input: {steps: [*begin, *hel, *abandon, {do: begin, shown: false}, *hel]}
        expect: {events: [{message: 1}]}
      - input: {steps: [*begin, *hel, *abandon, *begin, *stop, *end]}
        expect: {events: [{message: 1}]}

  - id: only-the-first-event-retracts
    description: A call that was rejected after that stays until its replacement ends.
    rules: [GUARD-6]
    input:
      steps: [*begin, *hel, *stop, *end, {do: begin, call: 1}, &hi {do: text, call: 1, text: Hi}, {do: reject}, *hi]
    expect: {events: [{message: 1}, {message: 2}, {message: 2}]}

  - id: abandoned-after-its-end
    description: A call that has ended is counted once, and its message stays.
    rules: [GUARD-6, GUARD-7]
    input: {steps: [*begin, *hel, {do: usage, counts: {output_tokens: 2}}, *stop, *end, *abandon, *begin, *hel]}
    expect: {events: [{message: 1}, {message: 2}], usage: {output_tokens: 2}}

  - id: a-tool-call-with-no-arguments
    description: Once its block has stopped, no arguments are whole arguments.
    rules: [CHUNK-7, GUARD-3]
    input:
      accept: [no_finish_reason]
      steps:
        - *begin
        - {do: chunk, format: anthropic_messages, chunk: {type: content_block_start, content_block: {type: tool_use, id: a, name: look}}}
        - {do: chunk, format: anthropic_messages, chunk: {type: content_block_stop}}
        - *end
    expect: {raised: [], events: [{id: a, input: {}}]}

  - id: one-tool-after-another
    description: Each holds the idle clock in its turn.
    rules: [REPLY-2]
    input: {steps: [{do: begin_tool, id: a}, {do: tool_result, id: a}, {do: begin_tool, id: b}]}
    expect: {idle_clock: [held, restarted, held]}
