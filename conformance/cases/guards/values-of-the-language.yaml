area: guards
op: guard
match: partial
cases:
  - id: as-a-tools-output
    description: A tool need not return JSON for its result to be shown.
    rules: [GUARD-12]
    examples:
      - input: {steps: [{do: tool_result, id: t, form: record, output: {city: Oslo, degrees: [3, 5]}}]}
        expect: {events: [{type: tool_result, id: t, output: {city: Oslo, degrees: [3, 5]}}]}
      - input: {steps: [{do: tool_result, id: t, form: model, output: {city: Oslo}}]}
        expect: {events: [{type: tool_result, id: t, output: {city: Oslo}}]}
      - input: {steps: [{do: tool_result, id: t, form: digits, output: "12345678901234567890"}]}
        expect: {events: [{type: tool_result, id: t, output: "12345678901234567890"}]}

  - id: as-a-chunk
    description: Providers' clients give instances of their own classes.
    rules: [GUARD-12]
    input:
      steps:
        - {do: begin}
        - {do: chunk, format: chat_completions, form: record, chunk: {choices: [{index: 0, delta: {content: Hi}, finish_reason: stop}]}}
        - {do: end}
    expect: {code: null, events: [{type: text, message: 1, text: Hi}]}
