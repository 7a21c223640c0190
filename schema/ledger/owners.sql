-- Runs that change owners. A run belongs to whoever has its `start_token`: a handover takes the token
-- away, and a takeover puts another in its place. The writes of a named run's owner bring their token.

-- fragment: is_from_its_owner
(given.token IS NULL OR run.start_token = given.token)

-- fragment: can_go_on
-- For a run whose lease is over. It is given up after ten minutes, or when three owners have died with it.
(run.work IS NOT NULL AND run.kind IS NULL AND lease.expires_at > :now - 600000
  AND (SELECT count(*) FROM run_terminal_journal WHERE run_id = run.run_id AND type = 'untold_tool') = 0
  AND (SELECT count(*) FROM run_terminal_journal WHERE run_id = run.run_id AND type = 'taken_over')
    + CASE WHEN lease.lease_ms = 0 THEN 0 ELSE 1 END < 3)

-- fragment: is_ownerless
-- After an outage, a supervisor spares the leases that ran out in it, as it does in `recover`.
lease.expires_at <= :now AND (lease.lease_ms = 0 OR lease.expires_at <= :now - :spared_ms)

-- fragment: still_owned
SELECT run.run_id FROM json_to_recordset(:owned) AS given (run_id TEXT, token BIGINT)
JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.start_token = given.token

-- name: hand_over
-- A length of 0 tells a lease that was given back from one that ran out.
UPDATE run_terminal_leases SET lease_ms = 0, expires_at = :now WHERE run_id = ANY (ARRAY({still_owned}));
UPDATE run_terminal_runs SET start_token = NULL WHERE run_id = ANY (ARRAY({still_owned})) AND sealed_at IS NULL

-- name: displaced
SELECT run.run_id FROM json_to_recordset(:owned) AS given (run_id TEXT, token BIGINT)
JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE COALESCE(run.start_token, 0) <> given.token

-- name: ownerless
SELECT run.run_id FROM run_terminal_leases AS lease
JOIN run_terminal_runs AS run ON run.run_id = lease.run_id
WHERE {is_ownerless} AND run.work = ANY (:names) AND {can_go_on} AND {is_readable}
ORDER BY lease.expires_at LIMIT :limit

-- name: take_over
-- The runs are locked. A run whose work was still waiting to begin stays in its attempt.
UPDATE run_terminal_runs SET
  start_token = :token,
  owner       = :owner,
  attempt     = COALESCE(attempt, 1) + (
    SELECT count(*) FROM run_terminal_leases WHERE run_id = run_terminal_runs.run_id AND COALESCE(phase, '') <> 'queued'
  )
WHERE run_id = ANY (ARRAY(
  SELECT run.run_id FROM run_terminal_leases AS lease
  JOIN run_terminal_runs AS run ON run.run_id = lease.run_id
  WHERE lease.run_id = ANY (:run_ids) AND {is_ownerless} AND {can_go_on}
));
INSERT INTO run_terminal_journal
SELECT run.run_id, 1 + COALESCE((SELECT max(number) FROM run_terminal_journal WHERE run_id = run.run_id), 0),
  CASE WHEN lease.lease_ms = 0 THEN 'handed_over' ELSE 'taken_over' END,
  COALESCE((SELECT max(last_number) FROM run_terminal_events WHERE run_id = run.run_id), 0),
  :now, CAST(:owner_as_json AS TEXT)
FROM run_terminal_leases AS lease
JOIN run_terminal_runs AS run ON run.run_id = lease.run_id
WHERE lease.run_id = ANY (:run_ids) AND run.start_token = :token;
UPDATE run_terminal_leases SET
  lease_ms = :lease_ms, expires_at = :now + :lease_ms, last_active_at = :now, phase = NULLIF(phase, 'paused')
WHERE run_id = ANY (ARRAY(SELECT run_id FROM run_terminal_runs WHERE run_id = ANY (:run_ids) AND start_token = :token))

-- signal: end_children
SELECT child.run_id, 'aborted' AS kind, 'external' AS source, 'parent ended' AS detail, 0 AS seals, 0 AS is_known
FROM run_terminal_runs AS run
JOIN run_terminal_runs AS child ON child.parent = run.run_id AND child.created_at >= run.created_at
WHERE run.run_id = ANY (:run_ids) AND run.start_token = :token AND child.kind IS NULL
