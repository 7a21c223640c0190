area: stored_events
op: events
match: partial
cases:
  - id: a-result-that-cannot-be-kept
    description: Another language would round its number, so the run fails.
    rules: [EVENT-8, EVENT-9]
    input:
      ledger: {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
      keep_output: true
      timeline: [{at: 0, do: run}, {at: 10, do: return, value: {rows: [{id: 9007199254740993}]}}]
      until: 50
    expect: {runs: [{reason: failed, code: not_json}]}
