dialects: [completions, responses, messages]
shapes: [tools, hosted, limited, approval, retry, branches]
# A result shows nothing of a sub-agent, and gives no way to end the loop. ai_guard.mjs has neither limit.
asks_again_after_half_a_call: [completions]
departures:
  - situations: [a tool call that is cut off, "a tool call that is cut off, with no finish reason accepted"]
    dialects: [completions]
    why: &asks-again The SDK tells the model that it could not parse the call, and the model then answers.
    expect: {code: null, output: Hello, result: Hello, events: [1 retract, 2 text Hello], usage: [1, 1]}
  - situations: [a tool call that is truncated]
    why: *asks-again
    expect: {code: null, output: Hello, result: Hello, events: [1 retract, 2 text Hello], usage: [2, 0]}
  - situations: [a tool call that is cut off after a whole one, a tool call that is truncated after a whole one]
    why: No part marks the end of a call before its tools have run, so a whole tool call is told at once.
    expect: {events: [1 tool_call quick 12500]}
  - situations: [the token budget]
    why: &late-usage A result gives a call's usage only after its tools have run.
    expect: {events: [1 tool_call refund 12500, tool_result refund], tools: [refund 12500]}
  - situations: [a stop during a tool]
    why: *late-usage
    expect: {usage: [0, 1]}
  - situations: [a retry after partial text]
    why: >-
      `streamRetries` heeds only errors, which a cut-off is not to every provider. It leaves no mark in the
      stream, so the text is put right at the end.
    replies: [[{text: Hel}, {error: overloaded}], [{text: Hel}, {text: lo}, {finish: stop}]]
    expect: {events: [1 text HelHello, 1 retract, 2 text Hello], usage: [1, 0]}
  - situations: [a retry after half a tool call]
    why: The AI SDK's models stream a tool's input to the screen, so the half that was shown is taken back.
    expect: {events: [1 retract, 2 tool_call refund 12500, tool_result refund, 3 text Hello]}
