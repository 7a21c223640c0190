-- What is particular to PostgreSQL. common.sql explains the notation.

-- name: id_type
TEXT COLLATE "C"

-- name: table_options

-- name: goes_with_its_run
REFERENCES run_terminal_runs ON DELETE CASCADE

-- name: delete_with_runs

-- name: delete_logs_with_runs

-- name: delete_inputs_with_runs

-- name: columns_of_format
SELECT attname AS name FROM pg_catalog.pg_attribute WHERE attrelid = (
  SELECT class.oid FROM pg_catalog.pg_class AS class
  JOIN pg_catalog.pg_namespace AS space ON space.oid = class.relnamespace
  WHERE relname = 'run_terminal_format' AND nspname = ANY (current_schemas(false))
  ORDER BY array_position(current_schemas(false), nspname) LIMIT 1
)

-- name: now
-- The server's clock, so that hosts need not agree on the time.
COALESCE(CAST(:now AS BIGINT), CAST(floor(date_part('epoch', now()) * 1000) AS BIGINT))

-- name: greatest
GREATEST

-- name: least
LEAST

-- name: as_json
CAST(run.@ AS JSONB)

-- name: models_of
jsonb_each({as_json(@)} -> 'by_model') AS model

-- name: sum_of
sum(CAST(tokens ->> '@' AS BIGINT))

-- name: joined
string_agg

-- name: in
= ANY (ARRAY(SELECT json_array_elements_text(CAST(:@ AS JSON))))

-- name: among
= ANY (ARRAY({@}))

-- name: each
jsonb_array_elements(CAST(:@ AS JSONB)) AS member

-- name: text
member.value ->> '@' AS @

-- name: number
CAST(member.value ->> '@' AS BIGINT) AS @

-- name: join_runs
-- The offset makes it one look into an index for each given row, whatever the statistics say.
CROSS JOIN LATERAL (SELECT * FROM {runs} AS run WHERE {@} OFFSET 0) AS run

-- name: join_events
CROSS JOIN LATERAL (SELECT * FROM {events} AS stored WHERE {@} OFFSET 0) AS stored

-- name: listed_runs
{runs} AS run WHERE {is_listed}

-- name: settings
-- Each lasts for one transaction, so a pooler's other clients never meet it.
SELECT set_config('lock_timeout', :lock_timeout, true), set_config('jit', 'off', true)

-- name: by_index
-- A plan is kept for long, and may have been made while the tables were nearly empty. A sort would
-- read every row that matches, where an index gives the first few and stops.
set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_sort', 'off', true),
set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true)

-- name: begin_scan
BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY;
{settings}

-- name: begin_read
{begin_scan}, {by_index}

-- name: begin_write
-- The statements rely on READ COMMITTED, whatever the database's default. The idle limit frees the
-- locks of a client that was cut off in mid-transaction.
BEGIN ISOLATION LEVEL READ COMMITTED;
{settings}, {by_index}, set_config('enable_nestloop', 'off', true),
  set_config('idle_in_transaction_session_timeout', '30s', true),
  CASE WHEN CAST(:read_only AS INTEGER) = 1 THEN set_config('transaction_read_only', 'on', true) END,
  CASE WHEN CAST(:durable AS INTEGER) = 0 THEN set_config('synchronous_commit', 'off', true)
    WHEN current_setting('synchronous_commit') = 'off'
    THEN set_config('synchronous_commit', 'on', true) END

-- name: end_scan
COMMIT

-- name: end_read
COMMIT

-- name: end_write
COMMIT

-- name: for_update
FOR UPDATE

-- name: unless_locked
FOR UPDATE SKIP LOCKED

-- name: shared_unless_locked
FOR SHARE SKIP LOCKED

-- name: lock_tables
LOCK TABLE run_terminal_runs, run_terminal_format

-- name: lock_keys
-- Row locks cannot order two starts whose rows do not exist yet.
SELECT count(pg_advisory_xact_lock(lock)) FROM (
  SELECT hashtextextended('run_terminal ' || name, 0) AS lock
  FROM json_array_elements_text(CAST(:keys AS JSON)) AS name ORDER BY 1
) AS locks

-- name: runs_to_lock
SELECT json_array_elements_text(CAST(:run_ids AS JSON)) UNION ALL
SELECT run_id FROM run_terminal_runs WHERE run_key {in(keys)} AND sealed_at IS NULL UNION ALL
SELECT run_id FROM run_terminal_runs AS run
WHERE run_key {in(keys_of_rivals)} AND sealed_at IS NULL AND {is_not_superseded}

-- name: lock_runs
-- Writers lock keys and then runs, each in order, so that no two of them wait for each other.
SELECT count(*) FROM (
  SELECT 1 FROM run_terminal_runs AS run WHERE run_id {among(runs_to_lock)} {by_id} FOR UPDATE
) AS locked

-- name: selected
SELECT * FROM selected

-- name: signal_and_list
-- A notification takes a lock of the whole server at commit, so it is sent only where someone may
-- be waiting for it. Its text is the run's id, or empty for a delivery.
WITH selected AS ({@}),
merged AS (
  {merge(selected)}
  RETURNING run_id, observed, sealed_by, lease_expires_at, is_awaited, deliver_at, erased_at
),
signalled AS (SELECT * FROM merged JOIN selected USING (run_id)),
appended AS (
  INSERT INTO run_terminal_history
  SELECT run_id, observed, kind, source, {detail_to_keep(run)}, {now} FROM signalled AS run
)
SELECT run_id,
  CASE WHEN lease_expires_at IS NOT NULL AND is_known IS DISTINCT FROM 1
    OR sealed_by = observed AND is_awaited = 1
    THEN pg_notify('run_terminal', run_id) END,
  CASE WHEN sealed_by = observed AND deliver_at IS NOT NULL THEN pg_notify('run_terminal', '') END
FROM signalled

-- name: signal
{signal_and_list(@)}

-- name: is_not_marked
run.is_awaited IS NULL

-- name: unmarked
SELECT run_id FROM run_terminal_runs AS run
WHERE {is_listed} AND sealed_at IS NULL AND {is_not_marked} {unless_locked}

-- name: mark_awaited
UPDATE run_terminal_runs SET is_awaited = 1 WHERE run_id {among(unmarked)}

-- name: tell_readers
SELECT pg_notify('run_terminal', 'run_terminal events') FROM run_terminal_readers
WHERE {is_listed} AND read_until > {now} LIMIT 1

-- name: version
-- Nothing: the server has no cheap sign that nothing has changed.
