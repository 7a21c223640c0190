dialects: [completions, responses, messages]
shapes: [tools, hosted, limited, approval, retry, fallback, validator, chat, sub-agent]
drops_early_input: true # Strands gives a call's counts only at its end.
departures:
  - why: Strands raises at the token limit, so there is no result to accept.
    situations: ["length, accepted"]
    expect: {code: length_truncated, result: null}
  - why: Strands' models drop the provider's own tools from the stream, before any hook or middleware sees it.
    situations: [a tool that the provider runs]
    replies: [[hosted_call, hosted_result, {text: Hello}, {finish: stop}]]
    cue: null
    expect: {events: [1 text Hello]}
