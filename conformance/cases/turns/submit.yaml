area: turns
op: turns
match: partial
cases:
  - id: once-the-ledger-has-it
    description: It waits for a slow ledger, and raises for one that is down.
    rules: [TURN-1]
    examples:
      - input:
          ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}
          timeline: [{at: 0, do: outage, mode: stall}, &a {at: 10, do: submit, run_id: a, key: chat}, {at: 50, do: restore}]
          until: 100
        expect: {runs: [{submitted: {at: 50, run_id: a, is_new: true}, began_at: 50}]}
      - input: {ledger: *ledger, timeline: [{at: 0, do: outage, mode: refuse}, *a], until: 100}
        expect: {runs: [{submitted: null, raised: unreachable, began_at: null}], warned: false}
      - input: {timeline: [*a], until: 100}
        expect: {runs: [{submitted: {at: 10, is_new: true}}]}

  - id: stopped-while-the-ledger-is-away
    description: A stop does not make a run stored, so its submit still raises, and the sender tries again.
    rules: [TURN-1]
    input:
      ledger: *ledger
      timeline: [{at: 0, do: outage, mode: stall}, *a, {at: 20, do: stop, run_id: a}]
      until: 1500
    expect: {runs: [{submitted: null, raised: unreachable, began_at: null}]}

  - id: a-redelivery
    description: Whether the run is starting, working, ended or elsewhere, it is found, and the key's newer run is left alone.
    rules: [TURN-1]
    examples:
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: outage, mode: stall}
            - *a
            - *a
            - {at: 20, do: restore}
            - {<<: *a, at: 30}
            - {at: 40, do: return, run_id: a}
            - {at: 50, do: submit, run_id: b, key: chat}
            - {<<: *a, at: 60}
            - {<<: *a, at: 70, if_busy: reject}
          until: 200
        expect:
          runs:
            - {submitted: {is_new: true}, reason: completed}
            - &found {submitted: {run_id: a, is_new: false}, began_at: null, reason: completed}
            - *found
            - {reason: null, stored: null}
            - *found
            - *found
          announced: [a]
          warned: false
      - input:
          ledger: *ledger
          timeline:
            - {at: 0, do: elsewhere, step: {do: start, run_id: a, key: chat}}
            - {<<: *a, input: hi, delay_ms: 5, if_busy: collect}
            - {at: 20, do: elsewhere, step: {do: start, run_id: b, key: chat, collect: true}}
            - {at: 30, do: elsewhere, step: {do: finish, run_id: a, terminal: ok/completion}}
          until: 200
        expect: {runs: [*found]}

  - id: redeliveries-at-once
    description: Each gets the handle of the run that is elsewhere, and never that of another's start, which is about to be refused.
    rules: [TURN-1]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: a, key: chat}}
        - {at: 5, do: outage, mode: stall}
        - *a
        - *a
        - *a
        - {at: 20, do: restore}
        - {at: 30, do: elsewhere, step: {do: finish, run_id: a, terminal: ok/completion}}
      until: 200
    expect: {runs: [*found, *found, *found]}

  - id: refusals
    description: A busy key and a drain are the caller's to hear, and leave nothing behind.
    rules: [TURN-1]
    input:
      ledger: *ledger
      timeline:
        - {at: 0, do: elsewhere, step: {do: start, run_id: x, key: chat}}
        - {<<: *a, if_busy: reject}
        - {at: 20, do: submit, run_id: b}
        - {at: 30, do: drain, wait_ms: 500}
        - {at: 40, do: submit, run_id: c}
        - {at: 40, do: submit, run_id: b}
      until: 100
    expect:
      runs:
        - {raised: key_busy, busy_with: [x], stored: null, sealed: false}
        - {submitted: {is_new: true}}
        - {raised: draining, stored: null, sealed: false}
        - {submitted: {is_new: false}}

  - id: an-approval-is-answered-once
    description: The outcome has the requests. Two answers at once, and a late one, all get the first one's run.
    rules: [TURN-8, TURN-9, TURN-10]
    input:
      ledger: *ledger
      timeline:
        - *a
        - {at: 20, do: request_input, run_id: a, requests: [{id: r, message: Old}, {id: s, own: [1]}]}
        - {at: 20, do: request_input, run_id: a, requests: [{id: r, tool_call_id: c1, message: "Refund 125?"}]}
        - {at: 20, do: request_input, run_id: a, requests: [{message: no id}]}
        - {at: 30, do: return, run_id: a}
        - {at: 35, do: outage, mode: stall}
        - &b {at: 40, do: submit, run_id: b, key: chat, resumes: a, input: {r: true}}
        - {<<: *b, run_id: c}
        - {at: 40, do: submit, run_id: d, key: chat, resumes: a}
        - {at: 50, do: restore}
        - {at: 60, do: return, run_id: b}
        - {<<: *b, at: 70, run_id: e}
        - {<<: *b, at: 80, run_id: f, resumes: b}
      until: 300
    expect:
      runs:
        - code: input_required
          requests: &requests [{id: r, tool_call_id: c1, message: "Refund 125?"}, {id: s, own: [1]}]
          kept: {requests: *requests}
          refused: ["invalid_id requests[0].id"]
        - {inputs: [{r: true}], reason: completed}
        - &first {submitted: {run_id: b, is_new: false}, began_at: null, reason: completed}
        - *first
        - *first
        - {raised: not_resumable}

  - id: resuming-needs-a-ledger
    description: Nothing else remembers a run that has ended.
    rules: [TURN-9]
    input: {timeline: [*b], until: 100}
    expect: {runs: [{raised: needs_a_ledger}]}

  - id: tags-from-the-work
    description: They are stored at once, also after a stop, and the delivery has them.
    rules: [TURN-6]
    input:
      ledger: *ledger
      timeline:
        - {<<: *a, deliver: true, tags: {user: "7", step: one}, on_interrupt: ignore, grace_ms: 50}
        - {at: 20, do: set_tags, run_id: a, tags: {step: two}}
        - {at: 20, do: set_tags, run_id: a, tags: {step: 2}}
        - {at: 30, do: elsewhere, step: {do: runs, tags: {step: two}}}
        - {at: 40, do: stop, run_id: a}
        - {at: 50, do: set_tags, run_id: a, tags: {placeholder: m1}}
        - {at: 60, do: deliver}
      until: 300
    expect:
      runs: [{refused: [invalid_tags tags]}]
      answers: [[{run_id: a}]]
      deliveries: [{tags: {placeholder: m1, step: two, user: "7"}}]

  - id: a-reply-in-parts
    description: Each part is saved, and a wait that the platform asks for costs no attempt.
    rules: [TURN-11, TURN-12]
    input:
      ledger: *ledger
      timeline:
        - {<<: *a, deliver: true, input: hi}
        - {at: 20, do: return, run_id: a}
        - {at: 100, do: deliver, parts: 2, after_ms: 900, max_attempts: 1}
      until: 3000
    expect:
      deliveries:
        - {at: 100, attempt: 1, inputs: [hi]}
        - {at: 1000, attempt: 1, progress: 1}
        - {at: 1900, attempt: 1, progress: 2}
      warned: false
