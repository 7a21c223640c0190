dialects: [completions, responses]
shapes: [tools, hosted, limited, approval, chat, sub-agent]
departures:
  - situations: [an empty reply]
    why: After a response with no message, the runner asks again until its limit of ten turns.
    expect: {usage: [10, 0]}
  - situations: ["text, a tool call, and then nothing"]
    why: After a response with no message, the runner asks again until its limit of ten turns.
    expect: {code: step_limit, usage: [10, 0]}
  - situations: ["length, accepted"]
    dialects: [responses]
    why: The framework itself throws at an incomplete response.
    expect: {code: ModelBehaviorError, result: null}
