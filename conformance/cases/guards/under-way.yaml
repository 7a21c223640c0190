area: guards
op: guard
match: partial
cases:
  - id: counted-from-the-beginning
    description: A run can end at any moment, so each thing that an open call is told counts at once.
    rules: [GUARD-7, GUARD-13]
    input:
      steps:
        - {do: begin, model: asked}
        - &measure {do: measure}
        - {do: usage, counts: {input_tokens: 5, output_tokens: 2}}
        - *measure
        - {do: chunk, format: chat_completions, chunk: {model: named}}
        - *measure
        - {do: chunk, format: anthropic_messages, chunk: {type: message_delta, usage: {iterations: [{type: compaction, input_tokens: 10}]}}}
        - *measure
        - {do: finish, text: stop}
        - *measure
        - {do: cached}
        - *measure
    expect:
      measured:
        - {unmeasured: 1, by_model: {asked: {input_tokens: 0}}}
        - {unmeasured: 1, by_model: {asked: {input_tokens: 5}}}
        - {unmeasured: 1, by_model: {named: {input_tokens: 5}}}
        - {unmeasured: 1, input_tokens: 15}
        - {unmeasured: 0, input_tokens: 15}
        - null

  - id: after-a-signal
    description: Nothing begins, and the end of a sound call raises too.
    rules: [GUARD-15]
    input:
      steps: [{do: begin}, {do: text, text: Hi}, {do: finish, text: stop}, {do: signal}, {do: end}, {do: begin, call: 1}, {do: begin_tool, id: t}]
    expect:
      code: null
      raised: [{call: 0, code: interrupted}, {call: 1, code: interrupted}, {code: interrupted}]

  - id: a-held-tool-call
    description: It is added at the later of its release and its call's end, and never if that call is broken.
    rules: [GUARD-16]
    examples:
      - input:
          steps:
            - {do: begin}
            - &pay {do: tool_call, id: pay, name: pay}
            - &hold {do: hold_tool, id: pay}
            - &finish {do: finish, text: tool_calls}
            - {do: end}
            - {do: release_tool, id: pay, note: &note {type: tool-input-error, toolCallId: pay}}
        expect: {events: [{type: part, value: *note}, {type: tool_call, id: pay}]}
      - input: {steps: [{do: begin}, *pay, *hold, &release {do: release_tool, id: pay}, *finish, {do: end}]}
        expect: {events: [{type: tool_call, id: pay}]}
      - input: {steps: [{do: begin}, *pay, *hold, *release, {do: end}, *release]}
        expect: {events: []}
