-- The inputs that superseded runs have passed on. common.sql explains the notation.
-- A run only points to its heir, so a burst of starts writes each input once.
--
-- sent: passed_to(listed) passed_to(about_to_work) passed_to(claimed_heirs) own_input

-- name: is_passed_on
run.passed_to = given.run_id

-- name: passed_to
-- For each selected run, the inputs of those that it superseded and of theirs in turn, oldest first.
WITH RECURSIVE line (heir, run_id) AS (
  SELECT given.run_id, run.run_id FROM ({@}) AS given {join_runs(is_passed_on)}
  UNION
  SELECT given.heir, run.run_id FROM line AS given {join_runs(is_passed_on)}
)
SELECT given.heir, run.input FROM line AS given {join_runs(same_id)}
WHERE run.input IS NOT NULL ORDER BY {place(run)}, run.started_at, run.run_id || ''

-- name: listed
SELECT run.run_id FROM {listed_runs}

-- name: has_been_passed_some
SELECT DISTINCT passed_to AS run_id FROM run_terminal_runs WHERE passed_to {in(run_ids)}

-- name: about_to_work
SELECT run.run_id FROM ({has_been_passed_some}) AS given {join_runs(same_id)}
WHERE run.kind IS NULL AND run.phase IS NULL

-- name: claimed_heirs
SELECT run_id FROM run_terminal_runs WHERE {is_claimed} AND passed_to IS NULL

-- name: own_input
SELECT input FROM {runs} AS run WHERE run_id = :run_id AND input IS NOT NULL
