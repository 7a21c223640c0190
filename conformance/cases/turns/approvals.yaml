area: turns
op: turns
match: partial
cases:
  - id: approve-and-then-thanks
    description: The approval is acted on, and the messages wait for that. They supersede each other, and never have the answer as an input.
    rules: [TURN-14]
    examples:
      - input:
          ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
          timeline:
            - &ask {at: 0, do: submit, run_id: a, key: chat, input: Refund}
            - &request {at: 10, do: request_input, requests: [{id: r}]}
            - &pause {at: 10, do: return}
            - &approve {at: 20, do: submit, run_id: b, key: chat, resumes: a, input: {r: true}}
            - &thanks {at: 30, do: submit, run_id: c, key: chat, input: Thanks}
            - &bye {at: 40, do: submit, run_id: d, key: chat, input: Bye}
            - &refund {at: 200, do: return, run_id: b, text: Refunded}
          until: 500
        expect: &in-order
          runs:
            - {code: input_required}
            - {output: Refunded, inputs: [{r: true}], interrupted_at: null}
            - {terminal: aborted/superseded, began_at: null}
            - {began_at: 200, inputs: [Thanks, Bye]}
      - input:
          ledger: *ledger
          timeline:
            - *ask
            - *request
            - *pause
            - {at: 15, do: outage, mode: stall}
            - {at: 15, do: stop, key: another}
            - *approve
            - *thanks
            - *bye
            - {at: 50, do: restore}
            - *refund
          until: 500
        expect: *in-order
      - input:
          ledger: *ledger
          timeline:
            - *ask
            - *request
            - *pause
            - {<<: *approve, delay_ms: 100}
            - {<<: *thanks, if_busy: collect}
            - {<<: *bye, if_busy: take_over}
            - *refund
          until: 500
        expect: *in-order

  - id: an-approval-in-another-process
    description: The message waits for it there too, also after its delay. A stop still ends an approval's run.
    rules: [TURN-14]
    input:
      ledger: *ledger
      timeline:
        - *ask
        - *request
        - *pause
        - {at: 20, do: elsewhere, step: {do: start, run_id: b, key: chat, resumes: a, input: {r: true}}}
        - {<<: *thanks, delay_ms: 10}
        - {at: 250, do: elsewhere, step: {do: finish, run_id: b, terminal: ok/completion, code: input_required}}
        - {at: 400, do: return, run_id: c}
        - {at: 410, do: submit, run_id: e, key: other}
        - {at: 420, do: request_input, run_id: e}
        - {at: 420, do: return, run_id: e}
        - {at: 430, do: submit, run_id: f, key: other, resumes: e}
        - {at: 440, do: stop, key: other}
      until: 500
    expect:
      runs: [{}, {began_at: 330, inputs: [Thanks]}, {}, {reason: cancelled}]
      answers: [{terminal: null}, {status: success, code: input_lapsed}]

  - id: a-request-behind-which-a-message-waits
    description: Nobody could answer it, so its outcome, its stream and its delivery say that it has lapsed.
    rules: [TURN-15]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: deliver}
        - {<<: *ask, deliver: true}
        - {at: 0, do: attach, run_id: a}
        - {<<: *thanks, at: 5, if_busy: queue}
        - *request
        - {at: 10, do: return, text: "May I?"}
        - {<<: *approve, at: 20}
      until: 200
    expect:
      runs:
        - {reason: completed, code: input_lapsed, output: "May I?", kept: {code: input_lapsed}}
        - {began_at: 10}
        - {raised: not_resumable}
      attachments: [{events: [{outcome: {code: input_lapsed}}]}]
      deliveries: [{outcome: {code: input_lapsed}}]
