dialects: [completions, responses, messages]
shapes: [client, hosted]
