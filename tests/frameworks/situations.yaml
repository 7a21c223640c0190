# Each situation is played against every integration that has its `shape`, in every format.
#
# replies   What the provider answers to the prompt "Hi", request by request. `scripts` has other prompts'.
# shape     How the program is built: see integrations/README.md. By default it is one agent with tools.
# cue       What the player does meanwhile: see player.py.
# then      A second run in the same chat, with the prompt "Go on". `expect` is then about that run.
# grants    A second run answers each of the first one's requests with this. `expect` is then about that run.
# expect    The ending is `completed` unless it has a `code` or a `reason`. `usage` counts the calls that
#           were measured and those that were not. `result` is the text of the framework's own result.
#           `asks` are the outcome's requests, in the words of their `tool_call` events if they have any.

pieces:
  - &hel {text: Hel}
  - &lo {text: lo}
  - &stop {finish: stop}
  - &tools {finish: tool_calls}
  - &length {finish: length}
  - &hello [*hel, *lo, *stop]
  - &quick {call: [quick, '{"cents": 12500}']}
  - &refund {call: [refund, '{"cents": 12500}']}
  - &half {call: [refund, '{"cents": 12']}
  - &said-hello {output: Hello, result: Hello, events: [1 text Hello], usage: [1, 0]}
  - &said-hel {code: provider_error, output: Hel, events: [1 text Hel], usage: [0, 1]}
  - &said-nothing {events: [], usage: [0, 1]}
  - &said-it-again {output: Hello, result: Hello, events: [1 text Hel, 1 retract, 2 text Hello], usage: [1, 1]}

situations:
  a normal answer: {replies: [*hello], expect: *said-hello}
  long reasoning:
    replies: [[{think: 24}, *hel, *lo, *stop]]
    cue: pace
    expect: {<<: *said-hello, events: [1 reasoning, 1 text Hello]}
  a stream cut off: {replies: [[*hel]], expect: *said-hel}
  an error in the stream: {replies: [[*hel, {error: overloaded}]], expect: *said-hel}
  a rate limit in the stream:
    replies: [[*hel, {error: slow down, code: rate_limit_exceeded}]]
    expect: {<<: *said-hel, code: rate_limited}
  a context that is too long, in the stream:
    replies: [[*hel, {error: too long, code: context_length_exceeded}]]
    expect: {<<: *said-hel, code: bad_request}
  a connection reset: {replies: [[*hel, wait, reset]], cue: go on at text, expect: *said-hel}
  length:
    replies: [[*hel, *lo, *length]]
    expect: {code: length_truncated, output: Hello, events: [1 text Hello], usage: [1, 0]}
  length, accepted: {replies: [[*hel, *lo, *length]], accept: [length_truncated], expect: *said-hello}
  no finish reason, accepted:
    dialects: [completions]
    replies: [[*hel, *lo, {finish: null}]]
    accept: [no_finish_reason]
    expect: *said-hello
  a content filter:
    dialects: [completions, responses]
    replies: [[*hel, *lo, {finish: content_filter}]]
    expect: {code: content_filtered, output: Hello, events: [1 text Hello], usage: [1, 0]}
  Anthropic's refusal:
    dialects: [messages]
    replies: [[*hel, *lo, {finish: content_filter}]]
    expect: {code: refused, output: Hello, events: [1 text Hello], usage: [1, 0]}
  an empty reply: {replies: [[*stop]], expect: {code: empty_reply, events: [], usage: [1, 0]}}
  "400": {replies: [[{status: 400}]], expect: {<<: *said-nothing, code: bad_request}}
  "429":
    replies: [[{status: 429, retry_after: 7}]]
    expect: {<<: *said-nothing, code: rate_limited, retry_after_ms: 7000, usage: [0, 0]}
  429 for lack of credit:
    replies: [[{status: 429, code: insufficient_quota}]]
    expect: {<<: *said-nothing, code: quota_exhausted, usage: [0, 0]}
  "500": {replies: [[{status: 500}]], expect: {<<: *said-nothing, code: provider_error}}
  a stall:
    replies: [[*hel, stall]]
    cue: idle at text
    expect: {<<: *said-hel, code: null, reason: failed, source: idle}
  a stop during the text:
    replies: [[*hel, stall]]
    cue: stop at text
    expect: {<<: *said-hel, code: null, reason: cancelled, requests: 1}

  a tool call that is cut off: {replies: [[*half], *hello], expect: {<<: *said-nothing, code: provider_error}}
  a tool call that is truncated:
    replies: [[*half, *length], *hello]
    expect: &truncated {code: length_truncated, events: [], usage: [1, 0]}
  a tool call that is cut off after a whole one:
    replies: [[*quick, *half], *hello]
    expect: {<<: *said-nothing, code: provider_error}
  a tool call that is truncated after a whole one: {replies: [[*quick, *half, *length], *hello], expect: *truncated}
  a tool call that is cut off, with no finish reason accepted:
    replies: [[*half], *hello]
    accept: [no_finish_reason]
    expect: {<<: *said-nothing, code: provider_error}

  a tool that the provider runs:
    shape: hosted
    dialects: [responses, messages]
    replies: [[hosted_call, wait, hosted_result, *hel, *lo, *stop]]
    cue: take long at a tool call
    expect: {<<: *said-hello, events: [1 tool_call web_search, tool_result web_search, 1 text Hello]}
  a tool call for the caller to run:
    shape: client
    replies: [[*refund, *tools]]
    expect: {events: [1 tool_call refund 12500], usage: [1, 0]}
  an approval that the provider asks for:
    shape: client
    dialects: [responses]
    replies: [[*hel, *lo, hosted_approval, *stop]]
    expect: {<<: *said-hello, reason: completed, code: input_required, asks: [pay]}
  a paused turn:
    shape: client
    dialects: [messages]
    replies: [[*hel, *lo, {finish: pause_turn}]]
    expect: {code: step_limit, output: Hello, events: [1 text Hello], usage: [1, 0]}

  text around a tool call:
    shape: tools
    replies: [[{text: Let me check.}, *refund, *tools], *hello]
    expect:
      output: "Let me check.\n\nHello"
      result: Hello
      events: [1 text Let me check., 1 tool_call refund 12500, tool_result refund, 2 text Hello]
      usage: [2, 0]
      tools: [refund 12500]
  text, a tool call, and then nothing:
    shape: tools
    replies: [[*hel, *lo, *refund, *tools], [*stop]]
    expect:
      output: Hello
      events: [1 text Hello, 1 tool_call refund 12500, tool_result refund]
      usage: [2, 0]
      tools: [refund 12500]
  parallel tools, one of them slow:
    shape: tools
    replies: [[*quick, {call: [slow, '{"cents": 1}']}, *tools], *hello]
    any_order: true
    expect:
      <<: *said-hello
      events: [tool_call quick 12500, tool_call slow 1, tool_result quick, tool_result slow, text Hello]
      usage: [2, 0]
      tools: [quick 12500, slow 1]
  a tool that fails:
    shape: tools
    replies: [[{call: [broken, '{"cents": 1}']}, *tools], *hello]
    expect:
      <<: *said-hello
      events: [1 tool_call broken 1, tool_error broken, 2 text Hello]
      usage: [2, 0]
      tools: [broken 1]
  the token budget:
    shape: tools
    replies: [[*refund, *tools], *hello]
    token_budget: 14
    expect: {reason: hard_timeout, code: token_budget, events: [], usage: [1, 0], requests: 1}
  a stop during a tool:
    shape: tools
    replies: &stopping [[{call: [stopping, '{"cents": 1}']}, *tools], *hello]
    cue: stop in the tool
    expect: {reason: cancelled, events: [1 tool_call stopping 1], usage: [1, 0], tools: [stopping 1], requests: 1}
  the step limit:
    shape: limited
    replies: [[*quick, *tools]]
    expect:
      code: step_limit
      events: [1 tool_call quick 12500, tool_result quick, 2 tool_call quick 12500, tool_result quick]
      usage: [2, 0]
      tools: [quick 12500, quick 12500]
  approval awaited:
    shape: approval
    replies: [[*refund, *tools], *hello]
    expect:
      {reason: completed, code: input_required, events: [1 tool_call refund 12500], usage: [1, 0], asks: [call of refund 12500]}
  approval granted:
    shape: approval
    replies: [[*refund, *tools], *hello]
    grants: true
    expect: {<<: *said-hello, events: [tool_result refund, 1 text Hello], tools: [refund 12500]}
  approval denied:
    shape: approval
    replies: [[*refund, *tools], *hello]
    grants: false
    expect: {<<: *said-hello, events: [tool_error refund, 1 text Hello]}

  a retry by the caller's own loop: {again: true, replies: [[*hel], *hello], expect: *said-it-again}
  a retry after partial text: {shape: retry, replies: [[*hel], *hello], expect: *said-it-again}
  a retry after half a tool call:
    shape: retry
    replies: [[*half, *length], [*refund, *tools], *hello]
    expect:
      <<: *said-hello
      events: [1 tool_call refund 12500, tool_result refund, 2 text Hello]
      usage: [3, 0]
      tools: [refund 12500]
  a fallback after partial text: {shape: fallback, replies: [[*hel], *hello], expect: *said-it-again}
  a fallback after an error in the stream:
    shape: fallback
    replies: [[*hel, {error: overloaded}], *hello]
    expect: *said-it-again
  a validator that asks again:
    shape: validator
    replies: [[*hel, *stop], *hello]
    expect: {<<: *said-it-again, usage: [2, 0]}

  a chat that goes on after a cut-off:
    shape: chat
    replies: [[{text: Half a repl}]]
    then: [*hello]
    expect: {<<: *said-hello, never_sent: Half a repl}
  a chat that goes on after a stop in a tool:
    shape: chat
    replies: *stopping
    cue: stop in the tool
    then: [*hello]
    expect: *said-hello

  parallel branches: &branches
    shape: branches
    scripts: {left: [[{text: a}, {text: a}, *stop]], right: [[{text: b}, {text: b}, *stop]]}
    any_order: true
    expect: {output: "aa\n\nbb", result: aabb, events: [text aa, text bb], usage: [2, 0]}
  parallel branches, one at a time: {<<: *branches, shape: queued branches}
  a truncated branch: &truncated-branch
    <<: *branches
    scripts: {left: [[{text: aa}, *length]], right: [[{text: bb}, *stop]]}
    expect: {code: length_truncated, output: "aa\n\nbb", events: [text aa, text bb], usage: [2, 0]}
  a truncated branch, one at a time: {<<: *truncated-branch, shape: queued branches}

  a sub-agent:
    shape: sub-agent
    replies: &delegating [[{call: [delegate, '{"cents": 1}']}, *tools], *hello]
    scripts: {sub: [[*refund, *tools], [{text: Hidden}, *stop]]}
    expect:
      <<: *said-hello
      events: [1 tool_call delegate 1, tool_result delegate, 2 text Hello]
      usage: [4, 0]
      tools: [refund 12500]
  a sub-agent whose tool call is truncated:
    shape: sub-agent
    replies: *delegating
    scripts: {sub: [[*half, *length], [{text: Hidden}, *stop]]}
    expect:
      <<: *said-hello
      events: [1 tool_call delegate 1, tool_error delegate, 2 text Hello]
      usage: [3, 0]
  a sub-agent that stalls:
    shape: sub-agent
    replies: *delegating
    scripts: {sub: [[{text: Hidden}, linger]]}
    cue: idle at the stall
    expect:
      {reason: failed, source: idle, retryable: false, events: [1 tool_call delegate 1], usage: [1, 1]}
