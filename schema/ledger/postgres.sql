-- What is particular to PostgreSQL. Settings last for one transaction, so a pooler's other clients
-- never meet them.

-- fragment: settings
-- A plan may have been made while the tables were nearly empty, when reading them whole was best.
-- A step that is turned off but unavoidable gets a huge cost, which would set the compiler going.
SELECT set_config('lock_timeout', :lock_timeout, true), set_config('jit', 'off', true),
  set_config('enable_seqscan', 'off', true)

-- fragment: by_index
-- Planning a statement takes longer than running it. A bitmap scan never marks the entries of ended
-- leases as dead, so it would read them all again until the next vacuum.
set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_bitmapscan', 'off', true)

-- name: begin_scan
-- For lists, whose best plan depends on their filters' values.
BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY;
{settings}, set_config('plan_cache_mode', 'force_custom_plan', true)

-- name: begin_read
BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY;
{settings}, {by_index}

-- name: begin_write
-- The statements rely on READ COMMITTED, whatever the database's default. The idle limit frees the
-- locks of a client that was cut off in mid-transaction. A nested loop would join a set of runs to
-- itself in quadratic time.
BEGIN ISOLATION LEVEL READ COMMITTED;
{settings}, {by_index}, set_config('enable_nestloop', 'off', true),
  set_config('idle_in_transaction_session_timeout', '30s', true),
  CASE WHEN :read_only = 1 THEN set_config('transaction_read_only', 'on', true) END,
  CASE WHEN :durable = 0 THEN set_config('synchronous_commit', 'off', true)
    WHEN current_setting('synchronous_commit') = 'off' THEN set_config('synchronous_commit', 'on', true) END

-- name: end_scan
COMMIT

-- name: end_read
COMMIT

-- name: end_write
COMMIT

-- name: lock_keys
-- Row locks cannot order two starts whose rows do not exist yet.
SELECT count(pg_advisory_xact_lock(lock)) FROM (
  SELECT hashtextextended('run_terminal ' || name, 0) AS lock
  FROM json_array_elements_text(:keys) AS name ORDER BY 1
) AS locks

-- name: lock_runs
-- Writers lock keys and then runs, each in order, so that no two of them wait for each other.
SELECT count(*) FROM (
  SELECT 1 FROM run_terminal_runs WHERE run_id = ANY (ARRAY(
    SELECT json_array_elements_text(:run_ids)
    UNION ALL
    SELECT run_id FROM run_terminal_leases WHERE run_key = ANY (:keys)
    UNION ALL
    SELECT lease.run_id FROM run_terminal_leases AS lease
    JOIN run_terminal_runs AS run ON run.run_id = lease.run_id
    WHERE lease.run_key = ANY (:keys_of_rivals) AND run.source IS DISTINCT FROM 'superseded'
  )) ORDER BY run_id FOR UPDATE
) AS locked

-- name: lock_listed
-- A claim locks only a run's delivery, and a waiter only its lease.
SELECT 1 FROM run_terminal_runs WHERE run_id = ANY (:run_ids) ORDER BY run_id FOR UPDATE;
SELECT 1 FROM run_terminal_leases WHERE run_id = ANY (:run_ids) FOR UPDATE;
SELECT 1 FROM run_terminal_deliveries WHERE run_id = ANY (:run_ids) FOR UPDATE

-- name: merge_signals
-- A notification takes a lock of the whole server at commit, so it is sent only where someone may
-- be waiting for it. Here that is the owner of a run that stays open.
WITH signals AS ({signals}),
merged AS (
  {merge}
  RETURNING run_id, observed, started_at, sealed_at, erased_at
),
signalled AS (SELECT * FROM merged JOIN signals USING (run_id)),
appended AS (
  INSERT INTO run_terminal_history
  SELECT run_id, observed, kind, source,
    CASE WHEN erased_at IS NULL OR detail IN {our_details} THEN detail END, :now
  FROM signalled
)
SELECT run_id, CASE WHEN started_at IS NOT NULL AND sealed_at IS NULL AND is_known IS DISTINCT FROM 1
  THEN pg_notify('run_terminal', run_id) END
FROM signalled WHERE is_known IS DISTINCT FROM 1

-- fragment: is_not_marked
lease.run_id IS NOT NULL AND lease.is_awaited IS NULL

-- name: mark_awaited
UPDATE run_terminal_leases SET is_awaited = 1 WHERE run_id = ANY (ARRAY(
  SELECT run_id FROM run_terminal_leases WHERE run_id = ANY (:run_ids) AND is_awaited IS NULL
  FOR UPDATE SKIP LOCKED
))

-- name: tell_readers
SELECT pg_notify('run_terminal', 'run_terminal events') FROM run_terminal_readers
WHERE run_id = ANY (:run_ids) AND read_until > :now LIMIT 1

-- name: has_tables
SELECT relname FROM pg_catalog.pg_class AS class, pg_catalog.pg_namespace AS space
WHERE relname = 'run_terminal_format' AND space.oid = class.relnamespace
  AND nspname = ANY (current_schemas(false))

-- fragment: in_the_tables_schema
-- Whoever reads a view may have any search path, and the schema may be renamed. The clause `SET`
-- restores the caller's path at the function's end.
STABLE LANGUAGE plpgsql SET search_path = pg_catalog AS $$ BEGIN
  PERFORM set_config('search_path', (pg_identify_object(CAST('pg_class' AS REGCLASS), $2, 0)).schema, true);

-- name: create_usage_views
-- A function is planned only when a run needs it. As subqueries, these would slow down every read.
CREATE FUNCTION run_terminal_total_less_descendants(TEXT, REGCLASS) RETURNS TEXT {in_the_tables_schema}
  RETURN (SELECT ({total_less_descendants}) FROM run_terminal_runs AS run WHERE run.run_id = $1);
END $$;
CREATE FUNCTION run_terminal_lost_an_owner(TEXT, REGCLASS) RETURNS INTEGER {in_the_tables_schema}
  RETURN (SELECT ({lost_an_owner}) FROM run_terminal_runs AS run WHERE run.run_id = $1);
END $$;
CREATE FUNCTION run_terminal_usage_below(TEXT, REGCLASS) RETURNS TEXT {in_the_tables_schema}
  RETURN (SELECT ({usage_below}) FROM run_terminal_runs AS run WHERE run.run_id = $1);
END $$;
CREATE VIEW run_terminal_usage AS
SELECT run.*,
  CASE WHEN {has_only_a_total} THEN run_terminal_total_less_descendants(run.run_id, 'run_terminal_runs')
    ELSE COALESCE(run.reported_usage, run.usage) END AS own_usage,
  CASE WHEN {may_have_lost_an_owner} THEN run_terminal_lost_an_owner(run.run_id, 'run_terminal_runs')
    ELSE 0 END AS lost_an_owner
FROM run_terminal_runs AS run;
CREATE VIEW run_terminal_totals AS
SELECT run.*, CASE WHEN {needs_adding_up} THEN run_terminal_usage_below(run.run_id, 'run_terminal_runs') END AS usage_below
FROM run_terminal_usage AS run

-- name: create_triggers
-- Unlike the statement that fires it, this sees the lease of a start that the seal has waited for.
-- A notification's text is the run's id, or empty for a delivery.
CREATE FUNCTION run_terminal_runs_sealed() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  sealed TEXT[] := ARRAY(SELECT run_id FROM changed WHERE sealed_at IS NOT NULL);
  awaited TEXT[];
BEGIN
  IF cardinality(sealed) > 0 THEN
    WITH ended AS (DELETE FROM run_terminal_leases WHERE run_id = ANY (sealed) RETURNING *)
    SELECT array_agg(run_id) INTO awaited FROM ended WHERE is_awaited = 1;
    PERFORM pg_notify('run_terminal', run_id) FROM unnest(awaited) AS run_id;
    UPDATE run_terminal_deliveries SET is_sealed = 1 WHERE run_id = ANY (sealed) AND is_sealed = 0;
    IF FOUND THEN
      PERFORM pg_notify('run_terminal', '');
    END IF;
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER run_terminal_runs_sealed AFTER UPDATE ON run_terminal_runs
REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION run_terminal_runs_sealed()

-- name: lock_tables
LOCK TABLE run_terminal_runs, run_terminal_format

-- name: reshape_runs
ALTER TABLE run_terminal_runs
  DROP lease_expires_at, DROP phase, DROP last_active_at, DROP is_awaited,
  DROP delivery, DROP deliver_at, DROP attempts, DROP claim_token, DROP delivery_error,
  DROP input, DROP passed_to, DROP requests, DROP progress, DROP output_is_json,
  ADD is_abandoned INTEGER, ADD output_is_missing INTEGER, ADD closed_by TEXT, ADD erased_at BIGINT,
  ADD replaced_by TEXT, ADD work TEXT, ADD attempt INTEGER, ADD tools_begun INTEGER, ADD unfinished_tools TEXT,
  ADD reported_usage TEXT
