-- Runs that ask for input, and the runs that resume them. common.sql explains the notation.
--
-- sent: resumers lapse_overtaken wait_for_resumers close_requests

-- name: resumer
-- The key tells it from the resumer of a pruned run that had the same id.
(SELECT other.run_id FROM run_terminal_runs AS other
  WHERE other.resumes = run.run_id
    AND COALESCE(other.run_key, run.run_key, '') = COALESCE(run.run_key, '') LIMIT 1)

-- name: started_since
-- Turns order the runs that overlap. Their times do not: a start reads the clock before it has its lock.
(SELECT other.run_id FROM run_terminal_runs AS other
  WHERE other.run_key = run.run_key AND {@} AND (other.started_at > run.sealed_at OR COALESCE(
    other.turn > run.turn, (other.started_at, {place(other)}) > (run.started_at, {place(run)})
  )) LIMIT 1)

-- name: other_is_open
other.sealed_at IS NULL

-- name: other_is_recent
other.sealed_at >= run.started_at

-- name: closer
-- A run because of which this one can no longer be resumed. The open runs come last, since the search
-- for them may walk past all the key's owed deliveries.
COALESCE(run.closed_by, {resumer}, {started_since(other_is_recent)}, {started_since(other_is_open)})

-- name: asks
-- The index of paused runs has these words. With `code` alone, a planner may take the index of codes.
COALESCE(run.code, '') = 'input_required'

-- name: is_paused
{asks} AND run.kind = 'ok'

-- name: is_resumable
-- The paused run's row is locked, so two starts cannot both find that nothing has resumed it.
(SELECT 1 FROM run_terminal_runs AS run
  WHERE run.run_id = given.resumes AND {same_key} AND {is_paused} AND run.erased_at IS NULL
    AND {closer} IS NULL)

-- name: resumers
SELECT resumes, run_id, run_key FROM run_terminal_runs WHERE resumes {in(run_ids)}

-- name: has_lapsed
{is_paused} AND {resumer} IS NULL AND {closer} IS NOT NULL

-- name: lapsed_at_the_seal
SELECT run_id FROM run_terminal_runs AS run WHERE {just_sealed} AND {has_lapsed}

-- name: lapse_overtaken
UPDATE run_terminal_runs SET code = 'input_lapsed', requests = NULL
WHERE run_id {among(lapsed_at_the_seal)}

-- name: behind_a_resumer
SELECT run.run_id FROM {started_by(starts)} AND (
  SELECT 1 FROM run_terminal_runs AS other
  WHERE other.run_key = run.run_key AND other.turn < run.turn
    AND other.resumes IS NOT NULL AND other.sealed_at IS NULL LIMIT 1
) = 1

-- name: wait_for_resumers
{behind_a_resumer};
UPDATE run_terminal_runs SET phase = 'queued' WHERE run_id {among(behind_a_resumer)}

-- name: is_paused_in_key
run.run_key = given.run_key AND {asks} AND run.closed_by IS NULL

-- name: paused_before_listed
SELECT resumes FROM run_terminal_runs WHERE {is_listed} UNION ALL
SELECT run.run_id FROM (SELECT DISTINCT run_key FROM run_terminal_runs WHERE {is_listed}) AS given
{join_runs(is_paused_in_key)}

-- name: close_requests
-- The listed runs are about to be pruned, and may be all that shows a paused run to be over.
UPDATE run_terminal_runs SET closed_by = (
  SELECT {closer} FROM run_terminal_runs AS run WHERE run.run_id = run_terminal_runs.run_id
)
WHERE run_id {among(paused_before_listed)} AND code || '' = 'input_required'
