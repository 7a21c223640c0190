-- The ledger's tables and statements, for both SDKs and both stores.
--
-- "-- name:" opens a block. A block's name in braces includes that block, from this file or from
-- the store's own. A word after a colon is a parameter. Times are milliseconds since 1970, in UTC.
--
-- Writers lock runs in the order of their ids, so that no two of them wait for each other.

-- name: create_tables
CREATE TABLE run_terminal_format (format INTEGER NOT NULL);

CREATE TABLE run_terminal_runs (
  run_id           {id_type} PRIMARY KEY,
  run_key          {id_type},
  kind             TEXT,
  source           TEXT,
  detail           TEXT,
  created_at       BIGINT NOT NULL,
  started_at       BIGINT,
  updated_at       BIGINT NOT NULL,
  sealed_at        BIGINT,
  lease_ms         BIGINT,
  lease_expires_at BIGINT,
  observed         INTEGER NOT NULL, -- how many entries the history has
  sealed_by        INTEGER           -- the entry that sealed the run: those after it are late
) {table_options};

CREATE TABLE run_terminal_history (
  run_id      {id_type} NOT NULL,
  entry       INTEGER NOT NULL,      -- counts from 1 within a run
  kind        TEXT NOT NULL,
  source      TEXT NOT NULL,
  detail      TEXT,
  observed_at BIGINT NOT NULL,
  PRIMARY KEY (run_id, entry)
) {table_options};

CREATE INDEX run_terminal_runs_by_key ON run_terminal_runs (run_key, sealed_at)
WHERE run_key IS NOT NULL;

CREATE INDEX run_terminal_runs_by_lease ON run_terminal_runs (lease_expires_at)
WHERE lease_expires_at IS NOT NULL;

INSERT INTO run_terminal_format VALUES (1)

-- name: format
SELECT format FROM run_terminal_format

-- name: record_columns
run_id, run_key, kind, source, detail, created_at, started_at, updated_at, sealed_at,
lease_ms, lease_expires_at

-- name: run_columns
{record_columns}, observed, sealed_by

-- name: select_runs
SELECT {record_columns} FROM run_terminal_runs

-- name: select_whole
SELECT {run_columns} FROM run_terminal_runs

-- name: by_id
-- The concatenation keeps a planner from walking the whole primary key to save itself a sort.
ORDER BY run_id || ''

-- name: observed_wins
-- MERGE-1 to MERGE-4, where `run` is the stored row and `excluded` the observation. A stored word
-- that these lists lack makes the test false, so it is never overwritten.
run.sealed_at IS NULL AND (
  run.kind IS NULL
  OR (run.source = 'completion' OR run.source = 'idle' OR run.source = 'provider')
    AND CASE excluded.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 ELSE 3 END
      + CASE excluded.source WHEN 'run_budget' THEN 1 WHEN 'external' THEN 1 WHEN 'superseded' THEN 1 ELSE 0 END
      > CASE run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3 END
)

-- name: merge
INSERT INTO run_terminal_runs AS run (run_id, kind, source, detail, created_at, updated_at, observed)
VALUES (:run_id, :kind, :source, :detail, {now}, {now}, 1)
ON CONFLICT (run_id) DO UPDATE SET
  kind       = CASE WHEN {observed_wins} THEN excluded.kind ELSE run.kind END,
  source     = CASE WHEN {observed_wins} THEN excluded.source ELSE run.source END,
  detail     = CASE WHEN {observed_wins} THEN excluded.detail ELSE run.detail END,
  updated_at = CASE WHEN run.sealed_at IS NULL THEN excluded.updated_at ELSE run.updated_at END,
  observed   = run.observed + 1

-- name: seal
UPDATE run_terminal_runs SET sealed_at = {now}, sealed_by = observed, lease_expires_at = NULL
WHERE run_id = :run_id AND sealed_at IS NULL

-- name: start
INSERT INTO run_terminal_runs AS run
  (run_id, run_key, created_at, started_at, updated_at, lease_ms, lease_expires_at, observed)
VALUES (:run_id, :key, {now}, {now}, {now}, CAST(:lease_ms AS BIGINT), {now} + :lease_ms, 0)
ON CONFLICT (run_id) DO UPDATE SET
  run_key          = excluded.run_key,
  started_at       = excluded.started_at,
  updated_at       = excluded.updated_at,
  lease_ms         = excluded.lease_ms,
  lease_expires_at = CASE WHEN run.sealed_at IS NULL THEN excluded.lease_expires_at END
WHERE run.started_at IS NULL

-- name: rivals
SELECT run_id FROM run_terminal_runs
WHERE run_key = :key AND sealed_at IS NULL AND (source IS NULL OR source <> 'superseded')

-- name: lock_if_open
SELECT run_id FROM run_terminal_runs WHERE run_id = :run_id AND sealed_at IS NULL {for_update}

-- name: lock_open_of_key
SELECT run_id FROM run_terminal_runs WHERE run_key = :key AND sealed_at IS NULL
{by_id} {for_update}

-- name: lock_expired
-- A row that changed while this waited for its lock is tested again, so a renewed run drops out.
SELECT run_id FROM run_terminal_runs WHERE lease_expires_at <= {now} {by_id} {for_update}

-- name: renew
UPDATE run_terminal_runs SET lease_expires_at = {now} + lease_ms
WHERE run_id IN (
  SELECT run_id FROM run_terminal_runs
  WHERE {is_listed} AND sealed_at IS NULL AND lease_ms IS NOT NULL {by_id} {for_update}
)

-- name: must_stop
{select_runs} WHERE {is_listed} AND kind IS NOT NULL {by_id}

-- name: get
{select_runs} WHERE run_id = :run_id

-- name: filters
(CAST(:kind AS TEXT) IS NULL OR COALESCE(kind, '') = :kind)
AND (CAST(:since AS BIGINT) IS NULL OR created_at >= :since)
AND (CAST(:sealed AS INTEGER) IS NULL OR (sealed_at IS NOT NULL) = (:sealed = 1))

-- name: newest_first
ORDER BY created_at DESC, run_id DESC LIMIT :limit

-- name: runs
{select_runs} WHERE {filters} {newest_first}

-- name: runs_of_key
{select_runs} WHERE run_key = :key AND {filters} {newest_first}

-- name: counts
SELECT kind, source, count(*) FROM run_terminal_runs
WHERE (CAST(:key AS TEXT) IS NULL OR run_key = :key) AND {filters}
GROUP BY kind, source ORDER BY count(*) DESC, kind, source

-- name: with_history
-- Reads `run` and its history in one statement, and so from one snapshot. Without the range,
-- PostgreSQL may walk the history from its first row for every page.
SELECT run.*, history.kind, history.source, history.detail, history.observed_at
FROM run LEFT JOIN run_terminal_history AS history ON history.run_id = run.run_id
  AND history.run_id BETWEEN (SELECT min(run_id) FROM run) AND (SELECT max(run_id) FROM run)
ORDER BY run.run_id, history.entry

-- name: get_whole
WITH run AS ({select_whole} WHERE run_id = :run_id) {with_history}

-- name: page_of_whole
WITH run AS ({select_whole} WHERE run_id > :after ORDER BY run_id LIMIT 500) {with_history}

-- name: lock_listed
SELECT run_id FROM run_terminal_runs WHERE {is_listed} {by_id} {for_update}

-- name: page_of_prunable
SELECT run_id FROM run_terminal_runs WHERE run_id > :after AND sealed_at < :before
ORDER BY run_id LIMIT 500

-- name: lock_prunable
SELECT run_id FROM run_terminal_runs WHERE {is_listed} AND sealed_at < :before {by_id} {for_update}

-- name: delete_listed
DELETE FROM run_terminal_history WHERE {is_listed};
DELETE FROM run_terminal_runs WHERE {is_listed}

-- name: insert_run
INSERT INTO run_terminal_runs ({run_columns})
VALUES (:run_id, :key, :kind, :source, :detail, :created_at, :started_at, :updated_at, :sealed_at,
        :lease_ms, :lease_expires_at, :observed, :sealed_by)

-- name: insert_entry
INSERT INTO run_terminal_history VALUES (:run_id, :entry, :kind, :source, :detail, :at)
