-- Starts, and the line of open runs that share a key. The transaction holds the lock of each key.
-- A start leaves its `token` in the run. Later statements thus know which starts were taken, and a
-- start whose answer was lost can be sent again.

-- name: start
-- The starts come in the order of their ids, so that no two writers wait for each other's new rows. One
-- that fails a condition is left out, and its sender then finds that the run lacks its token.
-- First, for each key, the inputs that would pass to a start: those of all its open runs that have
-- no terminal if it supersedes, and only those of the queued ones if it collects.
WITH held AS (
  SELECT lease.run_key, sum(lease.input_count) AS all_count, sum(lease.input_size) AS all_size,
    sum(CASE WHEN lease.phase = 'queued' THEN lease.input_count END) AS queued_count,
    sum(CASE WHEN lease.phase = 'queued' THEN lease.input_size END) AS queued_size
  FROM run_terminal_leases AS lease
  JOIN run_terminal_runs AS run ON run.run_id = lease.run_id
  WHERE lease.run_key = ANY (:keys_with_inputs) AND lease.resumes IS NULL AND run.kind IS NULL
  GROUP BY lease.run_key
)
INSERT INTO run_terminal_runs AS run (
  run_id, run_key, parent, resumes, tags, owner, start_token, lease_ms, keep_events_ms,
  work, unfinished_tools, erased_at, turn, created_at, started_at, updated_at, observed
)
SELECT given.run_id, given.run_key, given.parent, given.resumes, given.tags, given.owner,
  given.token, given.lease_ms,
  -- The work of an erased run may start a child before it has heard of its stop.
  CASE WHEN parent.erased_at IS NULL THEN given.keep_events_ms END,
  given.work, CASE WHEN given.work IS NOT NULL THEN '[]' END, parent.erased_at,
  -- Its turn is the time, but comes after that of each run of its key. `behind` counts the key's
  -- earlier starts in this set.
  CASE WHEN given.run_key IS NOT NULL THEN COALESCE(given.behind, 0) + GREATEST(
    :now,
    1 + COALESCE((SELECT max(turn) FROM run_terminal_runs WHERE run_key = given.run_key), 0)
  ) END,
  :now, :now, :now, 0
FROM json_to_recordset(:starts) AS given (
  run_id TEXT, run_key TEXT, parent TEXT, resumes TEXT, tags TEXT, owner TEXT, token BIGINT,
  lease_ms BIGINT, keep_events_ms BIGINT, work TEXT, replaces TEXT, behind BIGINT, rejects BIGINT,
  takes TEXT, room_in_count BIGINT, room_in_size BIGINT
)
LEFT JOIN run_terminal_runs AS parent ON parent.run_id = given.parent
LEFT JOIN held ON held.run_key = given.run_key
-- A start that `rejects` a busy key needs it free. A dead run that cannot be read does not count,
-- since nobody can recover it.
WHERE (given.rejects IS NULL OR (
  SELECT 1 FROM run_terminal_leases AS lease
  JOIN run_terminal_runs AS run ON run.run_id = lease.run_id
  WHERE lease.run_key = given.run_key AND (lease.expires_at > :now OR {is_readable}) LIMIT 1
) IS NULL)
-- A start that `resumes` a run needs that run paused, of its own key, and still open to an answer.
-- That run's row is locked, so two starts cannot both find it so. A bare `code` would tempt the
-- planner to search all paused runs.
AND (given.resumes IS NULL OR (
  SELECT 1 FROM run_terminal_runs AS run
  WHERE run.run_id = given.resumes AND COALESCE(run.run_key, '') = COALESCE(given.run_key, '')
    AND run.kind = 'ok' AND COALESCE(run.code, '') = 'input_required' AND run.erased_at IS NULL
    AND COALESCE(run.closed_by, {resumer}, {later_run}) IS NULL
) = 1)
-- A start that `replaces` a run needs that run in its own key's line.
AND (given.replaces IS NULL OR (
  SELECT 1 FROM run_terminal_runs WHERE run_id = given.replaces AND COALESCE(run_key, '') = given.run_key
) = 1)
-- A start that brings an input and `takes` those of others needs room for them. Its `room` is what the
-- limit leaves after its own input and those of the key's earlier starts in this set.
AND CASE given.takes
  WHEN 'all' THEN COALESCE(all_count, 0) <= room_in_count AND COALESCE(all_size, 0) <= room_in_size
  WHEN 'queued' THEN COALESCE(queued_count, 0) <= room_in_count AND COALESCE(queued_size, 0) <= room_in_size
  ELSE TRUE END
-- A signal that came before the start has made the row already, and stays in it.
ON CONFLICT (run_id) DO UPDATE SET
  run_key        = excluded.run_key,
  parent         = excluded.parent,
  resumes        = excluded.resumes,
  tags           = excluded.tags,
  owner          = excluded.owner,
  start_token    = excluded.start_token,
  lease_ms       = excluded.lease_ms,
  keep_events_ms = excluded.keep_events_ms,
  work           = excluded.work,
  erased_at      = excluded.erased_at,
  turn           = excluded.turn,
  started_at     = excluded.started_at,
  updated_at     = excluded.updated_at
WHERE run.started_at IS NULL AND {is_readable}

-- fragment: is_held_up
-- By an open run ahead of it: by `any`, or only by one that is a `resumer`.
CASE given.waits_for
  WHEN 'any' THEN (SELECT min(turn) FROM run_terminal_leases WHERE run_key = run.run_key)
  WHEN 'resumer' THEN (SELECT min(turn) FROM run_terminal_leases WHERE run_key = run.run_key AND resumes IS NOT NULL)
END < run.turn

-- name: take_leases
-- A start that is sent again renews the lease that it took.
INSERT INTO run_terminal_leases (
  run_id, run_key, turn, resumes, lease_ms, expires_at, last_active_at, phase, input_count, input_size
)
SELECT run.run_id, run.run_key, COALESCE(run.turn, 0), run.resumes, run.lease_ms, :now + run.lease_ms,
  CASE WHEN run.owner IS NOT NULL THEN :now END,
  CASE WHEN given.waits = 1 OR {is_held_up} THEN 'queued' END,
  CASE WHEN given.input_size IS NOT NULL THEN 1 END, given.input_size
FROM json_to_recordset(:starts) AS given (
  run_id TEXT, token BIGINT, waits BIGINT, waits_for TEXT, input_size BIGINT
)
JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.start_token = given.token AND run.sealed_at IS NULL
ON CONFLICT (run_id) DO UPDATE SET expires_at = excluded.expires_at, phase = excluded.phase

-- name: held_up
-- What held a run up may have ended since it was marked as queued, but it must still `begin`. A run
-- that `waits` anyway is marked in any case, so for that one the question is asked again.
SELECT run.run_id FROM json_to_recordset(:starts) AS given (run_id TEXT, waits BIGINT, waits_for TEXT)
JOIN run_terminal_leases AS run ON run.run_id = given.run_id
WHERE run.phase = 'queued' AND (given.waits IS NULL OR {is_held_up})

-- fragment: rivals
-- The open runs ahead of each key's last start, but not one that acts on an approval.
(
  SELECT run.run_key, max(run.turn) AS turn
  FROM json_to_recordset(:starts) AS given (run_id TEXT, token BIGINT)
  JOIN run_terminal_runs AS run ON run.run_id = given.run_id
  WHERE run.start_token = given.token GROUP BY run.run_key
) AS latest
JOIN run_terminal_leases AS rival ON rival.run_key = latest.run_key AND rival.turn < latest.turn
JOIN run_terminal_runs AS run ON run.run_id = rival.run_id
WHERE rival.resumes IS NULL AND COALESCE(run.source, '') <> 'superseded'

-- signal: supersede
SELECT rival.run_id, 'aborted' AS kind, 'superseded' AS source, CAST(NULL AS TEXT) AS detail,
  0 AS seals, 0 AS is_known
FROM {rivals}

-- listed signal: collect
SELECT rival.run_id, 'aborted' AS kind, 'superseded' AS source, CAST(NULL AS TEXT) AS detail,
  0 AS seals, 0 AS is_known
FROM {rivals} AND rival.phase = 'queued'

-- name: begin
UPDATE run_terminal_leases SET phase = NULL, last_active_at = CASE WHEN last_active_at IS NOT NULL THEN :now END
WHERE run_id = ANY (ARRAY(
  SELECT run.run_id FROM json_to_recordset(:runs) AS given (run_id TEXT, token BIGINT)
  JOIN run_terminal_runs AS run ON run.run_id = given.run_id
  WHERE run.kind IS NULL AND {is_from_its_owner}
))

-- name: holders
SELECT run.run_key, run.run_id FROM run_terminal_leases AS lease
JOIN run_terminal_runs AS run ON run.run_id = lease.run_id
WHERE lease.run_key = ANY (:keys) AND (lease.expires_at > :now OR {is_readable})
  AND NOT (CAST(COALESCE(run.start_token, 0) AS TEXT) = ANY (:tokens))
ORDER BY lease.turn, run.started_at, run.run_id

-- name: index_tags
-- Those of a start have its token. The others are for a run that is being imported.
INSERT INTO run_terminal_tags
SELECT run.run_id, given.name, given.value, run.created_at
FROM json_to_recordset(:tags) AS given (run_id TEXT, name TEXT, value TEXT, token BIGINT)
JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE given.token IS NULL OR run.start_token = given.token
ON CONFLICT DO NOTHING

-- fragment: takes_tags
run.sealed_at IS NULL AND (CAST(:token AS BIGINT) IS NULL OR run.start_token = :token)

-- name: set_tags
UPDATE run_terminal_runs AS run SET tags = :as_json WHERE run_id = :run_id AND {takes_tags};
DELETE FROM run_terminal_tags
WHERE run_id = (SELECT run_id FROM run_terminal_runs AS run WHERE run_id = :run_id AND {takes_tags});
INSERT INTO run_terminal_tags
SELECT run.run_id, given.name, given.value, run.created_at
FROM json_to_recordset(:tags) AS given (name TEXT, value TEXT)
JOIN run_terminal_runs AS run ON run.run_id = :run_id
WHERE {takes_tags}
