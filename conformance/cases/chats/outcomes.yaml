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

  - id: equality-leaves-tools-out
    description: Reason, output and error are all that is compared.
    rules: [OUTCOME-3, TOOL-6]
    op: outcome.equals
    input: {outcomes: [{reason: failed}, {reason: failed, tools_begun: 1, unfinished_tools: [a]}]}
    expect: true

  - id: a-rate-limit-after-a-tool
    description: The sentence does not ask for another try, which could repeat the tool.
    rules: [TOOL-6]
    op: project
    needs: [protocols]
    examples:
      - input: {protocol: ai-sdk, outcome: {reason: failed, code: rate_limited, tools_begun: 1}}
        expect: {type: error, errorText: The model is busy.}
      - input: {protocol: ai-sdk, outcome: {reason: failed, tools_begun: 1}}
        expect: {type: error, errorText: The reply could not be completed.}
