dialects: [messages]
# While it streams, the framework neither retries nor falls back after the first event.
shapes: [tools, hosted, limited, approval, validator, sub-agent]
departures:
  - situations: [an empty reply]
    why: The framework asks once more for an answer that it can use.
    expect: {usage: [2, 0]}
