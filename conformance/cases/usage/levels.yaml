area: usage
op: events
needs: [children]
match: partial
cases:
  - id: three-levels
    description: A grandchild's tokens count once for each run above it, and pass the budget of the topmost, whose signal reaches down.
    rules: [USAGE-2, USAGE-3, CHILD-1]
    input:
      timeline:
        - {at: 0, do: run, token_budget: 9}
        - {at: 0, do: attach}
        - {at: 10, do: run, run_id: b, parent: a}
        - {at: 20, do: run, run_id: c, parent: b}
        - {at: 30, do: add_usage, run_id: c, model: m, counts: {input_tokens: 9}}
        - {at: 40, do: add_usage, run_id: c, model: m, counts: {output_tokens: 1}}
      until: 100
    expect:
      runs: [{code: token_budget, interrupted_at: 40}, {interrupted_at: 40}, {reason: hard_timeout, interrupted_at: 40}]
      attachments: [{events: [{type: child}, {outcome: {usage: {input_tokens: 9, output_tokens: 1}}}]}]
