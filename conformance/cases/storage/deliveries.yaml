area: storage
op: ledger
needs: [deliveries]
match: partial
cases:
  - id: the-columns-of-each-state
    description: The port's deliveries are in the right columns, and the reference goes on with each.
    rules: [STORE-10, STORE-11]
    turns:
      - port: &each-state
          - {do: start, run_id: claimed, key: one, deliver: true}
          - {do: start, run_id: delivered, deliver: true}
          - {do: start, run_id: discarded, deliver: true}
          - {do: start, run_id: parked, deliver: true}
          - {do: start, run_id: postponed, deliver: true}
          - {do: start, run_id: retried, deliver: true}
          - {do: start, run_id: none, key: two, lease_ms: 90000}
          - {at: 5, do: start, run_id: open, key: three, deliver: true, lease_ms: 90000}
          - {at: 30000, do: claim, limit: 9, claim_ms: 500}
          - {at: 30010, do: acknowledge, run_id: delivered, attempt: 1, expect: true}
          - {do: postpone, run_id: discarded, attempt: 1, error: gone, max_attempts: 1}
          - {do: postpone, run_id: parked, attempt: 1, error: gone, max_attempts: 1}
          - {do: postpone, run_id: retried, attempt: 1, error: gone, max_attempts: 1}
          - {do: postpone, run_id: postponed, attempt: 1, error: busy}
          - {at: 30020, do: discard_delivery, run_id: discarded, expect: true}
          - {do: retry_delivery, run_id: retried, expect: true}
      - &columns
        sql:
          - >-
            SELECT run_id, run.turn - 1767225600000 AS turn, state, is_sealed, due_at - 1767225600000 AS due, attempts,
            CASE WHEN claim_token IS NULL THEN 0 ELSE 1 END AS held, error AS why,
            delivery.run_key, delivery.turn AS place
            FROM run_terminal_runs AS run LEFT JOIN run_terminal_deliveries AS delivery USING (run_id) ORDER BY run_id
        expect:
          - {run_id: claimed, turn: 0, state: owed, is_sealed: 1, due: 30500, attempts: 1, held: 1, why: null}
          - {run_id: delivered, turn: null, state: delivered, due: null, attempts: 1, held: 0, why: null, place: 0}
          - {run_id: discarded, state: discarded, due: null, attempts: 1, held: 0, why: gone}
          - {run_id: none, turn: 0, state: null}
          - {run_id: open, turn: 5, state: owed, is_sealed: 0, due: 5, attempts: 0, held: 0, why: null,
             run_key: three, place: 1767225600005}
          - {run_id: parked, state: parked, due: null, attempts: 1, held: 0, why: gone}
          - {run_id: postponed, state: owed, due: 31010, attempts: 1, held: 0, why: busy}
          - {run_id: retried, state: owed, due: 30020, attempts: 0, held: 0, why: gone}
      - reference: &go-on
          - {at: 30499, do: claim, limit: 9, expect: [{run_id: retried, attempt: 1}]}
          - {at: 30500, do: claim, max_attempts: 1, expect: []}
          - {do: get, run_id: claimed, expect: {delivery: parked, delivery_error: its last claim ran out}}
          - {at: 31010, do: claim, limit: 9, expect: [{run_id: postponed, attempt: 2}]}
          - {do: prune, before: "2027-01-01T00:00:00Z", expect: 2}
          - {do: acknowledge, run_id: postponed, attempt: 2, expect: true}
      - &error-is-gone
        sql: [SELECT error FROM run_terminal_deliveries WHERE run_id = 'postponed']
        expect: [{error: null}]

  - id: the-port-goes-on-with-each-state
    description: The same, the other way round.
    rules: [STORE-10, STORE-11]
    turns: [{reference: *each-state}, *columns, {port: *go-on}, *error-is-gone]

  - id: the-reference-delivers-what-the-port-imported
    description: Imported deliveries fall due and keep their turns, and only a run with a delivery exports one.
    rules: [STORE-10, STORE-11, MEMORY-6]
    needs: [memory]
    turns:
      - port: &import
          - do: import
            rows:
              - &plain
                run_id: c
                key: chat
                terminal: ok/completion
                status: success
                sealed: true
                created_at: &t "2026-01-01T00:00:00Z"
                started_at: *t
                updated_at: *t
                sealed_at: *t
                lease_ms: 1
                turn: 1
                history: [{kind: ok, source: completion, at: *t, late: false}]
              - {<<: *plain, run_id: a, delivery: owed, turn: 9007199254740000}
              - {<<: *plain, run_id: b, delivery: owed, turn: 2, attempts: 2, delivery_error: é}
      - reference: &deliver
          - do: export
            expect:
              - '{"run_id":"a","key":"chat","terminal":{"kind":"ok","source":"completion","detail":null},"status":"success","sealed":true,"created_at":"2026-01-01T00:00:00.000Z","started_at":"2026-01-01T00:00:00.000Z","updated_at":"2026-01-01T00:00:00.000Z","sealed_at":"2026-01-01T00:00:00.000Z","lease_ms":1,"lease_expires_at":null,"delivery":"owed","turn":9007199254740000,"history":[{"kind":"ok","source":"completion","detail":null,"at":"2026-01-01T00:00:00.000Z","late":false}]}'
              - '{"run_id":"b","key":"chat","terminal":{"kind":"ok","source":"completion","detail":null},"status":"success","sealed":true,"created_at":"2026-01-01T00:00:00.000Z","started_at":"2026-01-01T00:00:00.000Z","updated_at":"2026-01-01T00:00:00.000Z","sealed_at":"2026-01-01T00:00:00.000Z","lease_ms":1,"lease_expires_at":null,"delivery":"owed","attempts":2,"delivery_error":"é","turn":2,"history":[{"kind":"ok","source":"completion","detail":null,"at":"2026-01-01T00:00:00.000Z","late":false}]}'
              - '{"run_id":"c","key":"chat","terminal":{"kind":"ok","source":"completion","detail":null},"status":"success","sealed":true,"created_at":"2026-01-01T00:00:00.000Z","started_at":"2026-01-01T00:00:00.000Z","updated_at":"2026-01-01T00:00:00.000Z","sealed_at":"2026-01-01T00:00:00.000Z","lease_ms":1,"lease_expires_at":null,"history":[{"kind":"ok","source":"completion","detail":null,"at":"2026-01-01T00:00:00.000Z","late":false}]}'
          - {do: start, run_id: d, key: chat}
          - {do: claim, limit: 9, expect: [{run_id: b, attempt: 3}]}
          - {do: acknowledge, run_id: b, attempt: 3, expect: true}
          - {do: claim, limit: 9, expect: [{run_id: a, attempt: 1}]}
      - &next-turn
        sql: [SELECT turn FROM run_terminal_runs WHERE run_id = 'd']
        expect: [{turn: 9007199254740001}]

  - id: the-port-delivers-what-the-reference-imported
    description: The same, the other way round.
    rules: [STORE-10, STORE-11, MEMORY-6]
    needs: [memory]
    turns: [{reference: *import}, {port: *deliver}, *next-turn]

  - id: a-token-never-repeats
    description: Two new processes each make the first attempt on one run at the same time of day. Their tokens differ.
    rules: [STORE-11, DELIVERY-4]
    turns:
      - port: [{do: start, run_id: a, deliver: true}, {do: finish, run_id: a, terminal: ok/completion}]
        killed: true
      - port: &claim [{do: claim, expect: [{attempt: 1}]}]
        killed: true
      - sql: [CREATE TABLE first_claim AS SELECT claim_token FROM run_terminal_deliveries]
      - reference:
          - {at: 30000, do: claim, max_attempts: 1, expect: []}
          - {at: 0, do: retry_delivery, run_id: a, expect: true}
      - port: *claim
      - sql:
          - >-
            SELECT count(DISTINCT claim_token) AS tokens FROM
            (SELECT claim_token FROM first_claim UNION ALL SELECT claim_token FROM run_terminal_deliveries) AS claims
        expect: [{tokens: 2}]

  - id: deliveries-that-were-set-aside
    description: The port finds the first of them due, and its claim takes the mark off.
    rules: [STORE-11]
    turns:
      - reference:
          - {do: start, run_id: a, key: chat, deliver: true}
          - {do: finish, run_id: a, terminal: ok/completion}
          - {do: start, run_id: b, key: chat, deliver: true}
          - {do: finish, run_id: b, terminal: ok/completion}
      - sql: [UPDATE run_terminal_deliveries SET aside = CASE run_id WHEN 'a' THEN 'behind' ELSE 'last' END]
      - port: [{do: claim, limit: 2, expect: [{run_id: a}]}]
      - {sql: [SELECT aside FROM run_terminal_deliveries WHERE run_id = 'a'], expect: [{aside: null}]}

  - id: a-claim-under-way
    description: One of two deliveries is being claimed. The port takes only the other.
    rules: [STORE-5, DELIVERY-2]
    turns:
      - reference:
          - {do: start, run_id: a, deliver: true, lease_ms: 1}
          - {do: start, run_id: b, deliver: true, lease_ms: 1}
          - {at: 1, do: recover}
      - behind:
          - UPDATE run_terminal_deliveries SET due_at = 1767225630001, attempts = 1, claim_token = 'x' WHERE run_id = 'a'
        port: [{at: 1, do: claim, limit: 2, expect: [{run_id: b, attempt: 1}]}]

  - id: a-turn-under-way
    description: A start waits for an earlier start of its key, from a host whose clock is ahead, and takes the next turn.
    rules: [STORE-5, STORE-10]
    turns:
      - reference: [{do: runs, expect: []}]
      - behind:
          - postgres: SELECT pg_advisory_xact_lock(hashtextextended('run_terminal chat', 0))
          - >-
            INSERT INTO run_terminal_runs
            (run_id, run_key, created_at, started_at, updated_at, lease_ms, observed, turn)
            VALUES ('a', 'chat', 1767225600500, 1767225600500, 1767225600500, 1000, 0, 1767225600500)
          - >-
            INSERT INTO run_terminal_leases (run_id, run_key, turn, lease_ms, expires_at)
            VALUES ('a', 'chat', 1767225600500, 1000, 1767225601500)
        port: [{do: start, run_id: b, key: chat}]
      - sql: ["SELECT turn FROM run_terminal_runs JOIN run_terminal_leases USING (run_id, run_key, turn) WHERE run_id = 'b'"]
        expect: [{turn: 1767225600501}]

  - id: turns-in-one-millisecond
    description: A run that was sealed in this millisecond has left the line, but the next turn still exceeds its own.
    rules: [STORE-10]
    turns:
      - reference: [{do: start, run_id: a, key: chat}, {do: finish, run_id: a, terminal: ok/completion}]
      - port: [{do: start, run_id: b, key: chat}]
      - sql: [SELECT turn FROM run_terminal_runs ORDER BY run_id]
        expect: [{turn: 1767225600000}, {turn: 1767225600001}]

  - id: racing-for-claims
    description: All four claim. Each due delivery goes to one of them, and none that is behind its key.
    rules: [STORE-5, DELIVERY-2, DELIVERY-3]
    race: claims

  - id: racing-for-turns
    description: All four start a run with one key. Each has a turn of its own, and the last is left going.
    rules: [STORE-5, STORE-10]
    race: turns
