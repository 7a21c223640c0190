-- Stored logs of events: writing, reading and expiry.

-- fragment: takes_events
run.sealed_at IS NULL AND run.keep_events_ms IS NOT NULL AND run.erased_at IS NULL

-- name: append_events
-- The lock keeps a seal from coming between the check and the insert. A locked run is passed over,
-- which the answer shows. `follows` is the number of events that the writer takes to be stored.
INSERT INTO run_terminal_events
SELECT run_id, last_number, events
FROM json_to_recordset(:rows) AS given (run_id TEXT, token BIGINT, follows BIGINT, last_number BIGINT, events TEXT)
WHERE follows <= COALESCE((SELECT max(last_number) FROM run_terminal_events WHERE run_id = given.run_id), 0)
  AND (
    SELECT 1 FROM run_terminal_runs AS run WHERE run.run_id = given.run_id AND {takes_events} AND {is_from_its_owner}
    FOR SHARE SKIP LOCKED
  ) = 1
ON CONFLICT DO NOTHING;
SELECT run.run_id, COALESCE((SELECT max(last_number) FROM run_terminal_events WHERE run_id = run.run_id), 0) AS stored,
  CASE WHEN reader.read_until > :now THEN 1 ELSE 0 END AS is_read
FROM json_to_recordset(:runs) AS given (run_id TEXT, token BIGINT)
JOIN run_terminal_runs AS run ON run.run_id = given.run_id
LEFT JOIN run_terminal_readers AS reader ON reader.run_id = run.run_id
WHERE {takes_events} AND {is_from_its_owner}

-- fragment: may_rewrite
-- Without a row that ends just before them, one of those that go might hold earlier events too.
run.run_id = :run_id AND run.start_token = :token
  AND (:seen = 0 OR (SELECT 1 FROM run_terminal_events WHERE run_id = :run_id AND last_number = :seen) = 1)

-- name: rewrite_events
-- The commit has locked the run, so both statements act or neither does.
DELETE FROM run_terminal_events WHERE run_id = :run_id AND last_number BETWEEN :seen + 1 AND :last
  AND EXISTS (SELECT 1 FROM run_terminal_runs AS run WHERE {takes_events} AND {may_rewrite});
INSERT INTO run_terminal_events
SELECT * FROM json_to_recordset(:rows) AS given (run_id TEXT, last_number BIGINT, events TEXT)
WHERE EXISTS (SELECT 1 FROM run_terminal_runs AS run WHERE {takes_events} AND {may_rewrite})

-- name: look_at_read
-- It comes before `read_events`, so whoever sees the seal here finds every event there. A signal for
-- the id of a pruned run leaves a row that has neither started nor been sealed.
SELECT run.run_id, run.run_key,
  CASE WHEN run.sealed_at IS NOT NULL OR {is_readable} IS NOT TRUE THEN 1 + COALESCE(
    run.event_count, (SELECT max(last_number) FROM run_terminal_events WHERE run_id = run.run_id), 0
  ) END AS end_number,
  CASE WHEN run.sealed_at + run.keep_events_ms <= :now THEN 1 ELSE 0 END AS has_expired,
  CASE WHEN {takes_events} AND COALESCE(reader.read_until, 0) < :now + 5000
    OR lease.expires_at <= :now AND NOT {can_go_on} OR {is_not_marked} THEN 1 ELSE 0 END AS needs_attention
FROM run_terminal_runs AS run
LEFT JOIN run_terminal_leases AS lease ON lease.run_id = run.run_id
LEFT JOIN run_terminal_readers AS reader ON reader.run_id = run.run_id
WHERE run.run_id = ANY (:run_ids) AND COALESCE(run.started_at, run.sealed_at) IS NOT NULL

-- name: read_events
SELECT given.place, log.last_number, log.events
FROM json_to_recordset(:positions) AS given (place BIGINT, run_id TEXT, seen BIGINT)
JOIN run_terminal_events AS log ON log.run_id = given.run_id AND last_number BETWEEN seen + 1 AND seen + :window

-- name: mark_read
-- Readers take their rows in one order, so that no two of them wait for each other.
INSERT INTO run_terminal_readers
SELECT run_id, :now + 10000 FROM (
  SELECT run_id FROM run_terminal_runs AS run WHERE run_id = ANY (:run_ids) AND {takes_events}
  ORDER BY run_id FOR SHARE SKIP LOCKED
) AS listed WHERE TRUE
ON CONFLICT (run_id) DO UPDATE SET read_until = excluded.read_until

-- name: started_run
SELECT run_id, run_key FROM run_terminal_runs
WHERE run_id = :run_id AND COALESCE(started_at, sealed_at) IS NOT NULL

-- name: reply_of_key
-- The earliest that has no terminal, or else the latest.
SELECT run_id, run_key FROM (
  SELECT run.* FROM run_terminal_leases AS lease
  JOIN run_terminal_runs AS run ON run.run_id = lease.run_id
  WHERE lease.run_key = :key
  UNION ALL
  SELECT * FROM run_terminal_runs WHERE run_key = :key AND sealed_at >= :now - :ended_within_ms
) AS run
ORDER BY kind IS NOT NULL, CASE WHEN kind IS NULL THEN COALESCE(turn, 0) ELSE -COALESCE(turn, 0) END,
  started_at DESC, run_id
LIMIT 1

-- name: expired_logs
SELECT run_id, event_count, (SELECT max(last_number) FROM run_terminal_events WHERE run_id = run.run_id) AS stored
FROM run_terminal_runs AS run
WHERE keep_events_ms IS NOT NULL AND sealed_at IS NOT NULL AND sealed_at + keep_events_ms <= :now
ORDER BY sealed_at + keep_events_ms LIMIT 500

-- fragment: listed_and_expired
SELECT run_id FROM run_terminal_runs
WHERE run_id = ANY (:run_ids) AND sealed_at <= :now - keep_events_ms FOR UPDATE SKIP LOCKED

-- fragment: listed_without_a_log
SELECT run_id FROM run_terminal_runs WHERE run_id = ANY (:run_ids) AND keep_events_ms IS NULL

-- name: expire_logs
{listed_and_expired};
UPDATE run_terminal_runs SET keep_events_ms = NULL, event_count = COALESCE(
  event_count, (SELECT max(last_number) FROM run_terminal_events WHERE run_id = run_terminal_runs.run_id)
)
WHERE run_id = ANY (ARRAY({listed_and_expired}));
INSERT INTO run_terminal_outputs (run_id, output, is_cut)
SELECT given.* FROM json_to_recordset(:outputs) AS given (run_id TEXT, output TEXT, is_cut BIGINT)
JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.keep_events_ms IS NULL AND run.erased_at IS NULL
ON CONFLICT DO NOTHING;
DELETE FROM run_terminal_events WHERE run_id = ANY (ARRAY({listed_without_a_log}));
DELETE FROM run_terminal_readers WHERE run_id = ANY (ARRAY({listed_without_a_log}))
