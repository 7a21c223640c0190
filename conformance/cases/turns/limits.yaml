area: turns
op: ledger
match: partial
cases:
  - id: too-many-waiting-inputs
    description: The runner makes a burst look nearly full. One more input fits, the next changes nothing, and a stop makes room.
    rules: [TURN-13]
    turns:
      - port: [{do: start, run_id: a, key: many, input: 1, waits: true}, {do: start, run_id: x, key: large, input: 1}]
      - sql:
          - UPDATE run_terminal_leases SET input_count = 99999 WHERE run_id = 'a'
          - UPDATE run_terminal_leases SET input_size = 31999997 WHERE run_id = 'x'
      - port:
          - {do: start, run_id: b, key: many, input: 2, collect: true, waits: true}
          - {do: start, run_id: c, key: many, input: 3, collect: true, refuse: &full {code: too_many_inputs, field: key}}
          - {do: start, run_id: y, key: large, input: 😀}
          - {do: start, run_id: z, key: large, input: 1, refuse: *full}
          - {do: runs, status: running, expect: [{run_id: b}, {run_id: y}]}
          - {do: start, run_id: c, key: many, expect: {terminal: null}}
          - {do: inputs, run_id: c, expect: [1, 2]}
          - {do: stop, key: large}
          - {do: start, run_id: z, key: large, input: 1, expect: {terminal: null}}
