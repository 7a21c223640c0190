dialects: [completions, responses, messages]
shapes: [client, hosted]
departures:
  - situations: ["no finish reason, accepted"]
    why: The helper itself refuses to make a completion of such a stream. `.create` takes it.
    expect: {code: provider_error, result: null, usage: [1, 1]}
