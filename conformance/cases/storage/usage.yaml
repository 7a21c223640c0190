area: storage
op: ledger
needs: [usage]
match: partial
cases:
  - id: the-port-writes-usage
    description: The reference reads the usage and the wait that the port has stored.
    rules: [STORE-1, USAGE-4]
    turns:
      - port: &write
          - {do: start, run_id: a}
          - {do: start, run_id: b}
          - {do: heartbeat, run_ids: [a], usage: {a: &usage {unmeasured: 1, by_model: {"é\"": {input_tokens: 3000000000}}}}}
          - {do: finish, run_id: b, terminal: failed/provider, usage: *usage, retry_after_ms: 31536000000}
      - reference: &read
          - {do: get, run_id: a, expect: {usage: *usage}}
          - {do: outcome, run_id: b, expect: {usage: *usage, retry_after_ms: 31536000000}}

  - id: the-port-reads-usage
    description: The same, the other way round.
    rules: [STORE-1, USAGE-4]
    turns: [{reference: *write}, {port: *read}]
