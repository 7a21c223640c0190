-- What is particular to SQLite. common.sql explains the format.

-- name: id_type
TEXT

-- name: table_options
WITHOUT ROWID

-- name: now
:now

-- name: is_listed
run_id IN (SELECT value FROM json_each(:run_ids))

-- name: for_update
-- Nothing: a transaction holds the whole database.

-- name: lock_key
-- Nothing, for the same reason.

-- name: has_tables
SELECT 1 FROM sqlite_master WHERE name = 'run_terminal_format'

-- name: record
-- The two statements do not read each other's table, so a batch may run each over all its rows.
{merge};
INSERT INTO run_terminal_history VALUES (
  :run_id, (SELECT COALESCE(max(entry), 0) + 1 FROM run_terminal_history WHERE run_id = :run_id),
  :kind, :source, :detail, :now
)

-- name: observe
{record};
{get}
