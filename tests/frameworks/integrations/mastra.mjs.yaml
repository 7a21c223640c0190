dialects: [completions, responses, messages]
shapes: [tools, hosted, limited, approval, retry, fallback, validator, chat, branches]
departures:
  - situations: [a chat that goes on after a cut-off]
    why: Mastra keeps a failed reply's text on purpose, beside a note of the error. Its tool calls are not kept.
    replies: [[{text: Half a repl}, {call: [refund, '{"half_a_call": 12']}]]
    expect: {never_sent: half_a_call}
  - situations: [a retry after half a tool call]
    why: The AI SDK's models stream a tool's input to the screen, so the half that was shown is taken back.
    expect: {events: [1 retract, 2 tool_call refund 12500, tool_result refund, 3 text Hello]}
