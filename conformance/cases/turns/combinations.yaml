area: turns
op: turns
match: partial
cases:
  - id: eleven-inputs
    description: They are in the order of arrival, not in that of their ids or of their turns as text.
    rules: [TURN-2, TURN-3, TURN-5]
    examples:
      - input:
          timeline: &burst
            - {at: 0, do: submit, run_id: z, key: chat}
            - {at: 10, do: submit, run_id: k, key: chat, if_busy: collect, input: 1}
            - {at: 11, do: submit, run_id: j, key: chat, if_busy: collect, input: 2}
            - {at: 12, do: submit, run_id: i, key: chat, if_busy: collect, input: 3}
            - {at: 13, do: submit, run_id: h, key: chat, if_busy: collect, input: 4}
            - {at: 14, do: submit, run_id: g, key: chat, if_busy: collect, input: 5}
            - {at: 15, do: submit, run_id: f, key: chat, if_busy: collect, input: 6}
            - {at: 16, do: submit, run_id: e, key: chat, if_busy: collect, input: 7}
            - {at: 17, do: submit, run_id: d, key: chat, if_busy: collect, input: 8}
            - {at: 18, do: submit, run_id: c, key: chat, if_busy: collect, input: 9}
            - {at: 19, do: submit, run_id: b, key: chat, if_busy: collect, input: 10}
            - {at: 20, do: submit, run_id: a, key: chat, if_busy: collect, input: 11}
            - {at: 50, do: return, run_id: z}
          until: 500
        expect: &all {runs: [{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {inputs: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]}]}
      - input: {ledger: &ledger {lease_ms: 3000, tick_ms: 100, timeout_ms: 1000}, timeline: *burst, until: 500}
        expect: *all

  - id: turns-of-one-and-two-digits
    description: The turn 10 comes after the turn 9, for inputs and for deliveries.
    rules: [TURN-2, DELIVERY-3]
    input:
      ledger: *ledger
      timeline:
        - {at: 9, do: elsewhere, step: {do: start, run_id: c, key: chat, input: 9, deliver: true}}
        - {at: 10, do: elsewhere, step: {do: start, run_id: b, key: chat, input: 10, deliver: true}}
        - {at: 100, do: submit, run_id: a, key: chat, input: 100}
        - {at: 110, do: elsewhere, step: {do: finish, run_id: b, terminal: ok/completion}}
        - {at: 110, do: elsewhere, step: {do: finish, run_id: c, terminal: ok/completion}}
        - {at: 110, do: elsewhere, step: {do: claim, limit: 5}}
      until: 200
    expect: {runs: [{inputs: [9, 10, 100]}], answers: [{}, {}, {}, {}, [{run_id: c}]]}

  - id: empty-inputs-are-inputs
    description: Zero, false and what is empty pass on like any other input.
    rules: [TURN-2, TURN-3, TURN-12]
    examples:
      - input:
          timeline: &empties
            - {at: 0, do: submit, run_id: a, key: chat, input: 0}
            - {at: 10, do: submit, run_id: b, key: chat, input: false}
            - {at: 20, do: submit, run_id: c, key: chat, input: ""}
            - {at: 30, do: submit, run_id: d, key: chat, input: []}
            - {at: 40, do: submit, run_id: e, key: chat, input: {}}
          until: 200
        expect: &empty {runs: [{inputs: [0]}, {}, {}, {}, {inputs: [0, false, "", [], {}]}]}
      - input: {ledger: *ledger, timeline: *empties, until: 200}
        expect: *empty

  - id: collect-beside-a-pause
    description: A run whose work holds a pause is not waiting, so it goes on, here and for another process.
    rules: [TURN-5, SUPERVISOR-7]
    examples:
      - input:
          timeline: &paused
            - &first {at: 0, do: submit, key: chat, input: One}
            - &pause {at: 10, do: pause, budget: true}
            - {at: 1500, do: submit, run_id: b, key: chat, if_busy: collect, input: Two}
            - {at: 1600, do: return, text: Done}
          until: 1700
        expect: &goes-on {runs: [{output: Done}, {began_at: 1600, inputs: [Two]}]}
      - input: {ledger: *ledger, timeline: *paused, until: 1700}
        expect: *goes-on
      - input:
          ledger: *ledger
          timeline: [*first, *pause, {at: 1500, do: elsewhere, step: {do: start, run_id: x, key: chat, collect: true, waits: true}}]
          until: 1700
        expect: {runs: [{stored: null, interrupted_at: null}]}

  - id: two-writes-in-one-batch
    description: While the ledger is slow, writes about one run or one key wait together, and take effect as they would have one by one.
    rules: [TURN-3, TURN-6, TURN-10, LOAD-1]
    examples:
      - input:
          ledger: *ledger
          timeline:
            - *first
            - &stall {at: 10, do: outage, mode: stall}
            - &blocker {at: 10, do: stop, key: another}
            - {at: 20, do: set_tags, tags: {z: first, m: first}}
            - {at: 20, do: set_tags, tags: {z: "", b: second}}
            - {at: 30, do: return}
            - &restore {at: 50, do: restore}
            - {at: 60, do: elsewhere, step: {do: runs, tags: {z: ""}}}
            - {at: 60, do: elsewhere, step: {do: runs, tags: {z: first}}}
          until: 100
        expect: {answers: [[{sealed: true, tags: {b: second, m: first, z: ""}}], []]}
      - input:
          ledger: *ledger
          timeline:
            - *stall
            - *blocker
            - {at: 20, do: submit, run_id: c, key: chat, input: 0}
            - {at: 20, do: submit, run_id: x, key: other, input: apart}
            - {at: 20, do: submit, run_id: b, key: chat, input: false}
            - {at: 20, do: submit, run_id: a, key: chat, input: ""}
            - *restore
          until: 100
        expect: {runs: [{stored: aborted/superseded}, {inputs: [apart]}, {stored: aborted/superseded}, {stored: null, inputs: [0, false, ""]}]}
      - input:
          ledger: *ledger
          timeline:
            - *first
            - {at: 5, do: request_input, requests: [{id: r}]}
            - {at: 5, do: return}
            - *stall
            - *blocker
            - {at: 20, do: submit, run_id: c, key: chat, resumes: a, input: false}
            - {at: 20, do: submit, run_id: b, key: chat, resumes: a, input: true}
            - *restore
          until: 100
        expect: {runs: [{}, {inputs: [false]}, {began_at: null, submitted: {run_id: c, is_new: false}}]}

  - id: eleven-requests
    description: They keep the order in which they were made, also where their ids are digits, and one that is made again keeps its place.
    rules: [TURN-8]
    input:
      ledger: *ledger
      timeline:
        - *first
        - {at: 10, do: request_input, requests: [{id: "11"}, {id: "10"}, {id: "9"}, {id: "8"}, {id: "7"}, {id: "6"}, {id: "5"}, {id: "4"}, {id: "3"}, {id: "2"}, {id: "1"}]}
        - {at: 10, do: request_input, requests: [&again {id: "10", message: "", value: 0}]}
        - {at: 20, do: return}
      until: 100
    expect: {runs: [{kept: {requests: [{id: "11"}, *again, {id: "9"}, {id: "8"}, {id: "7"}, {id: "6"}, {id: "5"}, {id: "4"}, {id: "3"}, {id: "2"}, {id: "1"}]}}]}

  - id: progress-outlasts-parking
    description: A parked delivery keeps what was saved, even if that is zero, false or empty, and its old claim can save no more.
    rules: [TURN-12, DELIVERY-6]
    op: ledger
    steps:
      - {do: start, run_id: a, deliver: true, input: false}
      - {do: finish, run_id: a, terminal: ok/completion}
      - {do: claim, expect: [{inputs: [false]}]}
      - {do: save, run_id: a, attempt: 1, progress: 7}
      - {do: save, run_id: a, attempt: 1, progress: 0}
      - {do: postpone, run_id: a, attempt: 1, error: down, max_attempts: 1, expect: true}
      - {do: save, run_id: a, attempt: 1, progress: 8, refuse: {code: claim_lost}}
      - {do: retry_delivery, run_id: a, expect: true}
      - {do: claim, claim_ms: 100, expect: [{attempt: 1, progress: 0}]}
      - {do: save, run_id: a, attempt: 1, progress: false}
      - {at: 100, do: claim, max_attempts: 1, expect: []}
      - {do: retry_delivery, run_id: a, expect: true}
      - {do: claim, expect: [{progress: false}]}
      - {do: save, run_id: a, attempt: 1, progress: ""}
      - {do: postpone, run_id: a, attempt: 1, error: later, after_ms: 0, max_attempts: 1, expect: true}
      - {do: claim, expect: [{attempt: 1, progress: ""}]}

  - id: three-levels-are-erased-and-spared
    description: Pruning spares the grandparent of an open run, and erasure reaches the grandchild.
    rules: [TURN-17, ERASE-1]
    op: ledger
    steps:
      - {do: start, run_id: b, key: chat}
      - {do: start, run_id: c, parent: b}
      - {do: start, run_id: a, parent: c, input: private}
      - {do: finish, run_id: c, terminal: ok/completion}
      - {do: finish, run_id: b, terminal: ok/completion}
      - {do: prune, before: "2027-01-01T00:00:00Z", expect: 0}
      - {do: erase, key: chat, expect: 3}
      - {do: inputs, run_id: a, expect: []}

  - id: which-runs-export-their-turn
    description: A run with an input has its turn, even if that input is zero, and a run that has only a key has none.
    rules: [TURN-7]
    op: ledger
    steps:
      - {do: start, run_id: a, key: one, lease_ms: 1000, input: 0}
      - {do: start, run_id: b, key: two, lease_ms: 1000}
      - do: export
        expect:
          - '{"run_id":"a","key":"one","terminal":null,"status":null,"sealed":false,"created_at":"2026-01-01T00:00:00.000Z","started_at":"2026-01-01T00:00:00.000Z","updated_at":"2026-01-01T00:00:00.000Z","sealed_at":null,"lease_ms":1000,"lease_expires_at":"2026-01-01T00:00:01.000Z","turn":1767225600000,"input":0,"history":[]}'
          - '{"run_id":"b","key":"two","terminal":null,"status":null,"sealed":false,"created_at":"2026-01-01T00:00:00.000Z","started_at":"2026-01-01T00:00:00.000Z","updated_at":"2026-01-01T00:00:00.000Z","sealed_at":null,"lease_ms":1000,"lease_expires_at":"2026-01-01T00:00:01.000Z","history":[]}'

  - id: an-answer-to-another-request
    description: An open run that resumes some other run is not its twin.
    rules: [TURN-9, TURN-10]
    input:
      ledger: *ledger
      timeline:
        - *first
        - {at: 5, do: request_input, requests: [{id: r}]}
        - {at: 5, do: return}
        - {at: 20, do: submit, run_id: b, key: chat, resumes: a}
        - {at: 30, do: submit, run_id: c, key: chat, resumes: unknown}
      until: 100
    expect: {runs: [{}, {terminal: null}, {raised: not_resumable}]}

  - id: retry-later-with-no-wait
    description: A wait of zero still takes the attempt back, and is no failure.
    rules: [TURN-11, TURN-12]
    input:
      ledger: *ledger
      timeline: [{at: 0, do: deliver, parts: 2, after_ms: 0, max_attempts: 1}, {at: 0, do: run, deliver: true}, {at: 10, do: return}]
      until: 500
    expect: {warned: false, deliveries: [{attempt: 1}, {attempt: 1, progress: 1}, {attempt: 1, progress: 2}]}

  - id: collect-behind-a-queue
    description: It takes the inputs of all the runs that are waiting, and not only of the last.
    rules: [TURN-5]
    examples:
      - input:
          timeline: &queue
            - *first
            - {at: 10, do: submit, run_id: b, key: chat, if_busy: queue, input: Two}
            - {at: 20, do: submit, run_id: c, key: chat, if_busy: queue, input: Three}
            - {at: 30, do: submit, run_id: d, key: chat, if_busy: collect, input: Four}
            - {at: 40, do: return}
          until: 500
        expect: &collected {runs: [{}, {began_at: null}, {began_at: null}, {inputs: [Two, Three, Four]}]}
      - input: {ledger: *ledger, timeline: *queue, until: 500}
        expect: *collected

  - id: answers-in-a-batch
    description: An answer sees the start that is ahead of it in its transaction, and is not told of another run's answer.
    rules: [TURN-9, TURN-10, TURN-19]
    examples:
      - input:
          ledger: *ledger
          timeline:
            - *first
            - &asks {at: 5, do: request_input, requests: [{id: r}]}
            - &waits {at: 5, do: return}
            - *stall
            - *blocker
            - {at: 20, do: submit, run_id: b, key: chat, input: Never mind}
            - &late {at: 20, do: submit, run_id: c, key: chat, resumes: a}
            - *restore
          until: 100
        expect: {runs: [{}, {terminal: null}, {raised: not_resumable}]}
      - input:
          ledger: *ledger
          timeline:
            - *first
            - *asks
            - *waits
            - {at: 8, do: elsewhere, step: {do: start, run_id: x, key: chat, resumes: a}}
            - *stall
            - *blocker
            - *late
            - {at: 20, do: submit, run_id: d, key: chat, resumes: unknown}
            - *restore
          until: 100
        expect: {runs: [{}, {submitted: {run_id: x}}, {raised: not_resumable}]}

  - id: inputs-that-differ-a-little
    description: To an import, an empty list is no empty object, and one key more or less is another value.
    rules: [TURN-7, LEDGER-19]
    op: ledger
    steps:
      - do: import
        rows:
          - &row {run_id: a, sealed: false, created_at: &t "2026-01-01T00:00:00Z", started_at: *t, updated_at: *t, lease_ms: 1, lease_expires_at: *t, history: [], input: {m: [], n: 0}}
      - {do: import, rows: [{<<: *row, input: {n: 0, m: []}}], expect: {unchanged: 1}}
      - {do: import, rows: [{<<: *row, input: {m: {}, n: 0}}], refuse: &conflict {code: import_conflict}}
      - {do: import, rows: [{<<: *row, input: {m: []}}], refuse: *conflict}
      - {do: import, rows: [{<<: *row, input: {m: [], n: 0, o: null}}], refuse: *conflict}
