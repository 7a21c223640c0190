dialects: [completions, responses, messages]
shapes: [tools, hosted, limited, approval, retry, fallback, validator, chat, branches, queued branches, sub-agent]
departures:
  - situations: [long reasoning]
    dialects: [completions]
    why: ChatOpenAI drops `reasoning_content` before any callback, so the clock is reset but no event is given.
    expect: {events: [1 text Hello]}
  - situations: [a tool that the provider runs]
    dialects: [responses]
    why: >-
      ChatOpenAI gives no chunk for a tool of the provider's until it has ended, so the player can only take long
      after it. test_langgraph.py has the silence before.
    replies: [[hosted_call, hosted_result, wait, {text: Hel}, {text: lo}, {finish: stop}]]
