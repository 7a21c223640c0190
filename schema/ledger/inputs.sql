-- Inputs, and how superseded runs pass them on. common.sql explains the notation.
-- A run only points to its heir, so a burst of starts writes each input once.
--
-- sent: keep_inputs passed_to(listed) passed_to(about_to_work) passed_to(claimed_heirs) own_input
-- sent: pass_deliveries

-- name: keep_inputs
INSERT INTO run_terminal_inputs
SELECT given.run_id, given.input
FROM (SELECT {text(run_id)}, {number(token)}, {text(input)} FROM {each(inputs)}) AS given
{join_runs(same_id)}
WHERE run.start_token = given.token AND run.erased_at IS NULL
ON CONFLICT DO NOTHING

-- name: input
(SELECT input FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id)

-- name: is_passed_on
-- The key matters once a heir has been pruned, and another key has taken its id.
run.passed_to = given.run_id AND {same_key}

-- name: passed_to
-- For each selected run, the inputs of those that it superseded and of theirs in turn, oldest first.
-- The caller has all the inputs of the run that is `known`, and one null stands for them.
WITH RECURSIVE line (heir, known, run_key, run_id) AS (
  SELECT given.run_id, given.known, run.run_key, run.run_id FROM ({@}) AS given {join_runs(is_passed_on)}
  UNION
  SELECT given.heir, given.known, run.run_key, run.run_id FROM line AS given {join_runs(is_passed_on)}
  WHERE given.run_id <> given.known
)
SELECT given.heir, run.run_id, CASE WHEN run.run_id <> given.known THEN {input} END AS input
FROM line AS given {join_runs(same_id)}
WHERE run.run_id = given.known OR {has_an_input}
ORDER BY {place(run)}, run.started_at, run.run_id || ''

-- name: has_an_input
(SELECT 1 FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id) = 1

-- name: listed
SELECT run.run_id, run.run_key, '' AS known FROM {listed_runs}

-- name: about_to_work
-- What the caller has is not used if some of it may have been erased since.
SELECT run.run_id, run.run_key, COALESCE((
  SELECT '' FROM run_terminal_runs AS other
  WHERE other.run_key = run.run_key AND other.erased_at IS NOT NULL AND other.passed_to IS NOT NULL LIMIT 1
), given.known) AS known
FROM (SELECT {text(run_id)}, {text(known)} FROM {each(heirs)}) AS given {join_runs(same_id)}
WHERE run.kind IS NULL AND run.phase IS NULL

-- name: claimed_heirs
SELECT run_id, run_key, '' AS known FROM run_terminal_runs WHERE {is_claimed} AND passed_to IS NULL

-- name: own_input
SELECT input FROM run_terminal_inputs WHERE run_id = :run_id

-- name: is_the_heir
run.run_id = given.passed_to

-- name: answered_by_their_heirs
SELECT given.run_id FROM (
  SELECT run_id, passed_to FROM run_terminal_runs
  WHERE {is_listed} AND sealed_at IS NULL AND delivery || '' = 'owed'
) AS given {join_runs(is_the_heir)}
WHERE run.delivery IS NOT NULL

-- name: pass_deliveries
-- It comes just before the seal of runs whose work never began, so that they have nothing to say.
UPDATE run_terminal_runs SET delivery = 'passed', deliver_at = NULL
WHERE run_id {among(answered_by_their_heirs)}
