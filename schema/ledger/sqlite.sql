-- What is particular to SQLite. A write holds the whole database, so no statement locks anything.

-- name: begin_write
BEGIN IMMEDIATE

-- name: end_write
COMMIT

-- name: version
PRAGMA data_version

-- name: list_signals
SELECT run_id FROM ({signals})

-- name: merge_signals
INSERT INTO run_terminal_history
SELECT given.run_id, COALESCE(run.observed, 0) + 1, given.kind, given.source,
  CASE WHEN run.erased_at IS NULL OR given.detail IN {our_details} THEN given.detail END, :now
FROM ({signals}) AS given
LEFT JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE :even_if_unreadable = 1 OR {is_readable};
WITH signals AS ({signals})
{merge}

-- fragment: is_not_marked
-- Watchers see every commit, so nobody has to ask for word of a seal.
FALSE

-- name: has_tables
SELECT name FROM sqlite_master WHERE name = 'run_terminal_format'

-- name: create_usage_views
CREATE VIEW run_terminal_usage AS
SELECT run.*,
  CASE WHEN {has_only_a_total} THEN ({total_less_descendants})
    ELSE COALESCE(run.reported_usage, run.usage) END AS own_usage,
  CASE WHEN {may_have_lost_an_owner} THEN {lost_an_owner} ELSE 0 END AS lost_an_owner
FROM run_terminal_runs AS run;
CREATE VIEW run_terminal_totals AS
SELECT run.*, CASE WHEN {needs_adding_up} THEN ({usage_below}) END AS usage_below
FROM run_terminal_usage AS run

-- name: create_triggers
CREATE TRIGGER run_terminal_runs_sealed AFTER UPDATE OF sealed_at ON run_terminal_runs
WHEN old.sealed_at IS NULL AND new.sealed_at IS NOT NULL BEGIN
  DELETE FROM run_terminal_leases WHERE run_id = new.run_id;
  UPDATE run_terminal_deliveries SET is_sealed = 1 WHERE run_id = new.run_id;
END;

-- A foreign key would hold only on the connections that ask for it.
CREATE TRIGGER run_terminal_runs_deleted AFTER DELETE ON run_terminal_runs BEGIN
  DELETE FROM run_terminal_outputs WHERE run_id = old.run_id;
  DELETE FROM run_terminal_tags WHERE run_id = old.run_id;
  DELETE FROM run_terminal_events WHERE run_id = old.run_id;
  DELETE FROM run_terminal_readers WHERE run_id = old.run_id;
  DELETE FROM run_terminal_deliveries WHERE run_id = old.run_id;
  DELETE FROM run_terminal_passes WHERE run_id = old.run_id;
  DELETE FROM run_terminal_inputs WHERE run_id = old.run_id;
  DELETE FROM run_terminal_requests WHERE run_id = old.run_id;
  DELETE FROM run_terminal_progress WHERE run_id = old.run_id;
  DELETE FROM run_terminal_journal WHERE run_id = old.run_id;
END

-- name: before_migration
-- The app's own views and foreign keys must go on naming `run_terminal_runs`, and lose no rows.
PRAGMA foreign_keys = OFF;
PRAGMA legacy_alter_table = ON

-- name: added_columns
-- The app's own, which `reshape_runs` would lose.
SELECT name FROM pragma_table_info('run_terminal_runs') WHERE name NOT IN (
  'run_id', 'run_key', 'kind', 'source', 'detail', 'created_at', 'started_at', 'updated_at', 'sealed_at',
  'lease_ms', 'lease_expires_at', 'observed', 'sealed_by', 'code', 'parent', 'tags', 'turn', 'start_token',
  'is_awaited', 'delivery', 'deliver_at', 'attempts', 'claim_token', 'delivery_error', 'keep_events_ms',
  'event_count', 'output_is_json', 'owner', 'phase', 'usage', 'input', 'requests', 'progress',
  'last_active_at', 'retry_after_ms', 'resumes', 'passed_to'
)

-- name: reshape_runs
-- SQLite cannot drop a column before 3.35.
ALTER TABLE run_terminal_runs RENAME TO run_terminal_old_runs;
{runs_table};
INSERT INTO run_terminal_runs (
  run_id, run_key, parent, resumes, tags, owner, turn, start_token, lease_ms, keep_events_ms,
  kind, source, detail, code, retry_after_ms, usage, event_count,
  created_at, started_at, updated_at, sealed_at, observed, sealed_by
)
SELECT run_id, run_key, parent, resumes, tags, owner, turn, start_token, lease_ms, keep_events_ms,
  kind, source, detail, code, retry_after_ms, usage, event_count,
  created_at, started_at, updated_at, sealed_at, observed, sealed_by
FROM run_terminal_old_runs;
DROP TABLE run_terminal_old_runs
