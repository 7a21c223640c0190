dialects: [completions, responses]
shapes: [tools, hosted, limited, approval, retry, chat, sub-agent]
