dialects: [completions, responses, messages]
shapes: [tools, hosted, limited, approval, retry, branches, sub-agent]
departures:
  - situations: [a retry after half a tool call]
    why: The AI SDK's models stream a tool's input to the screen, so the half that was shown is taken back.
    expect: {events: [1 retract, 2 tool_call refund 12500, tool_result refund, 3 text Hello]}
