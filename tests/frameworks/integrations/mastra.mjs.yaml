dialects: [completions, responses, messages]
shapes: [tools, hosted, limited, approval, retry, fallback, validator, chat, branches]
departures:
  - situations: [a chat that goes on after a cut-off]
    why: Mastra keeps a failed reply's text on purpose, beside a note of the error. Its tool calls are not kept.
    replies: [[{text: Half a repl}, {call: [refund, '{"half_a_call": 12']}]]
    expect: {never_sent: half_a_call}
