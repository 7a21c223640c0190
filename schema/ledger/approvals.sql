-- Runs that ask for input. Such a run is open to an answer until another resumes or overtakes it.

-- fragment: resumer
-- The key tells it from the resumer of a pruned run that had the same id.
(SELECT other.run_id FROM run_terminal_runs AS other
  WHERE other.resumes = run.run_id
    AND COALESCE(other.run_key, run.run_key, '') = COALESCE(run.run_key, '') LIMIT 1)

-- fragment: later_run
-- A run of the same key that has started since: a sealed one, or else an open one. Turns order the runs
-- that overlap. Their times do not, since a start reads the clock before it has its lock.
COALESCE(
  (SELECT other.run_id FROM run_terminal_runs AS other
    WHERE other.run_key = run.run_key AND other.sealed_at >= run.started_at
      AND (other.started_at > run.sealed_at OR COALESCE(other.turn > run.turn, other.started_at > run.started_at))
    LIMIT 1),
  (SELECT other.run_id FROM run_terminal_leases AS lease
    JOIN run_terminal_runs AS other ON other.run_id = lease.run_id
    WHERE lease.run_key = run.run_key
      AND (other.started_at > run.sealed_at OR COALESCE(other.turn > run.turn, other.started_at > run.started_at))
    LIMIT 1)
)

-- name: resumers
SELECT resumes, run_id, run_key FROM run_terminal_runs WHERE resumes = ANY (:run_ids)

-- name: lapse_overtaken
-- It follows `keep_endings`.
UPDATE run_terminal_runs SET code = 'input_lapsed' WHERE run_id = ANY (ARRAY(
  SELECT run.run_id FROM json_to_recordset(:endings) AS given (run_id TEXT, token BIGINT)
  JOIN run_terminal_runs AS run ON run.run_id = given.run_id
  WHERE run.sealed_by = run.observed AND run.kind = 'ok' AND run.code = 'input_required'
    AND {resumer} IS NULL AND {later_run} IS NOT NULL AND {is_from_its_owner}
))

-- name: close_requests
-- The listed runs are about to be pruned, and may be all that shows a paused run to be over.
UPDATE run_terminal_runs SET closed_by = (
  SELECT COALESCE({resumer}, {later_run}) FROM run_terminal_runs AS run
  WHERE run.run_id = run_terminal_runs.run_id
)
WHERE run_id = ANY (ARRAY(
  SELECT run.run_id FROM run_terminal_runs AS pruned
  JOIN run_terminal_runs AS run ON run.run_id = pruned.resumes
  WHERE pruned.run_id = ANY (:run_ids) AND run.closed_by IS NULL
  UNION ALL
  SELECT run.run_id FROM (SELECT DISTINCT run_key FROM run_terminal_runs WHERE run_id = ANY (:run_ids)) AS pruned
  JOIN run_terminal_runs AS run ON run.run_key = pruned.run_key AND code = 'input_required' AND closed_by IS NULL
))
