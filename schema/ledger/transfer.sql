-- Whole runs: history, export and import.

-- name: whole_runs
-- A run and its history come in one statement, and so from one snapshot. Its large values come later.
SELECT run.*, pass.passed_to, history.kind AS entry_kind, history.source AS entry_source,
  history.detail AS entry_detail, history.observed_at,
  COALESCE(
    (SELECT 1 FROM run_terminal_inputs WHERE run_id = run.run_id),
    (SELECT 1 FROM run_terminal_outputs WHERE run_id = run.run_id),
    (SELECT 1 FROM run_terminal_requests WHERE run_id = run.run_id),
    (SELECT 1 FROM run_terminal_progress WHERE run_id = run.run_id)
  ) AS has_values,
  (SELECT 1 FROM run_terminal_journal WHERE run_id = run.run_id LIMIT 1) AS has_a_journal,
  (SELECT 1 FROM run_terminal_runs WHERE parent = run.run_id LIMIT 1) AS has_children
FROM ({which}) AS chosen
JOIN run_terminal_records AS run ON run.run_id = chosen.run_id
LEFT JOIN run_terminal_passes AS pass ON pass.run_id = run.run_id
LEFT JOIN run_terminal_history AS history ON history.run_id = run.run_id
ORDER BY run.run_id, history.entry

-- fragment: listed_ids
SELECT run_id FROM run_terminal_runs WHERE run_id = ANY (:run_ids)

-- fragment: page_of_ids
SELECT run_id FROM run_terminal_runs WHERE run_id > :after ORDER BY run_id LIMIT 500

-- name: large_values
SELECT run.run_id, own.input, kept.output, kept.is_cut, kept.is_json, asked.requests, saved.progress
FROM run_terminal_runs AS run
LEFT JOIN run_terminal_inputs AS own ON own.run_id = run.run_id
LEFT JOIN run_terminal_outputs AS kept ON kept.run_id = run.run_id
LEFT JOIN run_terminal_requests AS asked ON asked.run_id = run.run_id
LEFT JOIN run_terminal_progress AS saved ON saved.run_id = run.run_id
WHERE run.run_id = ANY (:run_ids)

-- name: whole_log
SELECT last_number, events FROM run_terminal_events WHERE run_id = :run_id ORDER BY last_number

-- name: insert_whole
INSERT INTO run_terminal_runs (
  run_id, run_key, parent, resumes, tags, owner, turn, lease_ms, keep_events_ms, kind, source, detail,
  code, retry_after_ms, usage, reported_usage, event_count, is_abandoned, output_is_missing, closed_by,
  created_at, started_at, updated_at, sealed_at, erased_at, observed, sealed_by,
  replaced_by, work, attempt, tools_begun, unfinished_tools
)
SELECT * FROM json_to_recordset(:runs) AS given (
  run_id TEXT, run_key TEXT, parent TEXT, resumes TEXT, tags TEXT, owner TEXT, turn BIGINT,
  lease_ms BIGINT, keep_events_ms BIGINT, kind TEXT, source TEXT, detail TEXT,
  code TEXT, retry_after_ms BIGINT, usage TEXT, own_usage TEXT, event_count BIGINT, is_abandoned BIGINT,
  output_is_missing BIGINT, closed_by TEXT, created_at BIGINT, started_at BIGINT, updated_at BIGINT,
  sealed_at BIGINT, erased_at BIGINT, observed BIGINT, sealed_by BIGINT,
  replaced_by TEXT, work TEXT, attempt BIGINT, tools_begun BIGINT, unfinished_tools TEXT
);

INSERT INTO run_terminal_leases (run_id, run_key, turn, resumes, lease_ms, expires_at, phase, last_active_at)
SELECT run_id, run_key, COALESCE(turn, 0), resumes, lease_ms, lease_expires_at,
  CASE WHEN phase IN ('queued', 'paused') THEN phase END, last_active_at
FROM json_to_recordset(:runs) AS given (
  run_id TEXT, run_key TEXT, turn BIGINT, resumes TEXT, lease_ms BIGINT, lease_expires_at BIGINT,
  phase TEXT, last_active_at BIGINT
) WHERE lease_expires_at IS NOT NULL;

INSERT INTO run_terminal_deliveries (run_id, run_key, turn, state, is_sealed, due_at, attempts, error)
SELECT run_id, run_key, COALESCE(turn, 0), delivery, CASE WHEN sealed_at IS NULL THEN 0 ELSE 1 END,
  CASE WHEN delivery = 'owed' THEN started_at END, COALESCE(attempts, 0), delivery_error
FROM json_to_recordset(:runs) AS given (
  run_id TEXT, run_key TEXT, turn BIGINT, delivery TEXT, sealed_at BIGINT, started_at BIGINT,
  attempts BIGINT, delivery_error TEXT
) WHERE delivery IS NOT NULL;

INSERT INTO run_terminal_history SELECT * FROM json_to_recordset(:entries) AS given (
  run_id TEXT, entry BIGINT, kind TEXT, source TEXT, detail TEXT, observed_at BIGINT
);
INSERT INTO run_terminal_journal SELECT * FROM json_to_recordset(:journal) AS given (
  run_id TEXT, number BIGINT, type TEXT, events BIGINT, written_at BIGINT, value TEXT
);
INSERT INTO run_terminal_events
SELECT * FROM json_to_recordset(:events) AS given (run_id TEXT, last_number BIGINT, events TEXT);
INSERT INTO run_terminal_outputs
SELECT * FROM json_to_recordset(:values) AS given (run_id TEXT, output TEXT, is_cut BIGINT, is_json BIGINT)
WHERE output IS NOT NULL;
INSERT INTO run_terminal_passes
SELECT * FROM json_to_recordset(:values) AS given (run_id TEXT, passed_to TEXT) WHERE passed_to IS NOT NULL;
INSERT INTO run_terminal_inputs
SELECT * FROM json_to_recordset(:values) AS given (run_id TEXT, input TEXT) WHERE input IS NOT NULL;
INSERT INTO run_terminal_requests
SELECT * FROM json_to_recordset(:values) AS given (run_id TEXT, requests TEXT) WHERE requests IS NOT NULL;
INSERT INTO run_terminal_progress
SELECT * FROM json_to_recordset(:values) AS given (run_id TEXT, progress TEXT) WHERE progress IS NOT NULL
