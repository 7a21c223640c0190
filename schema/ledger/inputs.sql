-- Inputs. A superseded run only points to its successor, so a burst of starts writes each input once.

-- name: keep_inputs
INSERT INTO run_terminal_inputs
SELECT run.run_id, given.input
FROM json_to_recordset(:inputs) AS given (run_id TEXT, token BIGINT, input TEXT)
JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.start_token = given.token AND run.erased_at IS NULL
ON CONFLICT DO NOTHING

-- name: pass_inputs
-- It comes just before `supersede` or `collect`, for the rivals that have inputs and will lose.
INSERT INTO run_terminal_passes
SELECT * FROM (
  SELECT rival.run_id,
    (SELECT run_id FROM run_terminal_leases WHERE run_key = latest.run_key AND turn = latest.turn) AS passed_to
  FROM {rivals} AND (:only_queued = 0 OR rival.phase = 'queued')
    AND (run.kind IS NULL OR run.source IN ('completion', 'idle', 'provider')) AND {is_readable}
    AND COALESCE(
      (SELECT 1 FROM run_terminal_inputs WHERE run_id = rival.run_id),
      (SELECT 1 FROM run_terminal_passes WHERE passed_to = rival.run_id LIMIT 1)
    ) = 1
) AS passing WHERE passed_to IS NOT NULL
ON CONFLICT DO NOTHING

-- name: count_inputs
-- A run whose count is not just that of its own input has had them added by an earlier try.
UPDATE run_terminal_leases SET (input_count, input_size) = (
  SELECT COALESCE(run_terminal_leases.input_count, 0) + COALESCE(sum(earlier.input_count), 0),
    COALESCE(run_terminal_leases.input_size, 0) + COALESCE(sum(earlier.input_size), 0)
  FROM run_terminal_passes AS pass
  JOIN run_terminal_leases AS earlier ON earlier.run_id = pass.run_id
  WHERE pass.passed_to = run_terminal_leases.run_id
)
WHERE COALESCE(input_count, 0) = (SELECT count(*) FROM run_terminal_inputs WHERE run_id = run_terminal_leases.run_id)
AND run_id = ANY (ARRAY(
  SELECT run.run_id FROM json_to_recordset(:starts) AS given (run_id TEXT, token BIGINT)
  JOIN run_terminal_passes AS pass ON pass.passed_to = given.run_id
  JOIN run_terminal_runs AS run ON run.run_id = given.run_id
  WHERE run.start_token = given.token
))

-- name: passed_inputs
-- For each of the chosen runs, the inputs of the runs that it superseded and of theirs in turn, oldest
-- first. The caller has all the inputs of the run that is `known`, and one null stands for them. The
-- keys are compared because another key may have taken the id of a pruned run.
WITH RECURSIVE line (successor, known, run_key, run_id) AS (
  SELECT run_id, known, run_key, run_id FROM ({successors}) AS successor
  UNION
  SELECT line.successor, line.known, line.run_key, run.run_id FROM line
  JOIN run_terminal_passes AS pass ON pass.passed_to = line.run_id
  JOIN run_terminal_runs AS run ON run.run_id = pass.run_id
  WHERE line.run_id <> line.known AND COALESCE(run.run_key, '') = COALESCE(line.run_key, '')
)
SELECT line.successor, line.run_id, own.input FROM line
JOIN run_terminal_runs AS run ON run.run_id = line.run_id
LEFT JOIN run_terminal_inputs AS own ON own.run_id = line.run_id AND line.run_id <> line.known
WHERE line.run_id <> line.successor AND (line.run_id = line.known OR own.run_id IS NOT NULL)
ORDER BY COALESCE(run.turn, 0), run.started_at, run.run_id

-- fragment: one_run
SELECT run_id, '' AS known, run_key FROM run_terminal_runs WHERE run_id = :run_id

-- fragment: runs_about_to_work
-- What the caller has is not used if some of it may have been erased since.
SELECT run.run_id, COALESCE((
  SELECT '' FROM run_terminal_runs
  WHERE run_key = run.run_key AND erased_at IS NOT NULL AND source = 'superseded' LIMIT 1
), given.known, '') AS known, run.run_key
FROM json_to_recordset(:runs) AS given (run_id TEXT, known TEXT)
JOIN run_terminal_leases AS lease ON lease.run_id = given.run_id
JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE (SELECT 1 FROM run_terminal_passes WHERE passed_to = given.run_id LIMIT 1) = 1
  AND lease.phase IS NULL AND run.kind IS NULL

-- fragment: claimed_runs
SELECT run_id, '' AS known, run_key FROM run_terminal_deliveries AS delivery
WHERE due_at = :now + :claim_ms AND is_sealed = 1 AND aside IS NULL AND claim_token = :token
  AND (SELECT 1 FROM run_terminal_passes WHERE run_id = delivery.run_id) IS NULL

-- fragment: undelivered_runs
SELECT run_id, '' AS known, run_key FROM run_terminal_deliveries AS delivery
WHERE run_id = ANY (:run_ids) AND state IN ('owed', 'parked')
  AND (SELECT 1 FROM run_terminal_passes WHERE run_id = delivery.run_id) IS NULL

-- name: own_input
SELECT input FROM run_terminal_inputs WHERE run_id = :run_id
