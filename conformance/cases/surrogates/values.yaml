area: surrogates
needs: [turns]
op: ledger
match: partial
cases:
  - id: in-json-values
    description: An input and a request come back as they went in.
    rules: [SURROGATE-3]
    steps:
      - {do: start, run_id: a, input: &input ["\ud83d", "\ude00\0"]}
      - {do: inputs, run_id: a, expect: [*input]}
      - {do: finish, run_id: a, terminal: ok/completion, code: input_required, requests: &asked [{id: r, message: "\ud83d"}]}
      - {do: outcome, run_id: a, expect: {requests: *asked}}
