-- What is particular to SQLite. common.sql explains the notation.

-- name: id_type
TEXT

-- name: table_options
WITHOUT ROWID

-- name: goes_with_its_run
-- Nothing: a foreign key holds only on connections that ask for it, so a trigger does this.

-- name: delete_with_runs
CREATE TRIGGER run_terminal_runs_deleted AFTER DELETE ON run_terminal_runs BEGIN
  DELETE FROM run_terminal_outputs WHERE run_id = old.run_id; DELETE FROM run_terminal_tags
  WHERE run_id = old.run_id; END

-- name: delete_logs_with_runs
CREATE TRIGGER run_terminal_logs_deleted AFTER DELETE ON run_terminal_runs BEGIN
  DELETE FROM run_terminal_events WHERE run_id = old.run_id; DELETE FROM run_terminal_readers
  WHERE run_id = old.run_id; END

-- name: delete_inputs_with_runs
CREATE TRIGGER run_terminal_inputs_deleted AFTER DELETE ON run_terminal_runs BEGIN
  DELETE FROM run_terminal_inputs WHERE run_id = old.run_id; END

-- name: columns_of_format
SELECT name FROM pragma_table_info('run_terminal_format')

-- name: now
:now

-- name: greatest
max

-- name: least
min

-- name: as_json
run.@

-- name: models_of
json_each(run.@, '$.by_model') AS model

-- name: sum_of
-- Unlike `sum`, this cannot overflow.
total(json_extract(tokens, '$.@'))

-- name: joined
group_concat

-- name: in
IN (SELECT value FROM json_each(:@))

-- name: among
IN ({@})

-- name: each
json_each(:@) AS member

-- name: text
json_extract(member.value, '$.@') AS @

-- name: number
{text(@)}

-- name: join_runs
-- This kind of join keeps its order.
CROSS JOIN {runs} AS run ON {@}

-- name: join_events
CROSS JOIN {events} AS stored ON {@}

-- name: listed_runs
-- Quicker than IN, which first builds an index of the list.
json_each(:run_ids) AS given CROSS JOIN {runs} AS run ON run.run_id = given.value

-- name: begin_write
BEGIN IMMEDIATE

-- name: end_write
COMMIT

-- name: signal
INSERT INTO run_terminal_history
SELECT given.run_id, COALESCE(run.observed, 0) + 1, given.kind, given.source,
  {detail_to_keep(given)}, :now
FROM ({@}) AS given LEFT JOIN run_terminal_runs AS run ON {same_id} WHERE {may_be_signalled};
{merge(@)}

-- name: signal_and_list
SELECT run_id FROM ({@});
{signal(@)}

-- name: is_not_marked
FALSE

-- name: version
PRAGMA data_version

-- The rest is nothing here: a write holds the whole database, and watchers see every commit.

-- name: begin_read

-- name: end_read

-- name: begin_scan

-- name: end_scan

-- name: for_update

-- name: unless_locked

-- name: shared_unless_locked

-- name: tell_readers

-- name: lock_tables

-- name: lock_keys

-- name: lock_runs

-- name: mark_awaited
