-- A run's journal, and the history that the journals of a key make up. An entry's type is one of these.
--   options                  the options of a run that was submitted by name
--   deadline                 what was left of its budget, and whether that was held
--   remembered               an item of its work's own
--   tool, untold_tool        a call that has begun; nothing that is remembered tells of an untold one
--   tool_released            the number of such an entry, whose call has paused or did not run after all
--   handed_over, taken_over  its new owner, after a drain or after a lease had run out

-- name: append_journal
INSERT INTO run_terminal_journal
SELECT run.run_id, given.number, given.type, given.events, :now, given.value
FROM json_to_recordset(:entries) AS given (
  run_id TEXT, token BIGINT, number BIGINT, type TEXT, events BIGINT, value TEXT
)
JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.start_token = given.token AND run.sealed_at IS NULL AND run.erased_at IS NULL
ON CONFLICT DO NOTHING

-- name: keep_tallies
-- Every row is there. This is an update from a set, which SQLite lacks before 3.33.
INSERT INTO run_terminal_runs (run_id, tools_begun, unfinished_tools, created_at, updated_at, observed)
SELECT run.run_id, given.tools_begun, given.unfinished_tools, 0, 0, 0
FROM json_to_recordset(:tallies) AS given (
  run_id TEXT, token BIGINT, tools_begun BIGINT, unfinished_tools TEXT
)
JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.start_token = given.token AND run.sealed_at IS NULL
ON CONFLICT (run_id) DO UPDATE SET
  tools_begun      = excluded.tools_begun,
  unfinished_tools = excluded.unfinished_tools

-- name: journals
SELECT * FROM run_terminal_journal WHERE run_id = ANY (:run_ids) ORDER BY run_id, number

-- name: line_of_key
-- The latest first. A run that has no turn is from before there were any, or has been imported.
SELECT run_key, run_id, resumes, closed_by, replaced_by, tools_begun, sealed_at, erased_at FROM run_terminal_runs
WHERE run_key = :key AND started_at IS NOT NULL
ORDER BY COALESCE(turn, started_at) DESC, run_id DESC LIMIT :limit

-- name: turns
SELECT run.*, own.input, :now AS now FROM run_terminal_outcomes AS run
LEFT JOIN run_terminal_inputs AS own ON own.run_id = run.run_id
WHERE run.run_id = ANY (:run_ids)

-- name: logs_of_turns
SELECT log.* FROM run_terminal_runs AS run
JOIN run_terminal_events AS log ON log.run_id = run.run_id
WHERE run.run_id = ANY (:run_ids) AND COALESCE(run.sealed_at + run.keep_events_ms, :now + 1) > :now
  AND (:only_cut_off = 0 OR run.kind IN ('aborted', 'timeout'))
ORDER BY log.run_id, log.last_number

-- name: mark_replaced
UPDATE run_terminal_runs SET replaced_by = :run_id WHERE replaced_by IS NULL AND run_id = ANY (ARRAY(
  SELECT run.run_id FROM run_terminal_runs AS own
  JOIN run_terminal_runs AS target ON target.run_id = :replaces
  JOIN run_terminal_runs AS run ON run.run_key = own.run_key
  WHERE own.run_id = :run_id AND own.start_token = :token
    AND COALESCE(run.turn, run.started_at) BETWEEN COALESCE(target.turn, target.started_at) AND own.turn - 1
))

-- listed signal: supersede_replaced
SELECT run.run_id, 'aborted' AS kind, 'superseded' AS source, CAST(NULL AS TEXT) AS detail,
  0 AS seals, 0 AS is_known
FROM run_terminal_leases AS lease
JOIN run_terminal_runs AS run ON run.run_id = lease.run_id
WHERE lease.run_key = :key AND run.replaced_by = :run_id AND COALESCE(run.source, '') <> 'superseded'
