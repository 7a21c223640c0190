dialects: [completions, responses, messages]
shapes: [tools, hosted, limited, approval, retry, fallback, validator, chat, branches, queued branches, sub-agent]
drops_early_input: true # ChatAnthropic keeps the counts of `message_start` in a local variable until the end.
departures:
  - situations: [a rate limit in the stream, "a context that is too long, in the stream"]
    dialects: [responses]
    why: ChatOpenAI drops the event `response.failed` before any callback, so the stream only seems cut off.
    expect: {code: provider_error}
