-- Leases, recovery, and waiting for runs. None of these waits for a locked row: it is passed over, and
-- tried again later.

-- name: renew
-- It gives the runs that it had to pass over. A named run needs its token among the `tokens`.
UPDATE run_terminal_leases SET expires_at = :now + lease_ms WHERE run_id = ANY (ARRAY(
  SELECT lease.run_id FROM run_terminal_leases AS lease
  JOIN run_terminal_runs AS run ON run.run_id = lease.run_id
  WHERE lease.run_id = ANY (:run_ids) AND {is_readable}
    AND (run.work IS NULL OR CAST(run.start_token AS TEXT) = ANY (:tokens))
  FOR UPDATE SKIP LOCKED
));
SELECT run_id FROM run_terminal_leases WHERE run_id = ANY (:run_ids) AND expires_at <> :now + lease_ms

-- name: keep_activity
-- It follows `renew`, for the runs that were renewed. Each of these two is an update from a set,
-- which SQLite lacks before 3.33.
INSERT INTO run_terminal_leases (run_id, last_active_at, phase, turn, expires_at)
SELECT lease.run_id, :now - given.silent_ms, given.phase, 0, 0
FROM json_to_recordset(:activity) AS given (run_id TEXT, silent_ms BIGINT, phase TEXT)
JOIN run_terminal_leases AS lease ON lease.run_id = given.run_id
WHERE lease.expires_at = :now + lease.lease_ms
ON CONFLICT (run_id) DO UPDATE SET last_active_at = excluded.last_active_at, phase = excluded.phase

-- name: keep_usage
-- A total that a caller of `heartbeat` gave. A supervisor uses `report_usage`.
INSERT INTO run_terminal_runs (run_id, usage, created_at, updated_at, observed)
SELECT lease.run_id, given.usage, 0, 0, 0
FROM json_to_recordset(:usage) AS given (run_id TEXT, usage TEXT)
JOIN run_terminal_leases AS lease ON lease.run_id = given.run_id
WHERE lease.expires_at = :now + lease.lease_ms
ON CONFLICT (run_id) DO UPDATE SET usage = excluded.usage, reported_usage = NULL

-- name: must_stop
SELECT * FROM run_terminal_records WHERE run_id = ANY (:run_ids) AND kind IS NOT NULL

-- name: all_expired
SELECT run_id FROM run_terminal_leases WHERE expires_at <= :now

-- listed signal: recover
-- After an outage, a supervisor spares the leases that ran out in it until their owners could be back.
SELECT run.run_id, 'timeout' AS kind, 'idle' AS source, 'owner lost' AS detail, 1 AS seals, 0 AS is_known
FROM run_terminal_leases AS lease
JOIN run_terminal_runs AS run ON run.run_id = lease.run_id
WHERE lease.expires_at <= :now - :spared_ms AND {is_readable} AND {which} AND NOT {can_go_on}
FOR UPDATE SKIP LOCKED

-- fragment: if_listed
lease.run_id = ANY (:run_ids)

-- fragment: if_of_keys
lease.run_key = ANY (:keys)

-- fragment: if_named
run.work IS NOT NULL

-- fragment: if_owed_a_delivery
lease.run_id = ANY (ARRAY(
  SELECT dead.run_id FROM run_terminal_leases AS dead
  JOIN run_terminal_deliveries AS delivery ON delivery.run_id = dead.run_id
  WHERE dead.expires_at <= :now - :spared_ms ORDER BY dead.expires_at LIMIT 500
))

-- fragment: if_ahead_of_listed
lease.run_id = ANY (ARRAY(
  SELECT dead.run_id FROM run_terminal_leases AS waiter
  JOIN run_terminal_leases AS dead ON dead.run_key = waiter.run_key AND dead.turn < waiter.turn
  WHERE waiter.run_id = ANY (:run_ids) AND dead.expires_at <= :now - :spared_ms LIMIT 500
))

-- name: look_at_awaited
-- A run needs attention if its owner is dead, or if it has yet to learn that its seal is awaited.
SELECT run.run_id,
  CASE WHEN lease.expires_at <= :now AND NOT {can_go_on} OR {is_not_marked} THEN 1 ELSE 0 END AS needs_attention,
  CASE WHEN run.sealed_at IS NULL AND {is_readable} THEN 0 ELSE 1 END AS has_ended
FROM run_terminal_runs AS run
LEFT JOIN run_terminal_leases AS lease ON lease.run_id = run.run_id
WHERE run.run_id = ANY (:run_ids)

-- name: look_ahead
-- For each listed run, the last open run that is ahead of it, if there is any.
SELECT given.waiter, lease.run_id,
  CASE WHEN lease.expires_at <= :now AND NOT {can_go_on} OR {is_not_marked} THEN 1 ELSE 0 END AS needs_attention
FROM (
  SELECT waiter.run_id AS waiter, (
    SELECT ahead.run_id FROM run_terminal_leases AS ahead
    JOIN run_terminal_runs AS run ON run.run_id = ahead.run_id
    WHERE ahead.run_key = waiter.run_key AND ahead.turn < waiter.turn
      AND (ahead.expires_at > :now OR {is_readable})
    ORDER BY ahead.turn DESC LIMIT 1
  ) AS blocker
  FROM run_terminal_leases AS waiter WHERE waiter.run_id = ANY (:run_ids)
) AS given
JOIN run_terminal_leases AS lease ON lease.run_id = given.blocker
JOIN run_terminal_runs AS run ON run.run_id = lease.run_id
