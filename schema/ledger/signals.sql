-- Signals. Each store has {signal(selection)}, which appends each selected signal to its run's
-- history and merges it. A selection has a run at most once. common.sql explains the notation.
--
-- sent: signal(listed_signals) signal(repeated_signals) keep_outputs mark_json
-- sent: mark(is_abandoned) mark(output_is_missing)
-- sent: before_stops signal(stops_of_keys) stop_targets sealed_since_stops

-- name: observed_wins
-- MERGE-1 to MERGE-4, where `run` is the stored row and `excluded` the observation. A stored word
-- that this release does not know makes the test false, so it is never overwritten.
run.sealed_at IS NULL AND (
  run.kind IS NULL
  OR {stickiness(run)} = 0 AND {strength(excluded)} + {stickiness(excluded)} > {strength(run)}
)

-- name: has_terminal_of
run.kind = @.kind AND run.source = @.source AND COALESCE(run.detail, '') = COALESCE(@.detail, '')

-- name: may_be_signalled
({is_readable} OR CAST(:reads_nothing? AS INTEGER) = 1)

-- name: no_ending_to_keep
CAST(NULL AS TEXT) AS code, CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests

-- name: nothing_to_keep
{no_ending_to_keep}, CAST(NULL AS TEXT) AS passed_to

-- name: if_it_stands
CASE WHEN excluded.@ IS NOT NULL AND run.sealed_at IS NULL
  AND ({observed_wins} OR {has_terminal_of(excluded)}) THEN excluded.@ ELSE run.@ END

-- name: merge
INSERT INTO run_terminal_runs AS run (
  run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  created_at, updated_at, observed, sealed_at, sealed_by
)
SELECT run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  {now}, {now}, 1,
  CASE WHEN seals = 1 THEN {now} END, CASE WHEN seals = 1 THEN 1 END
FROM ({@}) AS given WHERE TRUE
ON CONFLICT (run_id) DO UPDATE SET
  kind       = CASE WHEN {observed_wins} THEN excluded.kind ELSE run.kind END,
  source     = CASE WHEN {observed_wins} THEN excluded.source ELSE run.source END,
  detail     = CASE WHEN {observed_wins} THEN {detail_to_keep(excluded)} ELSE run.detail END,
  updated_at = CASE WHEN run.sealed_at IS NULL THEN excluded.updated_at ELSE run.updated_at END,
  observed   = run.observed + 1,
  sealed_at  = COALESCE(run.sealed_at, excluded.sealed_at),
  sealed_by  = COALESCE(run.sealed_by, run.observed + excluded.sealed_by),
  lease_expires_at = CASE WHEN excluded.sealed_at IS NULL THEN run.lease_expires_at END,
  event_count = CASE WHEN run.sealed_at IS NULL THEN excluded.event_count ELSE run.event_count END,
  usage = CASE WHEN run.sealed_at IS NULL THEN COALESCE(excluded.usage, run.usage) ELSE run.usage END,
  code = {if_it_stands(code)},
  retry_after_ms = {if_it_stands(retry_after_ms)},
  requests = CASE WHEN run.erased_at IS NULL THEN {if_it_stands(requests)} END,
  passed_to = {if_it_stands(passed_to)}
WHERE {may_be_signalled}

-- name: listed_signals
-- `is_known` means that the run's owner sent it, and so need not be told.
SELECT {text(run_id)}, {text(kind)}, {text(source)}, {text(detail)}, {text(code)},
  {number(event_count)}, {text(usage)}, {number(retry_after_ms)}, {text(requests)},
  CAST(NULL AS TEXT) AS passed_to, {number(seals)}, {number(is_known)}
FROM {each(signals)}

-- name: repeated_signals
-- A signal whose first try failed or got no answer is needed only while it could change its run.
SELECT * FROM ({listed_signals}) AS given WHERE (
  SELECT 1 FROM run_terminal_runs AS run
  WHERE {same_id} AND (run.sealed_at IS NOT NULL OR {has_terminal_of(given)})
) IS NULL

-- name: is_open_of_key
run.run_key = given.run_key AND run.sealed_at IS NULL

-- name: listed_stops
(SELECT {text(run_key)}, {text(kind)}, {text(source)}, {text(detail)}, {number(age_ms)}
  FROM {each(stops)}) AS given

-- name: stops_of_keys
-- A repeated stop has an age. It is not meant for the runs that have started since it was asked for.
SELECT run.run_id, given.kind, given.source, given.detail,
  {nothing_to_keep}, 0 AS seals, 0 AS is_known
FROM {listed_stops} {join_runs(is_open_of_key)}
WHERE given.age_ms IS NULL
  OR run.started_at <= {now} - given.age_ms AND ({has_terminal_of(given)}) IS NOT TRUE

-- name: is_sealed_since
-- The extra second allows for the time that the repeat has taken to arrive.
run.run_key = given.run_key AND run.sealed_at >= {now} - given.age_ms - 1000

-- name: sealed_since_stops
SELECT {record_columns} FROM {listed_stops} {join_runs(is_sealed_since)}

-- name: stop_targets
{select_runs} WHERE {is_listed}
UNION ALL
{select_runs} WHERE run_key {in(keys)} AND sealed_at IS NULL AND {is_readable}

-- name: before_stops
{stop_targets}

-- name: outputs_that_count
-- It follows the signal that sealed a run. The work's result counts only if its ending stands, or
-- if the run has completed anyway. Otherwise the output is what the work had emitted.
(
  SELECT {text(run_id)}, {text(kind)}, {text(source)}, {text(detail)}, {text(output)},
    {number(is_cut)}, {number(if_it_stands)}
  FROM {each(outputs)}
) AS given {join_runs(same_id)}
WHERE run.sealed_by = run.observed AND run.erased_at IS NULL AND (given.if_it_stands IS NULL OR given.if_it_stands
  = CASE WHEN run.kind = 'ok' OR {has_terminal_of(given)} THEN 1 ELSE 0 END)

-- name: keep_outputs
INSERT INTO run_terminal_outputs
SELECT given.run_id, given.output, given.is_cut FROM {outputs_that_count}
ON CONFLICT DO NOTHING

-- name: json_that_counts
SELECT given.run_id FROM {outputs_that_count}

-- name: mark_json
UPDATE run_terminal_runs SET output_is_json = 1 WHERE run_id {among(json_that_counts)}

-- name: just_sealed
-- It follows a signal that was to seal each listed run. A late one has no say.
{is_listed} AND sealed_by = observed

-- name: mark
UPDATE run_terminal_runs SET @ = 1 WHERE {just_sealed}

-- name: written
SELECT {record_columns}, run.start_token, CASE WHEN {is_waiting} THEN 1 END AS is_waiting
FROM {listed_runs}
