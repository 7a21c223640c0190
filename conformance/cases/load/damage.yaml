area: load
op: live
match: partial
cases:
  - id: an-unreadable-row-among-healthy-ones
    description: The other runs outlive several leases, and a stop still reaches one of them.
    rules: [SUPERVISOR-20]
    input:
      ledger: {lease_ms: 300, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - {at: 0, do: run}
        - {at: 0, do: run, run_id: damaged}
        - {at: 0, do: run, run_id: z}
        - {at: 10, do: damage, run_id: damaged}
        - {at: 150, do: elsewhere, step: {do: observe, run_id: z, terminal: aborted/external}}
        - {at: 950, do: elsewhere, step: {do: recover}}
        - {at: 960, do: return}
      until: 5000
    expect:
      runs:
        - {reason: completed, stored: ok/completion}
        - {terminal: timeout/idle (lease lost), interrupted_at: 300, raised: unrecorded}
        - {reason: cancelled, interrupted_at: 200}
      warned: true
