dialects: [completions, responses, messages]
shapes: [tools, hosted, limited, approval, retry, fallback, validator, chat, sub-agent]
departures:
  - situations: [an empty reply]
    why: The framework asks once more for an answer that it can use.
    expect: {usage: [2, 0]}
