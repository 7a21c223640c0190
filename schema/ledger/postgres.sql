-- What is particular to PostgreSQL. common.sql explains the format.

-- name: id_type
TEXT COLLATE "C"

-- name: table_options

-- name: now
-- The server's clock, so that hosts need not agree on the time.
COALESCE(CAST(:now AS BIGINT), CAST(floor(date_part('epoch', now()) * 1000) AS BIGINT))

-- name: is_listed
run_id = ANY (ARRAY(SELECT json_array_elements_text(CAST(:run_ids AS JSON))))

-- name: for_update
FOR UPDATE

-- name: lock_key
-- Row locks cannot order two starts whose rows do not exist yet.
SELECT pg_advisory_xact_lock(hashtextextended('run_terminal ' || :key, 0))

-- name: configure
-- The statements rely on READ COMMITTED, whatever the database's default. The idle limit frees the
-- locks of a client that was cut off in mid-transaction.
SELECT set_config('default_transaction_isolation', 'read committed', false),
       set_config('idle_in_transaction_session_timeout', '30s', false),
       set_config('lock_timeout', :lock_timeout, false),
       CASE WHEN :read_only THEN set_config('default_transaction_read_only', 'on', false) END,
       CASE WHEN NOT :durable THEN set_config('synchronous_commit', 'off', false) END

-- name: has_tables
SELECT 1 FROM pg_catalog.pg_tables
WHERE tablename = 'run_terminal_format' AND schemaname = ANY (current_schemas(false))

-- name: record
{observe}

-- name: observe
-- One statement, and so one round trip and no explicit transaction.
WITH merged AS ({merge} RETURNING {run_columns}),
appended AS (
  INSERT INTO run_terminal_history
  SELECT run_id, observed, :kind, :source, :detail, {now} FROM merged
)
SELECT * FROM merged
