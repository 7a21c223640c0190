-- Signals, and what a seal keeps. A SELECT of signals has each run at most once, and these columns:
-- run_id, kind, source, detail, seals, and is_known, which means that the run's owner need not be told.

-- fragment: merge
INSERT INTO run_terminal_runs AS run (
  run_id, kind, source, detail, created_at, updated_at, observed, sealed_at, sealed_by
)
SELECT run_id, kind, source, detail, :now, :now, 1,
  CASE WHEN seals = 1 THEN :now END, CASE WHEN seals = 1 THEN 1 END
FROM signals WHERE TRUE
ON CONFLICT (run_id) DO UPDATE SET
  kind       = CASE WHEN {signal_wins} THEN excluded.kind ELSE run.kind END,
  source     = CASE WHEN {signal_wins} THEN excluded.source ELSE run.source END,
  detail     = CASE WHEN ({signal_wins}) IS NOT TRUE THEN run.detail
                 WHEN run.erased_at IS NULL OR excluded.detail IN {our_details} THEN excluded.detail END,
  updated_at = CASE WHEN run.sealed_at IS NULL THEN excluded.updated_at ELSE run.updated_at END,
  observed   = run.observed + 1,
  sealed_at  = COALESCE(run.sealed_at, excluded.sealed_at),
  sealed_by  = COALESCE(run.sealed_by, run.observed + excluded.sealed_by)
WHERE :even_if_unreadable = 1 OR {is_readable}

-- fragment: signal_wins
-- MERGE-1 to MERGE-4, where `run` is the stored row and `excluded` the signal. A stored word that
-- this release does not know makes it false, and so is never overwritten.
run.sealed_at IS NULL AND (
  run.kind IS NULL
  OR run.source IN ('completion', 'idle', 'provider')
    AND CASE excluded.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3 END
      + CASE WHEN excluded.source IN ('run_budget', 'external', 'superseded') THEN 1 ELSE 0 END
      > CASE run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3 END
)

-- fragment: is_readable
-- A row that could not be given back is not changed either.
((run.kind IS NULL AND run.source IS NULL
    OR run.kind IN ('ok', 'failed', 'timeout', 'aborted')
    AND run.source IN ('completion', 'idle', 'provider', 'run_budget', 'external', 'superseded'))
  AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
  AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
  AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
  AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999)

-- fragment: has_that_terminal
(run.kind = given.kind AND run.source = given.source AND COALESCE(run.detail, '') = COALESCE(given.detail, ''))

-- fragment: our_details
-- They are part of the ending and say nothing of a user, so an erased run keeps them.
('shutdown', 'owner lost', 'lease lost')

-- signal: send_signals
SELECT * FROM json_to_recordset(:signals) AS given (
  run_id TEXT, token BIGINT, kind TEXT, source TEXT, detail TEXT, seals BIGINT, is_known BIGINT
)
WHERE given.token IS NULL OR given.token = (SELECT start_token FROM run_terminal_runs WHERE run_id = given.run_id)

-- signal: repeat_signals
-- A signal whose first try failed or got no answer is needed only while it could change its run.
SELECT given.* FROM json_to_recordset(:signals) AS given (
  run_id TEXT, token BIGINT, kind TEXT, source TEXT, detail TEXT, seals BIGINT, is_known BIGINT
)
LEFT JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.sealed_at IS NULL AND {has_that_terminal} IS NOT TRUE AND {is_from_its_owner}

-- signal: stop_keys
-- A repeated stop has an age. It is not meant for the runs that have started since it was asked for.
SELECT run.run_id, given.kind, given.source, given.detail, 0 AS seals, 0 AS is_known
FROM json_to_recordset(:stops) AS given (run_key TEXT, kind TEXT, source TEXT, detail TEXT, age_ms BIGINT)
JOIN run_terminal_leases AS lease ON lease.run_key = given.run_key
JOIN run_terminal_runs AS run ON run.run_id = lease.run_id
WHERE given.age_ms IS NULL OR run.started_at <= :now - given.age_ms AND {has_that_terminal} IS NOT TRUE

-- name: stop_targets
SELECT * FROM run_terminal_records WHERE run_id = ANY (:run_ids)
UNION ALL
SELECT run.* FROM run_terminal_leases AS lease
JOIN run_terminal_records AS run ON run.run_id = lease.run_id
WHERE lease.run_key = ANY (:keys) AND {is_readable}

-- name: before_stops
SELECT run_id, kind, source, detail FROM run_terminal_runs WHERE run_id = ANY (ARRAY(
  SELECT run_id FROM run_terminal_runs WHERE run_id = ANY (:run_ids)
  UNION ALL
  SELECT run_id FROM run_terminal_leases WHERE run_key = ANY (:keys)
))

-- name: sealed_since_stops
-- The extra second allows for the time that the repeat has taken to arrive.
SELECT run.run_key, run.kind, run.source, run.detail
FROM json_to_recordset(:stops) AS given (run_key TEXT, age_ms BIGINT)
JOIN run_terminal_runs AS run ON run.run_key = given.run_key AND run.sealed_at >= :now - given.age_ms - 1000

-- The next three follow the signals that were to seal their runs. A late one has no say, and
-- `sealed_by = observed` tells the others.

-- name: keep_endings
-- Every row is there. This is an update from a set, which SQLite lacks before 3.33.
INSERT INTO run_terminal_runs (
  run_id, code, retry_after_ms, usage, reported_usage, event_count, is_abandoned, output_is_missing,
  created_at, updated_at, observed
)
SELECT run.run_id,
  CASE WHEN {has_that_terminal} THEN given.code END,
  CASE WHEN {has_that_terminal} THEN given.retry_after_ms END,
  COALESCE(given.usage, run.usage), CASE WHEN given.usage IS NULL THEN run.reported_usage END,
  given.event_count, given.is_abandoned, given.output_is_missing, 0, 0, 0
FROM json_to_recordset(:endings) AS given (
  run_id TEXT, kind TEXT, source TEXT, detail TEXT, code TEXT, retry_after_ms BIGINT, usage TEXT,
  event_count BIGINT, is_abandoned BIGINT, output_is_missing BIGINT, token BIGINT
)
JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.sealed_by = run.observed AND {is_readable} AND {is_from_its_owner}
ON CONFLICT (run_id) DO UPDATE SET
  code              = excluded.code,
  retry_after_ms    = excluded.retry_after_ms,
  usage             = excluded.usage,
  reported_usage    = excluded.reported_usage,
  event_count       = excluded.event_count,
  is_abandoned      = excluded.is_abandoned,
  output_is_missing = excluded.output_is_missing

-- name: keep_outputs
-- The work's result counts if its ending stands, or if the run has completed anyway. Otherwise the
-- output is what the work had emitted. `is_result` is null where both are the same.
INSERT INTO run_terminal_outputs (run_id, output, is_cut, is_json)
SELECT run.run_id, given.output, given.is_cut, given.is_json
FROM json_to_recordset(:outputs) AS given (
  run_id TEXT, kind TEXT, source TEXT, detail TEXT, output TEXT, is_cut BIGINT, is_json BIGINT,
  is_result BIGINT, token BIGINT
)
JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.sealed_by = run.observed AND run.erased_at IS NULL AND {is_from_its_owner} AND (
  given.is_result IS NULL OR (given.is_result = 1) = (run.kind = 'ok' OR {has_that_terminal})
)
ON CONFLICT DO NOTHING

-- name: keep_requests
INSERT INTO run_terminal_requests
SELECT run.run_id, given.requests
FROM json_to_recordset(:requests) AS given (
  run_id TEXT, token BIGINT, kind TEXT, source TEXT, detail TEXT, requests TEXT
)
JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.sealed_by = run.observed AND run.erased_at IS NULL AND {has_that_terminal}
  AND COALESCE(run.code, '') <> 'input_lapsed' AND {is_from_its_owner}
ON CONFLICT DO NOTHING

-- name: written
-- All that a supervisor needs to know of a run after a write.
SELECT run_id, kind, source, detail, code, sealed_at, started_at, start_token,
  CASE WHEN sealed_by = observed THEN 1 END AS is_just_sealed,
  CASE WHEN {is_readable} THEN 1 END AS is_readable
FROM run_terminal_runs AS run WHERE run_id = ANY (:run_ids)
