-- What a run's page needs beyond its record (OPERATOR-11).

-- name: trail
-- A start writes its own time into the signal that it sends to those it supersedes.
SELECT own.input, {run_before} AS run_before, {run_after} AS run_after,
  CASE WHEN run.source = 'superseded' THEN COALESCE(pass.passed_to, (
    SELECT run_id FROM run_terminal_runs
    WHERE run_key = run.run_key AND COALESCE(turn, started_at) > run.place AND started_at = (
      SELECT min(observed_at) FROM run_terminal_history WHERE run_id = run.run_id AND source = 'superseded'
    )
    ORDER BY turn, run_id LIMIT 1
  ), run.replaced_by) END AS superseded_by
FROM (SELECT *, COALESCE(turn, started_at) AS place FROM run_terminal_runs WHERE run_id = :run_id) AS run
LEFT JOIN run_terminal_inputs AS own ON own.run_id = run.run_id
LEFT JOIN run_terminal_passes AS pass ON pass.run_id = run.run_id

-- name: marks
SELECT * FROM run_terminal_journal WHERE run_id = :run_id AND type <> 'remembered' ORDER BY number

-- The index has a key's runs in order, but for those without a turn, which go by their starts.

-- fragment: run_before
(SELECT run_id FROM (
  SELECT * FROM (
    SELECT run_id, turn AS place FROM run_terminal_runs
    WHERE run_key = run.run_key AND turn <= run.place ORDER BY turn DESC LIMIT 2
  ) AS nearest
  UNION ALL
  SELECT run_id, started_at FROM run_terminal_runs WHERE run_key = run.run_key AND turn IS NULL
) AS other
WHERE (other.place, other.run_id) < (run.place, run.run_id) ORDER BY other.place DESC, other.run_id DESC LIMIT 1)

-- fragment: run_after
(SELECT run_id FROM (
  SELECT * FROM (
    SELECT run_id, turn AS place FROM run_terminal_runs
    WHERE run_key = run.run_key AND turn >= run.place ORDER BY turn LIMIT 2
  ) AS nearest
  UNION ALL
  SELECT run_id, started_at FROM run_terminal_runs WHERE run_key = run.run_key AND turn IS NULL
) AS other
WHERE (other.place, other.run_id) > (run.place, run.run_id) ORDER BY other.place, other.run_id LIMIT 1)
