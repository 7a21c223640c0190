area: chats
op: ending.read
match: partial
cases:
  - id: tools-in-an-outcome
    description: An outcome that has begun a tool is not retryable, and reading passes over values of other forms.
    rules: [TOOL-6]
    examples:
      - input: {reason: failed, code: rate_limited, tools_begun: 2, unfinished_tools: [a]}
        expect: {retryable: false, tools_begun: 2, unfinished_tools: [a]}
      - input: {reason: failed, code: rate_limited, tools_begun: 0, unfinished_tools: []}
        expect: {retryable: true, unfinished_tools: []}
      - input: {reason: failed, code: rate_limited, tools_begun: two, unfinished_tools: [1]}
        expect: {retryable: true}
      - input: {reason: failed, code: rate_limited, tools_begun: -1, unfinished_tools: all}
        expect: {retryable: true}
