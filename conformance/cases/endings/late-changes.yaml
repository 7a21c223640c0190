area: endings
op: live
match: partial
cases:
  - id: another-ok-ending
    description: The ledger has another terminal of kind `ok`, so the run has completed, and still has what its work returned.
    rules: [SUPERVISOR-4]
    input:
      ledger: &ledger {lease_ms: 9000, tick_ms: 100, timeout_ms: 1000}
      timeline:
        - &run {at: 0, do: run}
        - {at: 10, do: elsewhere, step: {do: observe, run_id: a, terminal: ok/external}}
        - {at: 10, do: return, text: done}
      until: 50
    expect: {runs: [{terminal: ok/external, output: done}]}

  - id: a-detail-that-no-ledger-holds
    description: The work's own ending stands, although a ledger would have to change its detail.
    rules: [ENDING-10]
    input:
      timeline:
        - *run
        - {at: 10, do: return, verdict: {reason: failed, code: mine, output: Hel, terminal: {kind: failed, source: provider, detail: "a\0"}}}
      until: 50
    expect: {runs: [{code: mine, output: Hel}]}

  - id: a-key-freed-during-the-start
    description: The run ahead is answered while the ledger has not taken this one, which then begins without waiting.
    rules: [BUSY-5]
    needs: [busy_keys]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: run, key: chat}
        - {at: 10, do: outage, mode: stall}
        - {at: 10, do: return}
        - {at: 500, do: run, run_id: b, key: chat, if_busy: queue}
        - {at: 1200, do: restore}
      until: 1500
    expect: {runs: [{ended_at: 1010}, {began_at: 1200}]}

  - id: a-ledger-that-answers-others
    description: The wait for a finish counts from the ledger's last answer to any call.
    rules: [SUPERVISOR-18]
    input:
      ledger: *ledger
      timeline:
        - *run
        - {at: 10, do: outage, mode: refuse}
        - {at: 10, do: return}
        - {at: 150, do: restore}
        - {at: 150, do: run, run_id: b}
        - {at: 150, do: outage, mode: stall}
      until: 1500
    expect: {runs: [{ended_at: 1150}, {began_at: 150}]}

  - id: tokens-after-the-return
    description: A child's tokens count for a parent that is only waiting for it.
    rules: [USAGE-2]
    op: events
    needs: [usage]
    input:
      timeline:
        - *run
        - {at: 0, do: attach}
        - {at: 10, do: run, run_id: b, parent: a, on_interrupt: ignore}
        - {at: 20, do: return}
        - {at: 30, do: add_usage, run_id: b, model: m, counts: {input_tokens: 10}}
        - {at: 40, do: return, run_id: b}
      until: 100
    expect: {attachments: [{events: [{type: child}, {outcome: {usage: {input_tokens: 10}}}]}]}
