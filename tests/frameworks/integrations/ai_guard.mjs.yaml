dialects: [completions, responses, messages]
shapes: [tools, hosted, limited, approval, retry, branches, sub-agent]
