-- Every statement that the SDKs send to sqlite, from schema/ledger.
-- Written by `make generate`. Do not edit.

-- To paste a statement into sqlite3, set its parameters first. A list is JSON, and others are NULL:
--   .parameter set :run_ids "'[\"a\"]'"
--   .parameter set :now "unixepoch() * 1000"
--   .parameter set :spared_ms 0

-- == What a connection sends by itself ==
-- PRAGMA data_version
-- PRAGMA fullfsync = ...
-- PRAGMA journal_mode
-- PRAGMA journal_mode = WAL
-- PRAGMA journal_size_limit = ...
-- PRAGMA journal_size_limit = 0
-- PRAGMA page_size = 2048
-- PRAGMA query_only = ON
-- PRAGMA schema_version
-- PRAGMA synchronous = ...
-- PRAGMA user_version = ...
-- PRAGMA wal_autocheckpoint = 0
-- PRAGMA wal_checkpoint(PASSIVE)
-- ROLLBACK
-- SELECT * FROM pragma_user_version, pragma_page_size
-- SELECT 1 FROM pragma_table_info(:name) WHERE pk
-- SELECT 1 FROM pragma_table_info(?) WHERE pk
-- SELECT 1 FROM sqlite_master LIMIT 1
-- SELECT json_valid(1)
-- SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0
-- SELECT sqlite_version() AS version

-- name: begin_write
BEGIN IMMEDIATE;

-- name: end_write
COMMIT;

-- name: lock_listed
SELECT run_id
FROM run_terminal_runs AS run
WHERE run_id IN (SELECT value FROM json_each(:run_ids))
ORDER BY run.run_id || '';

-- name: written
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at,
  run.start_token, CASE WHEN run.phase = 'queued' THEN 1 END AS is_waiting
FROM json_each(:run_ids) AS given
CROSS JOIN run_terminal_runs AS run ON run.run_id = given.value;

-- name: version
PRAGMA data_version;

-- name: columns_of_format
SELECT name FROM pragma_table_info('run_terminal_format');

-- name: format
SELECT format FROM run_terminal_format;

-- name: revision
SELECT revision FROM run_terminal_format;

-- name: create_tables
CREATE TABLE run_terminal_format (format INTEGER NOT NULL);
CREATE TABLE run_terminal_runs (
  run_id TEXT PRIMARY KEY, run_key TEXT, kind TEXT, source TEXT, detail TEXT,
  created_at BIGINT NOT NULL, started_at BIGINT, updated_at BIGINT NOT NULL, sealed_at BIGINT,
  lease_ms BIGINT, lease_expires_at BIGINT, observed INTEGER NOT NULL, sealed_by INTEGER
) WITHOUT ROWID;
CREATE TABLE run_terminal_history (
  run_id TEXT NOT NULL, entry INTEGER NOT NULL, kind TEXT NOT NULL, source TEXT NOT NULL,
  detail TEXT, observed_at BIGINT NOT NULL, PRIMARY KEY (run_id, entry)
) WITHOUT ROWID;
CREATE INDEX run_terminal_runs_by_key ON run_terminal_runs (run_key, sealed_at)
WHERE run_key IS NOT NULL;
CREATE INDEX run_terminal_runs_by_lease ON run_terminal_runs (lease_expires_at)
WHERE lease_expires_at IS NOT NULL;
INSERT INTO run_terminal_format VALUES (1);

-- name: revision_1
ALTER TABLE run_terminal_format ADD COLUMN revision INTEGER;
ALTER TABLE run_terminal_runs ADD COLUMN code TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN parent TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN tags TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN turn BIGINT;
ALTER TABLE run_terminal_runs ADD COLUMN start_token BIGINT;
ALTER TABLE run_terminal_runs ADD COLUMN is_awaited INTEGER;
ALTER TABLE run_terminal_runs ADD COLUMN delivery TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN deliver_at BIGINT;
ALTER TABLE run_terminal_runs ADD COLUMN attempts INTEGER;
ALTER TABLE run_terminal_runs ADD COLUMN claim_token TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN delivery_error TEXT;
CREATE TABLE run_terminal_outputs (
  run_id TEXT PRIMARY KEY , output TEXT NOT NULL, is_cut INTEGER NOT NULL
);
CREATE TABLE run_terminal_tags (
  run_id TEXT NOT NULL , name TEXT NOT NULL, value TEXT NOT NULL, created_at BIGINT NOT NULL,
  PRIMARY KEY (run_id, name)
) WITHOUT ROWID;
CREATE TRIGGER run_terminal_runs_deleted AFTER DELETE ON run_terminal_runs BEGIN DELETE
FROM run_terminal_outputs
WHERE run_id = old.run_id; DELETE
FROM run_terminal_tags
WHERE run_id = old.run_id; END;
CREATE INDEX run_terminal_tags_by_value ON run_terminal_tags (name, value, created_at);
CREATE INDEX IF NOT EXISTS run_terminal_runs_by_time ON run_terminal_runs (created_at, run_id);
CREATE INDEX run_terminal_runs_in_line ON run_terminal_runs (run_key, COALESCE(turn, 0))
WHERE run_key IS NOT NULL AND (sealed_at IS NULL OR deliver_at IS NOT NULL);
CREATE INDEX run_terminal_runs_by_code ON run_terminal_runs (code, created_at)
WHERE code IS NOT NULL;
CREATE INDEX run_terminal_runs_by_parent ON run_terminal_runs (parent, created_at)
WHERE parent IS NOT NULL;
CREATE INDEX run_terminal_runs_to_deliver ON run_terminal_runs (deliver_at)
WHERE deliver_at IS NOT NULL AND sealed_at IS NOT NULL;
CREATE INDEX run_terminal_runs_parked ON run_terminal_runs (created_at, run_id)
WHERE delivery = 'parked';
UPDATE run_terminal_format SET revision = 1;

-- name: revision_2
ALTER TABLE run_terminal_runs ADD COLUMN keep_events_ms BIGINT;
ALTER TABLE run_terminal_runs ADD COLUMN event_count INTEGER;
ALTER TABLE run_terminal_runs ADD COLUMN output_is_json INTEGER;
ALTER TABLE run_terminal_runs ADD COLUMN owner TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN phase TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN usage TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN input TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN requests TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN progress TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN last_active_at BIGINT;
ALTER TABLE run_terminal_runs ADD COLUMN retry_after_ms BIGINT;
ALTER TABLE run_terminal_runs ADD COLUMN resumes TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN passed_to TEXT;
CREATE TABLE run_terminal_events (
  run_id TEXT NOT NULL , last_number INTEGER NOT NULL, events TEXT NOT NULL,
  PRIMARY KEY (run_id, last_number)
);
CREATE TABLE run_terminal_readers (
  run_id TEXT PRIMARY KEY , read_until BIGINT NOT NULL
) WITHOUT ROWID;
CREATE TRIGGER run_terminal_logs_deleted AFTER DELETE ON run_terminal_runs BEGIN DELETE
FROM run_terminal_events
WHERE run_id = old.run_id; DELETE
FROM run_terminal_readers
WHERE run_id = old.run_id; END;
CREATE INDEX run_terminal_runs_by_expiry ON run_terminal_runs ((sealed_at + keep_events_ms))
WHERE keep_events_ms IS NOT NULL AND sealed_at IS NOT NULL;
CREATE INDEX run_terminal_runs_by_resumes ON run_terminal_runs (resumes) WHERE resumes IS NOT NULL;
CREATE INDEX run_terminal_runs_by_passed_to ON run_terminal_runs (passed_to)
WHERE passed_to IS NOT NULL;
UPDATE run_terminal_format SET revision = 2;

-- name: format_2
CREATE TABLE run_terminal_inputs (run_id TEXT PRIMARY KEY , input TEXT NOT NULL);
CREATE TRIGGER run_terminal_inputs_deleted AFTER DELETE ON run_terminal_runs BEGIN DELETE
FROM run_terminal_inputs
WHERE run_id = old.run_id; END;
INSERT INTO run_terminal_inputs SELECT run_id, input FROM run_terminal_runs WHERE input IS NOT NULL;
UPDATE run_terminal_runs SET input = NULL WHERE input IS NOT NULL;
ALTER TABLE run_terminal_runs RENAME COLUMN input TO closed_by;
ALTER TABLE run_terminal_runs ADD COLUMN input_count INTEGER;
ALTER TABLE run_terminal_runs ADD COLUMN input_size BIGINT;
ALTER TABLE run_terminal_runs ADD COLUMN is_abandoned INTEGER;
ALTER TABLE run_terminal_runs ADD COLUMN output_is_missing INTEGER;
ALTER TABLE run_terminal_runs ADD COLUMN erased_at BIGINT;
CREATE INDEX run_terminal_runs_paused ON run_terminal_runs (run_key)
WHERE COALESCE(code, '') = 'input_required' AND closed_by IS NULL;
CREATE INDEX run_terminal_runs_resuming ON run_terminal_runs (run_key, turn)
WHERE resumes IS NOT NULL AND sealed_at IS NULL;
CREATE INDEX run_terminal_runs_erased_rivals ON run_terminal_runs (run_key)
WHERE erased_at IS NOT NULL AND passed_to IS NOT NULL;
UPDATE run_terminal_format SET format = 2, revision = 0;

-- name: live_lease
SELECT run_id FROM run_terminal_runs WHERE lease_expires_at > :now LIMIT 1;

-- name: signal(listed_signals)
INSERT INTO run_terminal_history
SELECT given.run_id, COALESCE(run.observed, 0) + 1, given.kind, given.source,
  CASE
    WHEN run.erased_at IS NULL OR given.detail IN ('shutdown', 'owner lost', 'lease lost')
      THEN given.detail
  END,
  :now
FROM (
  SELECT json_extract(member.value, '$.run_id') AS run_id,
    json_extract(member.value, '$.kind') AS kind, json_extract(member.value, '$.source') AS source,
    json_extract(member.value, '$.detail') AS detail, json_extract(member.value, '$.code') AS code,
    json_extract(member.value, '$.event_count') AS event_count,
    json_extract(member.value, '$.usage') AS usage,
    json_extract(member.value, '$.retry_after_ms') AS retry_after_ms,
    json_extract(member.value, '$.requests') AS requests, CAST(NULL AS TEXT) AS passed_to,
    json_extract(member.value, '$.seals') AS seals,
    json_extract(member.value, '$.is_known') AS is_known
  FROM json_each(:signals) AS member
) AS given
LEFT JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);
INSERT INTO run_terminal_runs AS run (
  run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  created_at, updated_at, observed, sealed_at, sealed_by
)
SELECT run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  :now, :now, 1, CASE WHEN seals = 1 THEN :now END, CASE WHEN seals = 1 THEN 1 END
FROM (
  SELECT json_extract(member.value, '$.run_id') AS run_id,
    json_extract(member.value, '$.kind') AS kind, json_extract(member.value, '$.source') AS source,
    json_extract(member.value, '$.detail') AS detail, json_extract(member.value, '$.code') AS code,
    json_extract(member.value, '$.event_count') AS event_count,
    json_extract(member.value, '$.usage') AS usage,
    json_extract(member.value, '$.retry_after_ms') AS retry_after_ms,
    json_extract(member.value, '$.requests') AS requests, CAST(NULL AS TEXT) AS passed_to,
    json_extract(member.value, '$.seals') AS seals,
    json_extract(member.value, '$.is_known') AS is_known
  FROM json_each(:signals) AS member
) AS given
WHERE TRUE
ON CONFLICT (run_id) DO UPDATE
SET kind = CASE
  WHEN run.sealed_at IS NULL
    AND (
      run.kind IS NULL
      OR CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END = 0
      AND CASE
        excluded.kind
        WHEN 'ok' THEN 0
        WHEN 'failed' THEN 1
        WHEN 'timeout' THEN 2
        WHEN 'aborted' THEN 3
      END + CASE
        excluded.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END > CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END
    )
    THEN excluded.kind
  ELSE run.kind
END,
  source = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN excluded.source
    ELSE run.source
  END,
  detail = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN CASE
        WHEN run.erased_at IS NULL OR excluded.detail IN ('shutdown', 'owner lost', 'lease lost')
          THEN excluded.detail
      END
    ELSE run.detail
  END,
  updated_at = CASE WHEN run.sealed_at IS NULL THEN excluded.updated_at ELSE run.updated_at END,
  observed = run.observed + 1, sealed_at = COALESCE(run.sealed_at, excluded.sealed_at),
  sealed_by = COALESCE(run.sealed_by, run.observed + excluded.sealed_by),
  lease_expires_at = CASE WHEN excluded.sealed_at IS NULL THEN run.lease_expires_at END,
  event_count = CASE WHEN run.sealed_at IS NULL THEN excluded.event_count ELSE run.event_count END,
  usage = CASE
    WHEN run.sealed_at IS NULL THEN COALESCE(excluded.usage, run.usage) ELSE run.usage
  END,
  code = CASE
    WHEN excluded.code IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.code
    ELSE run.code
  END,
  retry_after_ms = CASE
    WHEN excluded.retry_after_ms IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.retry_after_ms
    ELSE run.retry_after_ms
  END,
  requests = CASE
    WHEN run.erased_at IS NULL
      THEN CASE
        WHEN excluded.requests IS NOT NULL
          AND run.sealed_at IS NULL
          AND (
            run.sealed_at IS NULL
            AND (
              run.kind IS NULL
              OR CASE
                run.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END = 0
              AND CASE
                excluded.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END + CASE
                excluded.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END > CASE
                run.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END
            )
            OR run.kind = excluded.kind
            AND run.source = excluded.source
            AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
          )
          THEN excluded.requests
        ELSE run.requests
      END
  END,
  passed_to = CASE
    WHEN excluded.passed_to IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.passed_to
    ELSE run.passed_to
  END
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);

-- name: signal(repeated_signals)
INSERT INTO run_terminal_history
SELECT given.run_id, COALESCE(run.observed, 0) + 1, given.kind, given.source,
  CASE
    WHEN run.erased_at IS NULL OR given.detail IN ('shutdown', 'owner lost', 'lease lost')
      THEN given.detail
  END,
  :now
FROM (
  SELECT *
  FROM (
    SELECT json_extract(member.value, '$.run_id') AS run_id,
      json_extract(member.value, '$.kind') AS kind,
      json_extract(member.value, '$.source') AS source,
      json_extract(member.value, '$.detail') AS detail,
      json_extract(member.value, '$.code') AS code,
      json_extract(member.value, '$.event_count') AS event_count,
      json_extract(member.value, '$.usage') AS usage,
      json_extract(member.value, '$.retry_after_ms') AS retry_after_ms,
      json_extract(member.value, '$.requests') AS requests, CAST(NULL AS TEXT) AS passed_to,
      json_extract(member.value, '$.seals') AS seals,
      json_extract(member.value, '$.is_known') AS is_known
    FROM json_each(:signals) AS member
  ) AS given
  WHERE (
    SELECT 1
    FROM run_terminal_runs AS run
    WHERE run.run_id = given.run_id
      AND (
        run.sealed_at IS NOT NULL
        OR run.kind = given.kind
        AND run.source = given.source
        AND COALESCE(run.detail, '') = COALESCE(given.detail, '')
      )
  ) IS NULL
) AS given
LEFT JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);
INSERT INTO run_terminal_runs AS run (
  run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  created_at, updated_at, observed, sealed_at, sealed_by
)
SELECT run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  :now, :now, 1, CASE WHEN seals = 1 THEN :now END, CASE WHEN seals = 1 THEN 1 END
FROM (
  SELECT *
  FROM (
    SELECT json_extract(member.value, '$.run_id') AS run_id,
      json_extract(member.value, '$.kind') AS kind,
      json_extract(member.value, '$.source') AS source,
      json_extract(member.value, '$.detail') AS detail,
      json_extract(member.value, '$.code') AS code,
      json_extract(member.value, '$.event_count') AS event_count,
      json_extract(member.value, '$.usage') AS usage,
      json_extract(member.value, '$.retry_after_ms') AS retry_after_ms,
      json_extract(member.value, '$.requests') AS requests, CAST(NULL AS TEXT) AS passed_to,
      json_extract(member.value, '$.seals') AS seals,
      json_extract(member.value, '$.is_known') AS is_known
    FROM json_each(:signals) AS member
  ) AS given
  WHERE (
    SELECT 1
    FROM run_terminal_runs AS run
    WHERE run.run_id = given.run_id
      AND (
        run.sealed_at IS NOT NULL
        OR run.kind = given.kind
        AND run.source = given.source
        AND COALESCE(run.detail, '') = COALESCE(given.detail, '')
      )
  ) IS NULL
) AS given
WHERE TRUE
ON CONFLICT (run_id) DO UPDATE
SET kind = CASE
  WHEN run.sealed_at IS NULL
    AND (
      run.kind IS NULL
      OR CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END = 0
      AND CASE
        excluded.kind
        WHEN 'ok' THEN 0
        WHEN 'failed' THEN 1
        WHEN 'timeout' THEN 2
        WHEN 'aborted' THEN 3
      END + CASE
        excluded.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END > CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END
    )
    THEN excluded.kind
  ELSE run.kind
END,
  source = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN excluded.source
    ELSE run.source
  END,
  detail = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN CASE
        WHEN run.erased_at IS NULL OR excluded.detail IN ('shutdown', 'owner lost', 'lease lost')
          THEN excluded.detail
      END
    ELSE run.detail
  END,
  updated_at = CASE WHEN run.sealed_at IS NULL THEN excluded.updated_at ELSE run.updated_at END,
  observed = run.observed + 1, sealed_at = COALESCE(run.sealed_at, excluded.sealed_at),
  sealed_by = COALESCE(run.sealed_by, run.observed + excluded.sealed_by),
  lease_expires_at = CASE WHEN excluded.sealed_at IS NULL THEN run.lease_expires_at END,
  event_count = CASE WHEN run.sealed_at IS NULL THEN excluded.event_count ELSE run.event_count END,
  usage = CASE
    WHEN run.sealed_at IS NULL THEN COALESCE(excluded.usage, run.usage) ELSE run.usage
  END,
  code = CASE
    WHEN excluded.code IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.code
    ELSE run.code
  END,
  retry_after_ms = CASE
    WHEN excluded.retry_after_ms IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.retry_after_ms
    ELSE run.retry_after_ms
  END,
  requests = CASE
    WHEN run.erased_at IS NULL
      THEN CASE
        WHEN excluded.requests IS NOT NULL
          AND run.sealed_at IS NULL
          AND (
            run.sealed_at IS NULL
            AND (
              run.kind IS NULL
              OR CASE
                run.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END = 0
              AND CASE
                excluded.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END + CASE
                excluded.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END > CASE
                run.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END
            )
            OR run.kind = excluded.kind
            AND run.source = excluded.source
            AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
          )
          THEN excluded.requests
        ELSE run.requests
      END
  END,
  passed_to = CASE
    WHEN excluded.passed_to IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.passed_to
    ELSE run.passed_to
  END
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);

-- name: keep_outputs
INSERT INTO run_terminal_outputs
SELECT given.run_id, given.output, given.is_cut
FROM (
  SELECT json_extract(member.value, '$.run_id') AS run_id,
    json_extract(member.value, '$.kind') AS kind, json_extract(member.value, '$.source') AS source,
    json_extract(member.value, '$.detail') AS detail,
    json_extract(member.value, '$.output') AS output,
    json_extract(member.value, '$.is_cut') AS is_cut,
    json_extract(member.value, '$.if_it_stands') AS if_it_stands
  FROM json_each(:outputs) AS member
) AS given
CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.sealed_by = run.observed
  AND run.erased_at IS NULL
  AND (
    given.if_it_stands IS NULL
    OR given.if_it_stands = CASE
      WHEN run.kind = 'ok'
        OR run.kind = given.kind
        AND run.source = given.source
        AND COALESCE(run.detail, '') = COALESCE(given.detail, '')
        THEN 1
      ELSE 0
    END
  )
ON CONFLICT DO NOTHING;

-- name: mark_json
UPDATE run_terminal_runs
SET output_is_json = 1
WHERE run_id IN (
  SELECT given.run_id
  FROM (
    SELECT json_extract(member.value, '$.run_id') AS run_id,
      json_extract(member.value, '$.kind') AS kind,
      json_extract(member.value, '$.source') AS source,
      json_extract(member.value, '$.detail') AS detail,
      json_extract(member.value, '$.output') AS output,
      json_extract(member.value, '$.is_cut') AS is_cut,
      json_extract(member.value, '$.if_it_stands') AS if_it_stands
    FROM json_each(:outputs) AS member
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
  WHERE run.sealed_by = run.observed
    AND run.erased_at IS NULL
    AND (
      given.if_it_stands IS NULL
      OR given.if_it_stands = CASE
        WHEN run.kind = 'ok'
          OR run.kind = given.kind
          AND run.source = given.source
          AND COALESCE(run.detail, '') = COALESCE(given.detail, '')
          THEN 1
        ELSE 0
      END
    )
);

-- name: mark(is_abandoned)
UPDATE run_terminal_runs
SET is_abandoned = 1
WHERE run_id IN (SELECT value FROM json_each(:run_ids)) AND sealed_by = observed;

-- name: mark(output_is_missing)
UPDATE run_terminal_runs
SET output_is_missing = 1
WHERE run_id IN (SELECT value FROM json_each(:run_ids)) AND sealed_by = observed;

-- name: before_stops
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at
FROM run_terminal_runs AS run
WHERE run_id IN (SELECT value FROM json_each(:run_ids))
UNION ALL
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at
FROM run_terminal_runs AS run
WHERE run_key IN (SELECT value FROM json_each(:keys))
  AND sealed_at IS NULL
  AND (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  );

-- name: signal(stops_of_keys)
INSERT INTO run_terminal_history
SELECT given.run_id, COALESCE(run.observed, 0) + 1, given.kind, given.source,
  CASE
    WHEN run.erased_at IS NULL OR given.detail IN ('shutdown', 'owner lost', 'lease lost')
      THEN given.detail
  END,
  :now
FROM (
  SELECT run.run_id, given.kind, given.source, given.detail, CAST(NULL AS TEXT) AS code,
    CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CAST(NULL AS TEXT) AS passed_to, 0 AS seals, 0 AS is_known
  FROM (
    SELECT json_extract(member.value, '$.run_key') AS run_key,
      json_extract(member.value, '$.kind') AS kind,
      json_extract(member.value, '$.source') AS source,
      json_extract(member.value, '$.detail') AS detail,
      json_extract(member.value, '$.age_ms') AS age_ms
    FROM json_each(:stops) AS member
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.run_key = given.run_key AND run.sealed_at IS NULL
  WHERE given.age_ms IS NULL
    OR run.started_at <= :now - given.age_ms
    AND (
      run.kind = given.kind
      AND run.source = given.source
      AND COALESCE(run.detail, '') = COALESCE(given.detail, '')
    ) IS NOT TRUE
) AS given
LEFT JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);
INSERT INTO run_terminal_runs AS run (
  run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  created_at, updated_at, observed, sealed_at, sealed_by
)
SELECT run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  :now, :now, 1, CASE WHEN seals = 1 THEN :now END, CASE WHEN seals = 1 THEN 1 END
FROM (
  SELECT run.run_id, given.kind, given.source, given.detail, CAST(NULL AS TEXT) AS code,
    CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CAST(NULL AS TEXT) AS passed_to, 0 AS seals, 0 AS is_known
  FROM (
    SELECT json_extract(member.value, '$.run_key') AS run_key,
      json_extract(member.value, '$.kind') AS kind,
      json_extract(member.value, '$.source') AS source,
      json_extract(member.value, '$.detail') AS detail,
      json_extract(member.value, '$.age_ms') AS age_ms
    FROM json_each(:stops) AS member
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.run_key = given.run_key AND run.sealed_at IS NULL
  WHERE given.age_ms IS NULL
    OR run.started_at <= :now - given.age_ms
    AND (
      run.kind = given.kind
      AND run.source = given.source
      AND COALESCE(run.detail, '') = COALESCE(given.detail, '')
    ) IS NOT TRUE
) AS given
WHERE TRUE
ON CONFLICT (run_id) DO UPDATE
SET kind = CASE
  WHEN run.sealed_at IS NULL
    AND (
      run.kind IS NULL
      OR CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END = 0
      AND CASE
        excluded.kind
        WHEN 'ok' THEN 0
        WHEN 'failed' THEN 1
        WHEN 'timeout' THEN 2
        WHEN 'aborted' THEN 3
      END + CASE
        excluded.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END > CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END
    )
    THEN excluded.kind
  ELSE run.kind
END,
  source = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN excluded.source
    ELSE run.source
  END,
  detail = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN CASE
        WHEN run.erased_at IS NULL OR excluded.detail IN ('shutdown', 'owner lost', 'lease lost')
          THEN excluded.detail
      END
    ELSE run.detail
  END,
  updated_at = CASE WHEN run.sealed_at IS NULL THEN excluded.updated_at ELSE run.updated_at END,
  observed = run.observed + 1, sealed_at = COALESCE(run.sealed_at, excluded.sealed_at),
  sealed_by = COALESCE(run.sealed_by, run.observed + excluded.sealed_by),
  lease_expires_at = CASE WHEN excluded.sealed_at IS NULL THEN run.lease_expires_at END,
  event_count = CASE WHEN run.sealed_at IS NULL THEN excluded.event_count ELSE run.event_count END,
  usage = CASE
    WHEN run.sealed_at IS NULL THEN COALESCE(excluded.usage, run.usage) ELSE run.usage
  END,
  code = CASE
    WHEN excluded.code IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.code
    ELSE run.code
  END,
  retry_after_ms = CASE
    WHEN excluded.retry_after_ms IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.retry_after_ms
    ELSE run.retry_after_ms
  END,
  requests = CASE
    WHEN run.erased_at IS NULL
      THEN CASE
        WHEN excluded.requests IS NOT NULL
          AND run.sealed_at IS NULL
          AND (
            run.sealed_at IS NULL
            AND (
              run.kind IS NULL
              OR CASE
                run.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END = 0
              AND CASE
                excluded.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END + CASE
                excluded.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END > CASE
                run.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END
            )
            OR run.kind = excluded.kind
            AND run.source = excluded.source
            AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
          )
          THEN excluded.requests
        ELSE run.requests
      END
  END,
  passed_to = CASE
    WHEN excluded.passed_to IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.passed_to
    ELSE run.passed_to
  END
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);

-- name: stop_targets
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at
FROM run_terminal_runs AS run
WHERE run_id IN (SELECT value FROM json_each(:run_ids))
UNION ALL
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at
FROM run_terminal_runs AS run
WHERE run_key IN (SELECT value FROM json_each(:keys))
  AND sealed_at IS NULL
  AND (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  );

-- name: sealed_since_stops
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at
FROM (
  SELECT json_extract(member.value, '$.run_key') AS run_key,
    json_extract(member.value, '$.kind') AS kind, json_extract(member.value, '$.source') AS source,
    json_extract(member.value, '$.detail') AS detail,
    json_extract(member.value, '$.age_ms') AS age_ms
  FROM json_each(:stops) AS member
) AS given
CROSS JOIN run_terminal_runs AS run ON run.run_key = given.run_key
  AND run.sealed_at >= :now - given.age_ms - 1000;

-- name: renew_repeated
UPDATE run_terminal_runs
SET lease_expires_at = :now + lease_ms, phase = NULL
WHERE run_id IN (
  SELECT run.run_id
  FROM (
    SELECT json_extract(member.value, '$.run_id') AS run_id,
      json_extract(member.value, '$.token') AS token
    FROM json_each(:starts) AS member
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
  WHERE run.start_token = given.token AND run.sealed_at IS NULL
);

-- name: signal(expired_of_keys)
INSERT INTO run_terminal_history
SELECT given.run_id, COALESCE(run.observed, 0) + 1, given.kind, given.source,
  CASE
    WHEN run.erased_at IS NULL OR given.detail IN ('shutdown', 'owner lost', 'lease lost')
      THEN given.detail
  END,
  :now
FROM (
  SELECT run_id, 'timeout' AS kind, 'idle' AS source, 'owner lost' AS detail,
    CAST(NULL AS TEXT) AS code, CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CAST(NULL AS TEXT) AS passed_to, 1 AS seals, 0 AS is_known
  FROM run_terminal_runs AS run
  WHERE (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
    AND run_key IN (SELECT value FROM json_each(:keys))
    AND sealed_at IS NULL
    AND lease_expires_at + 0 <= :now - CAST(:spared_ms AS BIGINT)
) AS given
LEFT JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);
INSERT INTO run_terminal_runs AS run (
  run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  created_at, updated_at, observed, sealed_at, sealed_by
)
SELECT run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  :now, :now, 1, CASE WHEN seals = 1 THEN :now END, CASE WHEN seals = 1 THEN 1 END
FROM (
  SELECT run_id, 'timeout' AS kind, 'idle' AS source, 'owner lost' AS detail,
    CAST(NULL AS TEXT) AS code, CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CAST(NULL AS TEXT) AS passed_to, 1 AS seals, 0 AS is_known
  FROM run_terminal_runs AS run
  WHERE (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
    AND run_key IN (SELECT value FROM json_each(:keys))
    AND sealed_at IS NULL
    AND lease_expires_at + 0 <= :now - CAST(:spared_ms AS BIGINT)
) AS given
WHERE TRUE
ON CONFLICT (run_id) DO UPDATE
SET kind = CASE
  WHEN run.sealed_at IS NULL
    AND (
      run.kind IS NULL
      OR CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END = 0
      AND CASE
        excluded.kind
        WHEN 'ok' THEN 0
        WHEN 'failed' THEN 1
        WHEN 'timeout' THEN 2
        WHEN 'aborted' THEN 3
      END + CASE
        excluded.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END > CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END
    )
    THEN excluded.kind
  ELSE run.kind
END,
  source = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN excluded.source
    ELSE run.source
  END,
  detail = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN CASE
        WHEN run.erased_at IS NULL OR excluded.detail IN ('shutdown', 'owner lost', 'lease lost')
          THEN excluded.detail
      END
    ELSE run.detail
  END,
  updated_at = CASE WHEN run.sealed_at IS NULL THEN excluded.updated_at ELSE run.updated_at END,
  observed = run.observed + 1, sealed_at = COALESCE(run.sealed_at, excluded.sealed_at),
  sealed_by = COALESCE(run.sealed_by, run.observed + excluded.sealed_by),
  lease_expires_at = CASE WHEN excluded.sealed_at IS NULL THEN run.lease_expires_at END,
  event_count = CASE WHEN run.sealed_at IS NULL THEN excluded.event_count ELSE run.event_count END,
  usage = CASE
    WHEN run.sealed_at IS NULL THEN COALESCE(excluded.usage, run.usage) ELSE run.usage
  END,
  code = CASE
    WHEN excluded.code IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.code
    ELSE run.code
  END,
  retry_after_ms = CASE
    WHEN excluded.retry_after_ms IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.retry_after_ms
    ELSE run.retry_after_ms
  END,
  requests = CASE
    WHEN run.erased_at IS NULL
      THEN CASE
        WHEN excluded.requests IS NOT NULL
          AND run.sealed_at IS NULL
          AND (
            run.sealed_at IS NULL
            AND (
              run.kind IS NULL
              OR CASE
                run.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END = 0
              AND CASE
                excluded.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END + CASE
                excluded.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END > CASE
                run.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END
            )
            OR run.kind = excluded.kind
            AND run.source = excluded.source
            AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
          )
          THEN excluded.requests
        ELSE run.requests
      END
  END,
  passed_to = CASE
    WHEN excluded.passed_to IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.passed_to
    ELSE run.passed_to
  END
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);

-- name: start
INSERT INTO run_terminal_runs AS run (
  run_id, run_key, created_at, started_at, updated_at, lease_ms, lease_expires_at, observed,
  parent, tags, start_token, delivery, deliver_at, attempts, keep_events_ms, input_count,
  input_size, erased_at, resumes, owner, last_active_at, turn
)
SELECT run_id, run_key, :now, :now, :now, lease_ms, :now + lease_ms, 0, parent, tags, token,
  CASE WHEN delivers = 1 AND erased_at IS NULL THEN 'owed' END,
  CASE WHEN delivers = 1 AND erased_at IS NULL THEN :now END,
  CASE WHEN delivers = 1 AND erased_at IS NULL THEN 0 END,
  CASE WHEN erased_at IS NULL THEN keep_events_ms END, input_count, input_size, erased_at, resumes,
  owner, CASE WHEN owner IS NOT NULL THEN :now END,
  CASE
    WHEN run_key IS NOT NULL
      THEN behind + max(
        :now,
        1 + max(
          COALESCE(
            (
              SELECT COALESCE(other.turn, 0)
              FROM run_terminal_runs AS other
              WHERE other.run_key = given.run_key
                AND other.run_key IS NOT NULL
                AND (other.sealed_at IS NULL OR other.deliver_at IS NOT NULL)
              ORDER BY 1 DESC LIMIT 1
            ),
            0
          ),
          COALESCE(
            (
              SELECT max(other.turn + 0)
              FROM run_terminal_runs AS other
              WHERE other.run_key = given.run_key AND other.sealed_at >= :now
            ),
            0
          )
        )
      )
  END
FROM (
  SELECT given.*,
    CASE
      WHEN takes IS NULL THEN own_count
      ELSE COALESCE(
        CASE takes WHEN 'all' THEN all_count ELSE waiting_count END, 0
      ) + sum(
        CASE WHEN resumes IS NULL THEN own_count ELSE 0 END
      ) OVER (PARTITION BY run_key ORDER BY behind)
    END AS input_count,
    CASE
      WHEN takes IS NULL THEN own_size
      ELSE COALESCE(
        CASE takes WHEN 'all' THEN all_size ELSE waiting_size END, 0
      ) + sum(
        CASE WHEN resumes IS NULL THEN own_size ELSE 0 END
      ) OVER (PARTITION BY run_key ORDER BY behind)
    END AS input_size,
    (SELECT erased_at FROM run_terminal_runs WHERE run_id = given.parent) AS erased_at
  FROM (
    SELECT json_extract(member.value, '$.run_id') AS run_id,
      json_extract(member.value, '$.run_key') AS run_key,
      json_extract(member.value, '$.lease_ms') AS lease_ms,
      json_extract(member.value, '$.parent') AS parent,
      json_extract(member.value, '$.tags') AS tags,
      json_extract(member.value, '$.delivers') AS delivers,
      json_extract(member.value, '$.rejects') AS rejects,
      json_extract(member.value, '$.behind') AS behind,
      json_extract(member.value, '$.token') AS token,
      json_extract(member.value, '$.keep_events_ms') AS keep_events_ms,
      json_extract(member.value, '$.resumes') AS resumes,
      json_extract(member.value, '$.owner') AS owner,
      json_extract(member.value, '$.takes') AS takes,
      json_extract(member.value, '$.own_count') AS own_count,
      json_extract(member.value, '$.own_size') AS own_size
    FROM json_each(:starts) AS member
  ) AS given
  LEFT JOIN (
    SELECT run.run_key AS held_key, sum(run.input_count) AS all_count,
      sum(run.input_size) AS all_size,
      sum(CASE WHEN run.phase = 'queued' THEN run.input_count END) AS waiting_count,
      sum(CASE WHEN run.phase = 'queued' THEN run.input_size END) AS waiting_size
    FROM run_terminal_runs AS run
    WHERE run.run_key IN (SELECT value FROM json_each(:keys_of_rivals))
      AND run.sealed_at IS NULL
      AND run.kind IS NULL
      AND run.resumes IS NULL
    GROUP BY run.run_key
  ) AS held ON held_key = given.run_key
  WHERE (SELECT started_at FROM run_terminal_runs WHERE run_id = given.run_id) IS NULL
    AND (
      resumes IS NULL
      OR (
        SELECT 1
        FROM run_terminal_runs AS run
        WHERE run.run_id = given.resumes
          AND COALESCE(run.run_key, '') = COALESCE(given.run_key, '')
          AND COALESCE(run.code, '') = 'input_required'
          AND run.kind = 'ok'
          AND run.erased_at IS NULL
          AND COALESCE(
            run.closed_by,
            (
              SELECT other.run_id
              FROM run_terminal_runs AS other
              WHERE other.resumes = run.run_id
                AND COALESCE(other.run_key, run.run_key, '') = COALESCE(run.run_key, '')
              LIMIT 1
            ),
            (
              SELECT other.run_id
              FROM run_terminal_runs AS other
              WHERE other.run_key = run.run_key
                AND other.sealed_at >= run.started_at
                AND (
                  other.started_at > run.sealed_at
                  OR COALESCE(
                    other.turn > run.turn,
                    (
                      other.started_at, COALESCE(other.turn, 0)
                    ) > (run.started_at, COALESCE(run.turn, 0))
                  )
                )
              LIMIT 1
            ),
            (
              SELECT other.run_id
              FROM run_terminal_runs AS other
              WHERE other.run_key = run.run_key
                AND other.sealed_at IS NULL
                AND (
                  other.started_at > run.sealed_at
                  OR COALESCE(
                    other.turn > run.turn,
                    (
                      other.started_at, COALESCE(other.turn, 0)
                    ) > (run.started_at, COALESCE(run.turn, 0))
                  )
                )
              LIMIT 1
            )
          ) IS NULL
      ) = 1
    )
    AND (
      rejects = 0
      OR (
        SELECT 1
        FROM run_terminal_runs AS run
        WHERE run.run_key = given.run_key
          AND run.sealed_at IS NULL
          AND (
            (
              (
                run.kind IS NULL AND run.source IS NULL
                OR CASE
                  run.kind
                  WHEN 'ok' THEN 0
                  WHEN 'failed' THEN 1
                  WHEN 'timeout' THEN 2
                  WHEN 'aborted' THEN 3
                END + CASE
                  run.source
                  WHEN 'completion' THEN 0
                  WHEN 'idle' THEN 0
                  WHEN 'provider' THEN 0
                  WHEN 'run_budget' THEN 1
                  WHEN 'external' THEN 1
                  WHEN 'superseded' THEN 1
                END IS NOT NULL
              )
              AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
              AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
              AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
              AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
              AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
            )
            OR run.lease_expires_at > :now
          )
        LIMIT 1
      ) IS NULL
    )
) AS given
WHERE input_count <= CAST(:max_count AS BIGINT) AND input_size <= CAST(:max_size AS BIGINT)
ORDER BY run_id
ON CONFLICT (run_id) DO UPDATE
SET run_key = excluded.run_key, started_at = excluded.started_at, updated_at = excluded.updated_at,
  lease_ms = excluded.lease_ms,
  lease_expires_at = CASE WHEN run.sealed_at IS NULL THEN excluded.lease_expires_at END,
  parent = excluded.parent, tags = excluded.tags, start_token = excluded.start_token,
  delivery = excluded.delivery, deliver_at = excluded.deliver_at, attempts = excluded.attempts,
  keep_events_ms = excluded.keep_events_ms, input_count = excluded.input_count,
  input_size = excluded.input_size, erased_at = excluded.erased_at, resumes = excluded.resumes,
  owner = excluded.owner, last_active_at = excluded.last_active_at, turn = excluded.turn
WHERE run.started_at IS NULL
  AND (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  );

-- name: index_tags
INSERT INTO run_terminal_tags
SELECT given.run_id, given.name, given.value, run.created_at
FROM (
  SELECT json_extract(member.value, '$.run_id') AS run_id,
    json_extract(member.value, '$.name') AS name, json_extract(member.value, '$.value') AS value,
    json_extract(member.value, '$.token') AS token
  FROM json_each(:tags) AS member
) AS given
CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE given.token IS NULL OR run.start_token = given.token
ON CONFLICT DO NOTHING;

-- name: holders
SELECT run_key, run_id
FROM run_terminal_runs AS run
WHERE run_key IN (SELECT value FROM json_each(:keys))
  AND run.sealed_at IS NULL
  AND (
    (
      (
        run.kind IS NULL AND run.source IS NULL
        OR CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END IS NOT NULL
      )
      AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
      AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
      AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
      AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
      AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
    )
    OR run.lease_expires_at > :now
  )
  AND NOT (CAST(COALESCE(start_token, 0) AS TEXT) IN (SELECT value FROM json_each(:tokens)))
ORDER BY COALESCE(run.turn, 0), started_at, run_id;

-- name: blockers
SELECT given.run_id,
  CASE
    WHEN (
      SELECT 1
      FROM run_terminal_runs AS run
      WHERE run.run_key = given.run_key AND run.sealed_at IS NULL AND run.run_id <> given.run_id
      LIMIT 1
    ) = 1
      THEN (
        SELECT run.run_id
        FROM run_terminal_runs AS run
        WHERE run.run_key = given.run_key
          AND run.run_key IS NOT NULL
          AND (run.sealed_at IS NULL OR run.deliver_at IS NOT NULL)
          AND COALESCE(run.turn, 0) < given.turn + 0
          AND run.sealed_at IS NULL
          AND (
            (
              (
                run.kind IS NULL AND run.source IS NULL
                OR CASE
                  run.kind
                  WHEN 'ok' THEN 0
                  WHEN 'failed' THEN 1
                  WHEN 'timeout' THEN 2
                  WHEN 'aborted' THEN 3
                END + CASE
                  run.source
                  WHEN 'completion' THEN 0
                  WHEN 'idle' THEN 0
                  WHEN 'provider' THEN 0
                  WHEN 'run_budget' THEN 1
                  WHEN 'external' THEN 1
                  WHEN 'superseded' THEN 1
                END IS NOT NULL
              )
              AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
              AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
              AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
              AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
              AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
            )
            OR run.lease_expires_at > :now
          )
        ORDER BY COALESCE(run.turn, 0) DESC LIMIT 1
      )
  END AS blocker
FROM run_terminal_runs AS given
WHERE given.run_id IN (SELECT value FROM json_each(:run_ids));

-- name: signal(rivals(any_run))
INSERT INTO run_terminal_history
SELECT given.run_id, COALESCE(run.observed, 0) + 1, given.kind, given.source,
  CASE
    WHEN run.erased_at IS NULL OR given.detail IN ('shutdown', 'owner lost', 'lease lost')
      THEN given.detail
  END,
  :now
FROM (
  SELECT run.run_id, 'aborted' AS kind, 'superseded' AS source, CAST(NULL AS TEXT) AS detail,
    CAST(NULL AS TEXT) AS code, CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CASE
      WHEN (
        (SELECT 1 FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id) = 1
        OR (
          SELECT 1 FROM run_terminal_runs AS other WHERE other.passed_to = run.run_id LIMIT 1
        ) = 1
      )
        THEN given.heir
    END AS passed_to,
    0 AS seals, 0 AS is_known
  FROM (
    SELECT *
    FROM (
      SELECT run.run_id AS heir, run.run_key, run.turn,
        max(run.turn) OVER (PARTITION BY run.run_key) AS last
      FROM (
        SELECT json_extract(member.value, '$.run_id') AS run_id,
          json_extract(member.value, '$.token') AS token
        FROM json_each(:starts) AS member
      ) AS given
      CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
      WHERE run.start_token = given.token
    ) AS started
    WHERE turn = last
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.run_key = given.run_key AND run.sealed_at IS NULL
  WHERE COALESCE(run.turn, 0) < given.turn
    AND COALESCE(run.source, '') <> 'superseded'
    AND run.resumes IS NULL
    AND TRUE
) AS given
LEFT JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);
INSERT INTO run_terminal_runs AS run (
  run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  created_at, updated_at, observed, sealed_at, sealed_by
)
SELECT run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  :now, :now, 1, CASE WHEN seals = 1 THEN :now END, CASE WHEN seals = 1 THEN 1 END
FROM (
  SELECT run.run_id, 'aborted' AS kind, 'superseded' AS source, CAST(NULL AS TEXT) AS detail,
    CAST(NULL AS TEXT) AS code, CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CASE
      WHEN (
        (SELECT 1 FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id) = 1
        OR (
          SELECT 1 FROM run_terminal_runs AS other WHERE other.passed_to = run.run_id LIMIT 1
        ) = 1
      )
        THEN given.heir
    END AS passed_to,
    0 AS seals, 0 AS is_known
  FROM (
    SELECT *
    FROM (
      SELECT run.run_id AS heir, run.run_key, run.turn,
        max(run.turn) OVER (PARTITION BY run.run_key) AS last
      FROM (
        SELECT json_extract(member.value, '$.run_id') AS run_id,
          json_extract(member.value, '$.token') AS token
        FROM json_each(:starts) AS member
      ) AS given
      CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
      WHERE run.start_token = given.token
    ) AS started
    WHERE turn = last
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.run_key = given.run_key AND run.sealed_at IS NULL
  WHERE COALESCE(run.turn, 0) < given.turn
    AND COALESCE(run.source, '') <> 'superseded'
    AND run.resumes IS NULL
    AND TRUE
) AS given
WHERE TRUE
ON CONFLICT (run_id) DO UPDATE
SET kind = CASE
  WHEN run.sealed_at IS NULL
    AND (
      run.kind IS NULL
      OR CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END = 0
      AND CASE
        excluded.kind
        WHEN 'ok' THEN 0
        WHEN 'failed' THEN 1
        WHEN 'timeout' THEN 2
        WHEN 'aborted' THEN 3
      END + CASE
        excluded.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END > CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END
    )
    THEN excluded.kind
  ELSE run.kind
END,
  source = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN excluded.source
    ELSE run.source
  END,
  detail = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN CASE
        WHEN run.erased_at IS NULL OR excluded.detail IN ('shutdown', 'owner lost', 'lease lost')
          THEN excluded.detail
      END
    ELSE run.detail
  END,
  updated_at = CASE WHEN run.sealed_at IS NULL THEN excluded.updated_at ELSE run.updated_at END,
  observed = run.observed + 1, sealed_at = COALESCE(run.sealed_at, excluded.sealed_at),
  sealed_by = COALESCE(run.sealed_by, run.observed + excluded.sealed_by),
  lease_expires_at = CASE WHEN excluded.sealed_at IS NULL THEN run.lease_expires_at END,
  event_count = CASE WHEN run.sealed_at IS NULL THEN excluded.event_count ELSE run.event_count END,
  usage = CASE
    WHEN run.sealed_at IS NULL THEN COALESCE(excluded.usage, run.usage) ELSE run.usage
  END,
  code = CASE
    WHEN excluded.code IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.code
    ELSE run.code
  END,
  retry_after_ms = CASE
    WHEN excluded.retry_after_ms IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.retry_after_ms
    ELSE run.retry_after_ms
  END,
  requests = CASE
    WHEN run.erased_at IS NULL
      THEN CASE
        WHEN excluded.requests IS NOT NULL
          AND run.sealed_at IS NULL
          AND (
            run.sealed_at IS NULL
            AND (
              run.kind IS NULL
              OR CASE
                run.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END = 0
              AND CASE
                excluded.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END + CASE
                excluded.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END > CASE
                run.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END
            )
            OR run.kind = excluded.kind
            AND run.source = excluded.source
            AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
          )
          THEN excluded.requests
        ELSE run.requests
      END
  END,
  passed_to = CASE
    WHEN excluded.passed_to IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.passed_to
    ELSE run.passed_to
  END
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);

-- name: signal_and_list(rivals(is_waiting))
SELECT run_id
FROM (
  SELECT run.run_id, 'aborted' AS kind, 'superseded' AS source, CAST(NULL AS TEXT) AS detail,
    CAST(NULL AS TEXT) AS code, CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CASE
      WHEN (
        (SELECT 1 FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id) = 1
        OR (
          SELECT 1 FROM run_terminal_runs AS other WHERE other.passed_to = run.run_id LIMIT 1
        ) = 1
      )
        THEN given.heir
    END AS passed_to,
    0 AS seals, 0 AS is_known
  FROM (
    SELECT *
    FROM (
      SELECT run.run_id AS heir, run.run_key, run.turn,
        max(run.turn) OVER (PARTITION BY run.run_key) AS last
      FROM (
        SELECT json_extract(member.value, '$.run_id') AS run_id,
          json_extract(member.value, '$.token') AS token
        FROM json_each(:starts) AS member
      ) AS given
      CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
      WHERE run.start_token = given.token
    ) AS started
    WHERE turn = last
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.run_key = given.run_key AND run.sealed_at IS NULL
  WHERE COALESCE(run.turn, 0) < given.turn
    AND COALESCE(run.source, '') <> 'superseded'
    AND run.resumes IS NULL
    AND run.phase = 'queued'
);
INSERT INTO run_terminal_history
SELECT given.run_id, COALESCE(run.observed, 0) + 1, given.kind, given.source,
  CASE
    WHEN run.erased_at IS NULL OR given.detail IN ('shutdown', 'owner lost', 'lease lost')
      THEN given.detail
  END,
  :now
FROM (
  SELECT run.run_id, 'aborted' AS kind, 'superseded' AS source, CAST(NULL AS TEXT) AS detail,
    CAST(NULL AS TEXT) AS code, CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CASE
      WHEN (
        (SELECT 1 FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id) = 1
        OR (
          SELECT 1 FROM run_terminal_runs AS other WHERE other.passed_to = run.run_id LIMIT 1
        ) = 1
      )
        THEN given.heir
    END AS passed_to,
    0 AS seals, 0 AS is_known
  FROM (
    SELECT *
    FROM (
      SELECT run.run_id AS heir, run.run_key, run.turn,
        max(run.turn) OVER (PARTITION BY run.run_key) AS last
      FROM (
        SELECT json_extract(member.value, '$.run_id') AS run_id,
          json_extract(member.value, '$.token') AS token
        FROM json_each(:starts) AS member
      ) AS given
      CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
      WHERE run.start_token = given.token
    ) AS started
    WHERE turn = last
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.run_key = given.run_key AND run.sealed_at IS NULL
  WHERE COALESCE(run.turn, 0) < given.turn
    AND COALESCE(run.source, '') <> 'superseded'
    AND run.resumes IS NULL
    AND run.phase = 'queued'
) AS given
LEFT JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);
INSERT INTO run_terminal_runs AS run (
  run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  created_at, updated_at, observed, sealed_at, sealed_by
)
SELECT run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  :now, :now, 1, CASE WHEN seals = 1 THEN :now END, CASE WHEN seals = 1 THEN 1 END
FROM (
  SELECT run.run_id, 'aborted' AS kind, 'superseded' AS source, CAST(NULL AS TEXT) AS detail,
    CAST(NULL AS TEXT) AS code, CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CASE
      WHEN (
        (SELECT 1 FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id) = 1
        OR (
          SELECT 1 FROM run_terminal_runs AS other WHERE other.passed_to = run.run_id LIMIT 1
        ) = 1
      )
        THEN given.heir
    END AS passed_to,
    0 AS seals, 0 AS is_known
  FROM (
    SELECT *
    FROM (
      SELECT run.run_id AS heir, run.run_key, run.turn,
        max(run.turn) OVER (PARTITION BY run.run_key) AS last
      FROM (
        SELECT json_extract(member.value, '$.run_id') AS run_id,
          json_extract(member.value, '$.token') AS token
        FROM json_each(:starts) AS member
      ) AS given
      CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
      WHERE run.start_token = given.token
    ) AS started
    WHERE turn = last
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.run_key = given.run_key AND run.sealed_at IS NULL
  WHERE COALESCE(run.turn, 0) < given.turn
    AND COALESCE(run.source, '') <> 'superseded'
    AND run.resumes IS NULL
    AND run.phase = 'queued'
) AS given
WHERE TRUE
ON CONFLICT (run_id) DO UPDATE
SET kind = CASE
  WHEN run.sealed_at IS NULL
    AND (
      run.kind IS NULL
      OR CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END = 0
      AND CASE
        excluded.kind
        WHEN 'ok' THEN 0
        WHEN 'failed' THEN 1
        WHEN 'timeout' THEN 2
        WHEN 'aborted' THEN 3
      END + CASE
        excluded.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END > CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END
    )
    THEN excluded.kind
  ELSE run.kind
END,
  source = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN excluded.source
    ELSE run.source
  END,
  detail = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN CASE
        WHEN run.erased_at IS NULL OR excluded.detail IN ('shutdown', 'owner lost', 'lease lost')
          THEN excluded.detail
      END
    ELSE run.detail
  END,
  updated_at = CASE WHEN run.sealed_at IS NULL THEN excluded.updated_at ELSE run.updated_at END,
  observed = run.observed + 1, sealed_at = COALESCE(run.sealed_at, excluded.sealed_at),
  sealed_by = COALESCE(run.sealed_by, run.observed + excluded.sealed_by),
  lease_expires_at = CASE WHEN excluded.sealed_at IS NULL THEN run.lease_expires_at END,
  event_count = CASE WHEN run.sealed_at IS NULL THEN excluded.event_count ELSE run.event_count END,
  usage = CASE
    WHEN run.sealed_at IS NULL THEN COALESCE(excluded.usage, run.usage) ELSE run.usage
  END,
  code = CASE
    WHEN excluded.code IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.code
    ELSE run.code
  END,
  retry_after_ms = CASE
    WHEN excluded.retry_after_ms IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.retry_after_ms
    ELSE run.retry_after_ms
  END,
  requests = CASE
    WHEN run.erased_at IS NULL
      THEN CASE
        WHEN excluded.requests IS NOT NULL
          AND run.sealed_at IS NULL
          AND (
            run.sealed_at IS NULL
            AND (
              run.kind IS NULL
              OR CASE
                run.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END = 0
              AND CASE
                excluded.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END + CASE
                excluded.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END > CASE
                run.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END
            )
            OR run.kind = excluded.kind
            AND run.source = excluded.source
            AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
          )
          THEN excluded.requests
        ELSE run.requests
      END
  END,
  passed_to = CASE
    WHEN excluded.passed_to IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.passed_to
    ELSE run.passed_to
  END
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);

-- name: set_tags
UPDATE run_terminal_runs
SET tags = CAST(:column AS TEXT)
WHERE run_id = :run_id AND sealed_at IS NULL;
DELETE
FROM run_terminal_tags
WHERE run_id = :run_id
  AND (SELECT 1 FROM run_terminal_runs WHERE run_id = :run_id AND sealed_at IS NULL) = 1;
INSERT INTO run_terminal_tags
SELECT given.run_id, given.name, given.value, run.created_at
FROM (
  SELECT json_extract(member.value, '$.run_id') AS run_id,
    json_extract(member.value, '$.name') AS name, json_extract(member.value, '$.value') AS value,
    json_extract(member.value, '$.token') AS token
  FROM json_each(:tags) AS member
) AS given
CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.sealed_at IS NULL
ON CONFLICT DO NOTHING;

-- name: mark_waiting(any_run)
UPDATE run_terminal_runs
SET phase = 'queued'
WHERE run_id IN (
  SELECT run.run_id
  FROM (
    SELECT json_extract(member.value, '$.run_id') AS run_id,
      json_extract(member.value, '$.token') AS token
    FROM json_each(:starts) AS member
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
  WHERE run.start_token = given.token AND TRUE
);

-- name: mark_waiting(is_behind)
UPDATE run_terminal_runs
SET phase = 'queued'
WHERE run_id IN (
  SELECT run.run_id
  FROM (
    SELECT json_extract(member.value, '$.run_id') AS run_id,
      json_extract(member.value, '$.token') AS token
    FROM json_each(:starts) AS member
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
  WHERE run.start_token = given.token
    AND (
      SELECT 1
      FROM run_terminal_runs AS other
      WHERE other.run_key = run.run_key
        AND other.sealed_at IS NULL
        AND COALESCE(other.turn, 0) + 0 < run.turn
      LIMIT 1
    ) = 1
);

-- name: mark_begun
UPDATE run_terminal_runs
SET phase = NULL, last_active_at = CASE WHEN owner IS NOT NULL THEN :now END
WHERE run_id IN (SELECT value FROM json_each(:run_ids)) AND kind IS NULL;

-- name: keep_inputs
INSERT INTO run_terminal_inputs
SELECT given.run_id, given.input
FROM (
  SELECT json_extract(member.value, '$.run_id') AS run_id,
    json_extract(member.value, '$.token') AS token, json_extract(member.value, '$.input') AS input
  FROM json_each(:inputs) AS member
) AS given
CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.start_token = given.token AND run.erased_at IS NULL
ON CONFLICT DO NOTHING;

-- name: passed_to(listed)
WITH RECURSIVE line (heir, known, run_key, run_id) AS (
  SELECT given.run_id, given.known, run.run_key, run.run_id
  FROM (
    SELECT run.run_id, run.run_key, '' AS known
    FROM json_each(:run_ids) AS given
    CROSS JOIN run_terminal_runs AS run ON run.run_id = given.value
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.passed_to = given.run_id
    AND COALESCE(run.run_key, '') = COALESCE(given.run_key, '')
  UNION
  SELECT given.heir, given.known, run.run_key, run.run_id
  FROM line AS given
  CROSS JOIN run_terminal_runs AS run ON run.passed_to = given.run_id
    AND COALESCE(run.run_key, '') = COALESCE(given.run_key, '')
  WHERE given.run_id <> given.known
)
SELECT given.heir, run.run_id,
  CASE
    WHEN run.run_id <> given.known
      THEN (SELECT input FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id)
  END AS input
FROM line AS given
CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.run_id = given.known
  OR (SELECT 1 FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id) = 1
ORDER BY COALESCE(run.turn, 0), run.started_at, run.run_id || '';

-- name: passed_to(about_to_work)
WITH RECURSIVE line (heir, known, run_key, run_id) AS (
  SELECT given.run_id, given.known, run.run_key, run.run_id
  FROM (
    SELECT run.run_id, run.run_key,
      COALESCE(
        (
          SELECT ''
          FROM run_terminal_runs AS other
          WHERE other.run_key = run.run_key
            AND other.erased_at IS NOT NULL
            AND other.passed_to IS NOT NULL
          LIMIT 1
        ),
        given.known
      ) AS known
    FROM (
      SELECT json_extract(member.value, '$.run_id') AS run_id,
        json_extract(member.value, '$.known') AS known
      FROM json_each(:heirs) AS member
    ) AS given
    CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
    WHERE run.kind IS NULL AND run.phase IS NULL
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.passed_to = given.run_id
    AND COALESCE(run.run_key, '') = COALESCE(given.run_key, '')
  UNION
  SELECT given.heir, given.known, run.run_key, run.run_id
  FROM line AS given
  CROSS JOIN run_terminal_runs AS run ON run.passed_to = given.run_id
    AND COALESCE(run.run_key, '') = COALESCE(given.run_key, '')
  WHERE given.run_id <> given.known
)
SELECT given.heir, run.run_id,
  CASE
    WHEN run.run_id <> given.known
      THEN (SELECT input FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id)
  END AS input
FROM line AS given
CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.run_id = given.known
  OR (SELECT 1 FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id) = 1
ORDER BY COALESCE(run.turn, 0), run.started_at, run.run_id || '';

-- name: passed_to(claimed_heirs)
WITH RECURSIVE line (heir, known, run_key, run_id) AS (
  SELECT given.run_id, given.known, run.run_key, run.run_id
  FROM (
    SELECT run_id, run_key, '' AS known
    FROM run_terminal_runs
    WHERE deliver_at = :now + CAST(:claim_ms AS BIGINT)
      AND sealed_at IS NOT NULL
      AND claim_token = CAST(:token AS TEXT)
      AND passed_to IS NULL
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.passed_to = given.run_id
    AND COALESCE(run.run_key, '') = COALESCE(given.run_key, '')
  UNION
  SELECT given.heir, given.known, run.run_key, run.run_id
  FROM line AS given
  CROSS JOIN run_terminal_runs AS run ON run.passed_to = given.run_id
    AND COALESCE(run.run_key, '') = COALESCE(given.run_key, '')
  WHERE given.run_id <> given.known
)
SELECT given.heir, run.run_id,
  CASE
    WHEN run.run_id <> given.known
      THEN (SELECT input FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id)
  END AS input
FROM line AS given
CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.run_id = given.known
  OR (SELECT 1 FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id) = 1
ORDER BY COALESCE(run.turn, 0), run.started_at, run.run_id || '';

-- name: own_input
SELECT input FROM run_terminal_inputs WHERE run_id = :run_id;

-- name: pass_deliveries
UPDATE run_terminal_runs
SET delivery = 'passed', deliver_at = NULL
WHERE run_id IN (
  SELECT given.run_id
  FROM (
    SELECT run_id, passed_to
    FROM run_terminal_runs
    WHERE run_id IN (SELECT value FROM json_each(:run_ids))
      AND sealed_at IS NULL
      AND delivery || '' = 'owed'
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.run_id = given.passed_to
  WHERE run.delivery IS NOT NULL
);

-- name: resumers
SELECT resumes, run_id, run_key
FROM run_terminal_runs
WHERE resumes IN (SELECT value FROM json_each(:run_ids));

-- name: lapse_overtaken
UPDATE run_terminal_runs
SET code = 'input_lapsed', requests = NULL
WHERE run_id IN (
  SELECT run_id
  FROM run_terminal_runs AS run
  WHERE run_id IN (SELECT value FROM json_each(:run_ids))
    AND sealed_by = observed
    AND COALESCE(run.code, '') = 'input_required'
    AND run.kind = 'ok'
    AND (
      SELECT other.run_id
      FROM run_terminal_runs AS other
      WHERE other.resumes = run.run_id
        AND COALESCE(other.run_key, run.run_key, '') = COALESCE(run.run_key, '')
      LIMIT 1
    ) IS NULL
    AND COALESCE(
      run.closed_by,
      (
        SELECT other.run_id
        FROM run_terminal_runs AS other
        WHERE other.resumes = run.run_id
          AND COALESCE(other.run_key, run.run_key, '') = COALESCE(run.run_key, '')
        LIMIT 1
      ),
      (
        SELECT other.run_id
        FROM run_terminal_runs AS other
        WHERE other.run_key = run.run_key
          AND other.sealed_at >= run.started_at
          AND (
            other.started_at > run.sealed_at
            OR COALESCE(
              other.turn > run.turn,
              (other.started_at, COALESCE(other.turn, 0)) > (run.started_at, COALESCE(run.turn, 0))
            )
          )
        LIMIT 1
      ),
      (
        SELECT other.run_id
        FROM run_terminal_runs AS other
        WHERE other.run_key = run.run_key
          AND other.sealed_at IS NULL
          AND (
            other.started_at > run.sealed_at
            OR COALESCE(
              other.turn > run.turn,
              (other.started_at, COALESCE(other.turn, 0)) > (run.started_at, COALESCE(run.turn, 0))
            )
          )
        LIMIT 1
      )
    ) IS NOT NULL
);

-- name: wait_for_resumers
SELECT run.run_id
FROM (
  SELECT json_extract(member.value, '$.run_id') AS run_id,
    json_extract(member.value, '$.token') AS token
  FROM json_each(:starts) AS member
) AS given
CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.start_token = given.token
  AND (
    SELECT 1
    FROM run_terminal_runs AS other
    WHERE other.run_key = run.run_key
      AND other.turn < run.turn
      AND other.resumes IS NOT NULL
      AND other.sealed_at IS NULL
    LIMIT 1
  ) = 1;
UPDATE run_terminal_runs
SET phase = 'queued'
WHERE run_id IN (
  SELECT run.run_id
  FROM (
    SELECT json_extract(member.value, '$.run_id') AS run_id,
      json_extract(member.value, '$.token') AS token
    FROM json_each(:starts) AS member
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
  WHERE run.start_token = given.token
    AND (
      SELECT 1
      FROM run_terminal_runs AS other
      WHERE other.run_key = run.run_key
        AND other.turn < run.turn
        AND other.resumes IS NOT NULL
        AND other.sealed_at IS NULL
      LIMIT 1
    ) = 1
);

-- name: close_requests
UPDATE run_terminal_runs
SET closed_by = (
  SELECT COALESCE(
    run.closed_by,
    (
      SELECT other.run_id
      FROM run_terminal_runs AS other
      WHERE other.resumes = run.run_id
        AND COALESCE(other.run_key, run.run_key, '') = COALESCE(run.run_key, '')
      LIMIT 1
    ),
    (
      SELECT other.run_id
      FROM run_terminal_runs AS other
      WHERE other.run_key = run.run_key
        AND other.sealed_at >= run.started_at
        AND (
          other.started_at > run.sealed_at
          OR COALESCE(
            other.turn > run.turn,
            (other.started_at, COALESCE(other.turn, 0)) > (run.started_at, COALESCE(run.turn, 0))
          )
        )
      LIMIT 1
    ),
    (
      SELECT other.run_id
      FROM run_terminal_runs AS other
      WHERE other.run_key = run.run_key
        AND other.sealed_at IS NULL
        AND (
          other.started_at > run.sealed_at
          OR COALESCE(
            other.turn > run.turn,
            (other.started_at, COALESCE(other.turn, 0)) > (run.started_at, COALESCE(run.turn, 0))
          )
        )
      LIMIT 1
    )
  )
  FROM run_terminal_runs AS run
  WHERE run.run_id = run_terminal_runs.run_id
)
WHERE run_id IN (
  SELECT resumes
  FROM run_terminal_runs
  WHERE run_id IN (SELECT value FROM json_each(:run_ids))
  UNION ALL
  SELECT run.run_id
  FROM (
    SELECT DISTINCT run_key
    FROM run_terminal_runs
    WHERE run_id IN (SELECT value FROM json_each(:run_ids))
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.run_key = given.run_key
    AND COALESCE(run.code, '') = 'input_required'
    AND run.closed_by IS NULL
)
  AND code || '' = 'input_required';

-- name: renew
UPDATE run_terminal_runs
SET lease_expires_at = :now + lease_ms
WHERE run_id IN (
  SELECT run_id
  FROM run_terminal_runs AS run
  WHERE run_id IN (SELECT value FROM json_each(:run_ids))
    AND sealed_at IS NULL
    AND lease_ms IS NOT NULL
    AND (
      (
        run.kind IS NULL AND run.source IS NULL
        OR CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END IS NOT NULL
      )
      AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
      AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
      AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
      AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
      AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
    )
);
SELECT run_id
FROM run_terminal_runs
WHERE run_id IN (SELECT value FROM json_each(:run_ids)) AND lease_expires_at + 0 <> :now + lease_ms;

-- name: keep_vitals
INSERT INTO run_terminal_runs AS run (
  run_id, usage, last_active_at, phase, created_at, updated_at, observed
)
SELECT id, usage, :now - silent_ms, phase, 0, 0, 0
FROM (
  SELECT json_extract(member.value, '$.id') AS id, json_extract(member.value, '$.usage') AS usage,
    json_extract(member.value, '$.silent_ms') AS silent_ms,
    json_extract(member.value, '$.phase') AS phase
  FROM json_each(:vitals) AS member
) AS given
WHERE id IN (
  SELECT run_id
  FROM run_terminal_runs AS run
  WHERE run_id IN (SELECT value FROM json_each(:run_ids))
    AND sealed_at IS NULL
    AND lease_ms IS NOT NULL
    AND (
      (
        run.kind IS NULL AND run.source IS NULL
        OR CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END IS NOT NULL
      )
      AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
      AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
      AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
      AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
      AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
    )
)
ON CONFLICT (run_id) DO UPDATE
SET usage = COALESCE(excluded.usage, run.usage),
  last_active_at = COALESCE(excluded.last_active_at, run.last_active_at),
  phase = CASE WHEN excluded.last_active_at IS NULL THEN run.phase ELSE excluded.phase END;

-- name: must_stop
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at
FROM run_terminal_runs AS run
WHERE run_id IN (SELECT value FROM json_each(:run_ids)) AND kind IS NOT NULL
ORDER BY run.run_id || '';

-- name: all_expired
SELECT run_id
FROM run_terminal_runs AS run
WHERE lease_expires_at <= :now
ORDER BY run.run_id || '';

-- name: signal_and_list(expired_of_listed)
SELECT run_id
FROM (
  SELECT run_id, 'timeout' AS kind, 'idle' AS source, 'owner lost' AS detail,
    CAST(NULL AS TEXT) AS code, CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CAST(NULL AS TEXT) AS passed_to, 1 AS seals, 0 AS is_known
  FROM run_terminal_runs AS run
  WHERE (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
    AND run_id IN (SELECT value FROM json_each(:run_ids))
    AND lease_expires_at + 0 <= :now - CAST(:spared_ms AS BIGINT)
);
INSERT INTO run_terminal_history
SELECT given.run_id, COALESCE(run.observed, 0) + 1, given.kind, given.source,
  CASE
    WHEN run.erased_at IS NULL OR given.detail IN ('shutdown', 'owner lost', 'lease lost')
      THEN given.detail
  END,
  :now
FROM (
  SELECT run_id, 'timeout' AS kind, 'idle' AS source, 'owner lost' AS detail,
    CAST(NULL AS TEXT) AS code, CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CAST(NULL AS TEXT) AS passed_to, 1 AS seals, 0 AS is_known
  FROM run_terminal_runs AS run
  WHERE (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
    AND run_id IN (SELECT value FROM json_each(:run_ids))
    AND lease_expires_at + 0 <= :now - CAST(:spared_ms AS BIGINT)
) AS given
LEFT JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);
INSERT INTO run_terminal_runs AS run (
  run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  created_at, updated_at, observed, sealed_at, sealed_by
)
SELECT run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  :now, :now, 1, CASE WHEN seals = 1 THEN :now END, CASE WHEN seals = 1 THEN 1 END
FROM (
  SELECT run_id, 'timeout' AS kind, 'idle' AS source, 'owner lost' AS detail,
    CAST(NULL AS TEXT) AS code, CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CAST(NULL AS TEXT) AS passed_to, 1 AS seals, 0 AS is_known
  FROM run_terminal_runs AS run
  WHERE (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
    AND run_id IN (SELECT value FROM json_each(:run_ids))
    AND lease_expires_at + 0 <= :now - CAST(:spared_ms AS BIGINT)
) AS given
WHERE TRUE
ON CONFLICT (run_id) DO UPDATE
SET kind = CASE
  WHEN run.sealed_at IS NULL
    AND (
      run.kind IS NULL
      OR CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END = 0
      AND CASE
        excluded.kind
        WHEN 'ok' THEN 0
        WHEN 'failed' THEN 1
        WHEN 'timeout' THEN 2
        WHEN 'aborted' THEN 3
      END + CASE
        excluded.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END > CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END
    )
    THEN excluded.kind
  ELSE run.kind
END,
  source = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN excluded.source
    ELSE run.source
  END,
  detail = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN CASE
        WHEN run.erased_at IS NULL OR excluded.detail IN ('shutdown', 'owner lost', 'lease lost')
          THEN excluded.detail
      END
    ELSE run.detail
  END,
  updated_at = CASE WHEN run.sealed_at IS NULL THEN excluded.updated_at ELSE run.updated_at END,
  observed = run.observed + 1, sealed_at = COALESCE(run.sealed_at, excluded.sealed_at),
  sealed_by = COALESCE(run.sealed_by, run.observed + excluded.sealed_by),
  lease_expires_at = CASE WHEN excluded.sealed_at IS NULL THEN run.lease_expires_at END,
  event_count = CASE WHEN run.sealed_at IS NULL THEN excluded.event_count ELSE run.event_count END,
  usage = CASE
    WHEN run.sealed_at IS NULL THEN COALESCE(excluded.usage, run.usage) ELSE run.usage
  END,
  code = CASE
    WHEN excluded.code IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.code
    ELSE run.code
  END,
  retry_after_ms = CASE
    WHEN excluded.retry_after_ms IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.retry_after_ms
    ELSE run.retry_after_ms
  END,
  requests = CASE
    WHEN run.erased_at IS NULL
      THEN CASE
        WHEN excluded.requests IS NOT NULL
          AND run.sealed_at IS NULL
          AND (
            run.sealed_at IS NULL
            AND (
              run.kind IS NULL
              OR CASE
                run.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END = 0
              AND CASE
                excluded.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END + CASE
                excluded.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END > CASE
                run.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END
            )
            OR run.kind = excluded.kind
            AND run.source = excluded.source
            AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
          )
          THEN excluded.requests
        ELSE run.requests
      END
  END,
  passed_to = CASE
    WHEN excluded.passed_to IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.passed_to
    ELSE run.passed_to
  END
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);

-- name: look_at_awaited
SELECT run_id,
  CASE
    WHEN run.lease_expires_at <= :now OR run.lease_expires_at IS NOT NULL AND FALSE THEN 1 ELSE 0
  END AS needs_attention,
  CASE
    WHEN sealed_at IS NULL
      AND (
        (
          run.kind IS NULL AND run.source IS NULL
          OR CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END IS NOT NULL
        )
        AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
        AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
        AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
        AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
        AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
      )
      THEN 0
    ELSE 1
  END AS has_ended
FROM run_terminal_runs AS run
WHERE run_id IN (SELECT value FROM json_each(:run_ids));

-- name: look_ahead
SELECT run.run_id,
  CASE
    WHEN run.lease_expires_at <= :now OR run.lease_expires_at IS NOT NULL AND FALSE THEN 1 ELSE 0
  END AS needs_attention,
  given.run_id AS waiter
FROM (
  SELECT given.run_id,
    CASE
      WHEN (
        SELECT 1
        FROM run_terminal_runs AS run
        WHERE run.run_key = given.run_key AND run.sealed_at IS NULL AND run.run_id <> given.run_id
        LIMIT 1
      ) = 1
        THEN (
          SELECT run.run_id
          FROM run_terminal_runs AS run
          WHERE run.run_key = given.run_key
            AND run.run_key IS NOT NULL
            AND (run.sealed_at IS NULL OR run.deliver_at IS NOT NULL)
            AND COALESCE(run.turn, 0) < given.turn + 0
            AND run.sealed_at IS NULL
            AND (
              (
                (
                  run.kind IS NULL AND run.source IS NULL
                  OR CASE
                    run.kind
                    WHEN 'ok' THEN 0
                    WHEN 'failed' THEN 1
                    WHEN 'timeout' THEN 2
                    WHEN 'aborted' THEN 3
                  END + CASE
                    run.source
                    WHEN 'completion' THEN 0
                    WHEN 'idle' THEN 0
                    WHEN 'provider' THEN 0
                    WHEN 'run_budget' THEN 1
                    WHEN 'external' THEN 1
                    WHEN 'superseded' THEN 1
                  END IS NOT NULL
                )
                AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
                AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
                AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
                AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
                AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
              )
              OR run.lease_expires_at > :now
            )
          ORDER BY COALESCE(run.turn, 0) DESC LIMIT 1
        )
    END AS blocker
  FROM run_terminal_runs AS given
  WHERE given.run_id IN (SELECT value FROM json_each(:run_ids))
) AS given
CROSS JOIN run_terminal_runs AS run ON run.run_id = given.blocker;

-- name: signal(expired_ahead)
INSERT INTO run_terminal_history
SELECT given.run_id, COALESCE(run.observed, 0) + 1, given.kind, given.source,
  CASE
    WHEN run.erased_at IS NULL OR given.detail IN ('shutdown', 'owner lost', 'lease lost')
      THEN given.detail
  END,
  :now
FROM (
  SELECT run_id, 'timeout' AS kind, 'idle' AS source, 'owner lost' AS detail,
    CAST(NULL AS TEXT) AS code, CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CAST(NULL AS TEXT) AS passed_to, 1 AS seals, 0 AS is_known
  FROM run_terminal_runs AS run
  WHERE (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
    AND run_id IN (
      SELECT run.run_id
      FROM (
        SELECT run_key, turn
        FROM run_terminal_runs
        WHERE run_id IN (SELECT value FROM json_each(:run_ids))
      ) AS given
      CROSS JOIN run_terminal_runs AS run ON run.run_key = given.run_key AND run.sealed_at IS NULL
      WHERE COALESCE(run.turn, 0) < given.turn
        AND run.lease_expires_at + 0 <= :now - CAST(:spared_ms AS BIGINT)
      LIMIT 500
    )
    AND lease_expires_at + 0 <= :now - CAST(:spared_ms AS BIGINT)
) AS given
LEFT JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);
INSERT INTO run_terminal_runs AS run (
  run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  created_at, updated_at, observed, sealed_at, sealed_by
)
SELECT run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  :now, :now, 1, CASE WHEN seals = 1 THEN :now END, CASE WHEN seals = 1 THEN 1 END
FROM (
  SELECT run_id, 'timeout' AS kind, 'idle' AS source, 'owner lost' AS detail,
    CAST(NULL AS TEXT) AS code, CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CAST(NULL AS TEXT) AS passed_to, 1 AS seals, 0 AS is_known
  FROM run_terminal_runs AS run
  WHERE (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
    AND run_id IN (
      SELECT run.run_id
      FROM (
        SELECT run_key, turn
        FROM run_terminal_runs
        WHERE run_id IN (SELECT value FROM json_each(:run_ids))
      ) AS given
      CROSS JOIN run_terminal_runs AS run ON run.run_key = given.run_key AND run.sealed_at IS NULL
      WHERE COALESCE(run.turn, 0) < given.turn
        AND run.lease_expires_at + 0 <= :now - CAST(:spared_ms AS BIGINT)
      LIMIT 500
    )
    AND lease_expires_at + 0 <= :now - CAST(:spared_ms AS BIGINT)
) AS given
WHERE TRUE
ON CONFLICT (run_id) DO UPDATE
SET kind = CASE
  WHEN run.sealed_at IS NULL
    AND (
      run.kind IS NULL
      OR CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END = 0
      AND CASE
        excluded.kind
        WHEN 'ok' THEN 0
        WHEN 'failed' THEN 1
        WHEN 'timeout' THEN 2
        WHEN 'aborted' THEN 3
      END + CASE
        excluded.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END > CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END
    )
    THEN excluded.kind
  ELSE run.kind
END,
  source = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN excluded.source
    ELSE run.source
  END,
  detail = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN CASE
        WHEN run.erased_at IS NULL OR excluded.detail IN ('shutdown', 'owner lost', 'lease lost')
          THEN excluded.detail
      END
    ELSE run.detail
  END,
  updated_at = CASE WHEN run.sealed_at IS NULL THEN excluded.updated_at ELSE run.updated_at END,
  observed = run.observed + 1, sealed_at = COALESCE(run.sealed_at, excluded.sealed_at),
  sealed_by = COALESCE(run.sealed_by, run.observed + excluded.sealed_by),
  lease_expires_at = CASE WHEN excluded.sealed_at IS NULL THEN run.lease_expires_at END,
  event_count = CASE WHEN run.sealed_at IS NULL THEN excluded.event_count ELSE run.event_count END,
  usage = CASE
    WHEN run.sealed_at IS NULL THEN COALESCE(excluded.usage, run.usage) ELSE run.usage
  END,
  code = CASE
    WHEN excluded.code IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.code
    ELSE run.code
  END,
  retry_after_ms = CASE
    WHEN excluded.retry_after_ms IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.retry_after_ms
    ELSE run.retry_after_ms
  END,
  requests = CASE
    WHEN run.erased_at IS NULL
      THEN CASE
        WHEN excluded.requests IS NOT NULL
          AND run.sealed_at IS NULL
          AND (
            run.sealed_at IS NULL
            AND (
              run.kind IS NULL
              OR CASE
                run.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END = 0
              AND CASE
                excluded.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END + CASE
                excluded.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END > CASE
                run.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END
            )
            OR run.kind = excluded.kind
            AND run.source = excluded.source
            AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
          )
          THEN excluded.requests
        ELSE run.requests
      END
  END,
  passed_to = CASE
    WHEN excluded.passed_to IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.passed_to
    ELSE run.passed_to
  END
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);

-- name: held_before
SELECT run_id
FROM run_terminal_runs
WHERE run_id IN (SELECT value FROM json_each(:run_ids))
  AND claim_token || ' ' || run_id IN (SELECT value FROM json_each(:claims));

-- name: settle
UPDATE run_terminal_runs
SET delivery = CAST(:state AS TEXT), deliver_at = :now + CAST(:delay_ms AS BIGINT),
  delivery_error = CAST(:error AS TEXT),
  attempts = attempts - COALESCE(CAST(:unspent AS INTEGER), 0),
  progress = CASE WHEN CAST(:state AS TEXT) <> 'delivered' THEN progress END, claim_token = NULL
WHERE run_id IN (
  SELECT run_id
  FROM run_terminal_runs
  WHERE run_id IN (SELECT value FROM json_each(:run_ids))
    AND claim_token || ' ' || run_id IN (SELECT value FROM json_each(:claims))
);

-- name: held
SELECT run_id
FROM run_terminal_runs
WHERE run_id IN (SELECT value FROM json_each(:run_ids))
  AND claim_token || ' ' || run_id IN (SELECT value FROM json_each(:claims));

-- name: signal(expired_with_deliveries)
INSERT INTO run_terminal_history
SELECT given.run_id, COALESCE(run.observed, 0) + 1, given.kind, given.source,
  CASE
    WHEN run.erased_at IS NULL OR given.detail IN ('shutdown', 'owner lost', 'lease lost')
      THEN given.detail
  END,
  :now
FROM (
  SELECT run_id, 'timeout' AS kind, 'idle' AS source, 'owner lost' AS detail,
    CAST(NULL AS TEXT) AS code, CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CAST(NULL AS TEXT) AS passed_to, 1 AS seals, 0 AS is_known
  FROM run_terminal_runs AS run
  WHERE (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
    AND lease_expires_at <= :now - CAST(:spared_ms AS BIGINT)
    AND delivery = 'owed'
  ORDER BY lease_expires_at, run_id LIMIT 500
) AS given
LEFT JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);
INSERT INTO run_terminal_runs AS run (
  run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  created_at, updated_at, observed, sealed_at, sealed_by
)
SELECT run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  :now, :now, 1, CASE WHEN seals = 1 THEN :now END, CASE WHEN seals = 1 THEN 1 END
FROM (
  SELECT run_id, 'timeout' AS kind, 'idle' AS source, 'owner lost' AS detail,
    CAST(NULL AS TEXT) AS code, CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CAST(NULL AS TEXT) AS passed_to, 1 AS seals, 0 AS is_known
  FROM run_terminal_runs AS run
  WHERE (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
    AND lease_expires_at <= :now - CAST(:spared_ms AS BIGINT)
    AND delivery = 'owed'
  ORDER BY lease_expires_at, run_id LIMIT 500
) AS given
WHERE TRUE
ON CONFLICT (run_id) DO UPDATE
SET kind = CASE
  WHEN run.sealed_at IS NULL
    AND (
      run.kind IS NULL
      OR CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END = 0
      AND CASE
        excluded.kind
        WHEN 'ok' THEN 0
        WHEN 'failed' THEN 1
        WHEN 'timeout' THEN 2
        WHEN 'aborted' THEN 3
      END + CASE
        excluded.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END > CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END
    )
    THEN excluded.kind
  ELSE run.kind
END,
  source = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN excluded.source
    ELSE run.source
  END,
  detail = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN CASE
        WHEN run.erased_at IS NULL OR excluded.detail IN ('shutdown', 'owner lost', 'lease lost')
          THEN excluded.detail
      END
    ELSE run.detail
  END,
  updated_at = CASE WHEN run.sealed_at IS NULL THEN excluded.updated_at ELSE run.updated_at END,
  observed = run.observed + 1, sealed_at = COALESCE(run.sealed_at, excluded.sealed_at),
  sealed_by = COALESCE(run.sealed_by, run.observed + excluded.sealed_by),
  lease_expires_at = CASE WHEN excluded.sealed_at IS NULL THEN run.lease_expires_at END,
  event_count = CASE WHEN run.sealed_at IS NULL THEN excluded.event_count ELSE run.event_count END,
  usage = CASE
    WHEN run.sealed_at IS NULL THEN COALESCE(excluded.usage, run.usage) ELSE run.usage
  END,
  code = CASE
    WHEN excluded.code IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.code
    ELSE run.code
  END,
  retry_after_ms = CASE
    WHEN excluded.retry_after_ms IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.retry_after_ms
    ELSE run.retry_after_ms
  END,
  requests = CASE
    WHEN run.erased_at IS NULL
      THEN CASE
        WHEN excluded.requests IS NOT NULL
          AND run.sealed_at IS NULL
          AND (
            run.sealed_at IS NULL
            AND (
              run.kind IS NULL
              OR CASE
                run.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END = 0
              AND CASE
                excluded.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END + CASE
                excluded.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END > CASE
                run.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END
            )
            OR run.kind = excluded.kind
            AND run.source = excluded.source
            AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
          )
          THEN excluded.requests
        ELSE run.requests
      END
  END,
  passed_to = CASE
    WHEN excluded.passed_to IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.passed_to
    ELSE run.passed_to
  END
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);

-- name: claim_deliveries
UPDATE run_terminal_runs
SET deliver_at = started_at
WHERE run_id IN (
  SELECT run_id
  FROM run_terminal_runs
  WHERE run_id IN (
    SELECT COALESCE(
      (
        SELECT other.run_id
        FROM run_terminal_runs AS other
        WHERE other.run_key = run.run_key
          AND other.run_key IS NOT NULL
          AND (other.sealed_at IS NULL OR other.deliver_at IS NOT NULL)
          AND COALESCE(other.turn, 0) < run.turn + 0
          AND other.delivery = 'owed'
        ORDER BY COALESCE(other.turn, 0) LIMIT 1
      ),
      run.run_id
    )
    FROM run_terminal_runs AS run
    WHERE deliver_at = -100000000000001 AND sealed_at IS NOT NULL
  )
    AND deliver_at + 0 <= -100000000000001
);
UPDATE run_terminal_runs
SET delivery = CASE WHEN attempts >= CAST(:max_attempts AS BIGINT) THEN 'parked' ELSE 'owed' END,
  delivery_error = CASE
    WHEN attempts >= CAST(:max_attempts AS BIGINT) AND claim_token IS NOT NULL
      THEN 'its last claim ran out'
    ELSE delivery_error
  END,
  deliver_at = CASE
    WHEN NOT attempts >= CAST(:max_attempts AS BIGINT) THEN :now + CAST(:claim_ms AS BIGINT)
  END,
  claim_token = CASE
    WHEN NOT attempts >= CAST(:max_attempts AS BIGINT) THEN CAST(:token AS TEXT)
  END,
  attempts = CASE
    WHEN attempts >= CAST(:max_attempts AS BIGINT) THEN attempts ELSE attempts + 1
  END
WHERE run_id IN (
  SELECT run_id
  FROM run_terminal_runs AS run
  WHERE deliver_at > -100000000000001
    AND deliver_at <= :now
    AND sealed_at IS NOT NULL
    AND (
      (
        run.kind IS NULL AND run.source IS NULL
        OR CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END IS NOT NULL
      )
      AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
      AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
      AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
      AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
      AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
    )
    AND (
      SELECT other.run_id
      FROM run_terminal_runs AS other
      WHERE other.run_key = run.run_key
        AND other.run_key IS NOT NULL
        AND (other.sealed_at IS NULL OR other.deliver_at IS NOT NULL)
        AND COALESCE(other.turn, 0) < run.turn + 0
        AND other.delivery = 'owed'
      ORDER BY COALESCE(other.turn, 0) LIMIT 1
    ) IS NULL
  ORDER BY deliver_at, run_id LIMIT CAST(:limit AS BIGINT)
);
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at,
  run.output_is_json, run.output_is_missing, run.requests AS requests,
  (SELECT output FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id) AS output,
  (SELECT is_cut FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id) AS is_cut,
  CASE
    WHEN run.keep_events_ms IS NOT NULL AND run.sealed_at IS NOT NULL AND run.event_count IS NULL
      THEN (
        SELECT group_concat('[' || last_number || ',' || events || ']', ',')
        FROM run_terminal_events AS stored
        WHERE stored.run_id = run.run_id
      )
  END AS log,
  run.progress,
  CASE
    WHEN run.passed_to IS NULL
      THEN (SELECT input FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id)
  END AS input,
  CASE
    WHEN COALESCE(run.code, '') = 'input_required'
      AND run.kind = 'ok'
      AND (
        SELECT other.run_id
        FROM run_terminal_runs AS other
        WHERE other.resumes = run.run_id
          AND COALESCE(other.run_key, run.run_key, '') = COALESCE(run.run_key, '')
        LIMIT 1
      ) IS NULL
      AND COALESCE(
        run.closed_by,
        (
          SELECT other.run_id
          FROM run_terminal_runs AS other
          WHERE other.resumes = run.run_id
            AND COALESCE(other.run_key, run.run_key, '') = COALESCE(run.run_key, '')
          LIMIT 1
        ),
        (
          SELECT other.run_id
          FROM run_terminal_runs AS other
          WHERE other.run_key = run.run_key
            AND other.sealed_at >= run.started_at
            AND (
              other.started_at > run.sealed_at
              OR COALESCE(
                other.turn > run.turn,
                (
                  other.started_at, COALESCE(other.turn, 0)
                ) > (run.started_at, COALESCE(run.turn, 0))
              )
            )
          LIMIT 1
        ),
        (
          SELECT other.run_id
          FROM run_terminal_runs AS other
          WHERE other.run_key = run.run_key
            AND other.sealed_at IS NULL
            AND (
              other.started_at > run.sealed_at
              OR COALESCE(
                other.turn > run.turn,
                (
                  other.started_at, COALESCE(other.turn, 0)
                ) > (run.started_at, COALESCE(run.turn, 0))
              )
            )
          LIMIT 1
        )
      ) IS NOT NULL
      THEN 1
  END AS has_lapsed
FROM run_terminal_runs AS run
WHERE deliver_at = :now + CAST(:claim_ms AS BIGINT)
  AND sealed_at IS NOT NULL
  AND claim_token = CAST(:token AS TEXT)
ORDER BY run.run_id || '';
UPDATE run_terminal_runs
SET deliver_at = -100000000000001
WHERE run_id IN (
  SELECT run_id
  FROM run_terminal_runs AS run
  WHERE deliver_at > -100000000000001
    AND sealed_at IS NOT NULL
    AND deliver_at <= COALESCE(
      (
        SELECT deliver_at
        FROM run_terminal_runs AS run
        WHERE deliver_at > -100000000000001
          AND deliver_at <= :now
          AND sealed_at IS NOT NULL
          AND (
            (
              run.kind IS NULL AND run.source IS NULL
              OR CASE
                run.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END + CASE
                run.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END IS NOT NULL
            )
            AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
            AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
            AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
            AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
            AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
          )
          AND (
            SELECT other.run_id
            FROM run_terminal_runs AS other
            WHERE other.run_key = run.run_key
              AND other.run_key IS NOT NULL
              AND (other.sealed_at IS NULL OR other.deliver_at IS NOT NULL)
              AND COALESCE(other.turn, 0) < run.turn + 0
              AND other.delivery = 'owed'
            ORDER BY COALESCE(other.turn, 0) LIMIT 1
          ) IS NULL
        ORDER BY 1 LIMIT 1
      ),
      :now
    )
    AND deliver_at + 0 = started_at
    AND (
      SELECT other.run_id
      FROM run_terminal_runs AS other
      WHERE other.run_key = run.run_key
        AND other.run_key IS NOT NULL
        AND (other.sealed_at IS NULL OR other.deliver_at IS NOT NULL)
        AND COALESCE(other.turn, 0) < run.turn + 0
        AND other.delivery = 'owed'
      ORDER BY COALESCE(other.turn, 0) LIMIT 1
    ) IS NOT NULL
  ORDER BY deliver_at LIMIT 5000
);
UPDATE run_terminal_runs
SET deliver_at = -100000000000002
WHERE run_id IN (
  SELECT run_id
  FROM run_terminal_runs
  WHERE run_id IN (
    SELECT run_id
    FROM (
      SELECT run_id, turn, max(turn) OVER (PARTITION BY run_key || '') AS last
      FROM run_terminal_runs AS run
      WHERE deliver_at = -100000000000001 AND sealed_at IS NOT NULL
    ) AS ranked
    WHERE turn < last
  )
    AND deliver_at + 0 = -100000000000001
);

-- name: unpark
SELECT run_id
FROM run_terminal_runs
WHERE run_id IN (SELECT value FROM json_each(:run_ids)) AND delivery || '' = 'parked';
UPDATE run_terminal_runs
SET delivery = CAST(:state AS TEXT),
  deliver_at = CASE WHEN CAST(:state AS TEXT) = 'owed' THEN :now END,
  attempts = CASE WHEN CAST(:state AS TEXT) = 'owed' THEN 0 ELSE attempts END
WHERE run_id IN (SELECT value FROM json_each(:run_ids)) AND delivery || '' = 'parked';

-- name: save_progress
UPDATE run_terminal_runs
SET progress = CAST(:progress AS TEXT)
WHERE run_id IN (
  SELECT run_id
  FROM run_terminal_runs
  WHERE run_id IN (SELECT value FROM json_each(:run_ids))
    AND claim_token || ' ' || run_id IN (SELECT value FROM json_each(:claims))
);

-- name: append_events
INSERT INTO run_terminal_events
SELECT run_id, last_number, events
FROM (
  SELECT json_extract(member.value, '$.run_id') AS run_id,
    json_extract(member.value, '$.follows') AS follows,
    json_extract(member.value, '$.last_number') AS last_number,
    json_extract(member.value, '$.events') AS events
  FROM json_each(:rows) AS member
) AS given
WHERE follows <= COALESCE(
  (SELECT max(last_number) FROM run_terminal_events AS stored WHERE stored.run_id = given.run_id),
  0
)
  AND (
    SELECT 1
    FROM run_terminal_runs AS run
    WHERE run.run_id = given.run_id AND run.sealed_at IS NULL AND run.keep_events_ms IS NOT NULL
  ) = 1
ON CONFLICT DO NOTHING;
SELECT run.run_id,
  COALESCE(
    (SELECT max(last_number) FROM run_terminal_events AS stored WHERE stored.run_id = run.run_id),
    0
  ) AS stored,
  CASE
    WHEN COALESCE(
      (SELECT read_until FROM run_terminal_readers AS reader WHERE reader.run_id = run.run_id), 0
    ) > :now
      THEN 1
    ELSE 0
  END AS is_read
FROM json_each(:run_ids) AS given
CROSS JOIN run_terminal_runs AS run ON run.run_id = given.value
  AND run.sealed_at IS NULL
  AND run.keep_events_ms IS NOT NULL;

-- name: look_at_read
SELECT run.run_id, run.run_key,
  CASE
    WHEN run.sealed_at IS NOT NULL
      OR NOT (
        (
          run.kind IS NULL AND run.source IS NULL
          OR CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END IS NOT NULL
        )
        AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
        AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
        AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
        AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
        AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
      )
      THEN 1 + COALESCE(
        run.event_count,
        (
          SELECT max(last_number)
          FROM run_terminal_events AS stored
          WHERE stored.run_id = run.run_id
        ),
        0
      )
  END AS end_number,
  CASE WHEN run.sealed_at + run.keep_events_ms <= :now THEN 1 ELSE 0 END AS has_expired,
  CASE
    WHEN run.sealed_at IS NULL
      AND run.keep_events_ms IS NOT NULL
      AND COALESCE(
        (SELECT read_until FROM run_terminal_readers AS reader WHERE reader.run_id = run.run_id), 0
      ) < :now + 5000
      THEN 1
    ELSE CASE
      WHEN run.lease_expires_at <= :now OR run.lease_expires_at IS NOT NULL AND FALSE THEN 1 ELSE 0
    END
  END AS needs_attention
FROM json_each(:run_ids) AS given
CROSS JOIN run_terminal_runs AS run ON run.run_id = given.value
  AND COALESCE(run.started_at, run.sealed_at) IS NOT NULL;

-- name: read_events
SELECT given.place, stored.last_number, stored.events
FROM (
  SELECT json_extract(member.value, '$.place') AS place,
    json_extract(member.value, '$.run_id') AS run_id, json_extract(member.value, '$.seen') AS seen
  FROM json_each(:positions) AS member
) AS given
CROSS JOIN run_terminal_events AS stored ON stored.run_id = given.run_id
  AND stored.last_number > given.seen
  AND stored.last_number <= given.seen + CAST(:window AS BIGINT);

-- name: mark_read
INSERT INTO run_terminal_readers
SELECT run_id, :now + 10000
FROM (
  SELECT run_id
  FROM run_terminal_runs AS run
  WHERE run_id IN (SELECT value FROM json_each(:run_ids))
    AND run.sealed_at IS NULL
    AND run.keep_events_ms IS NOT NULL
  ORDER BY run.run_id || ''
) AS listed
WHERE TRUE
ON CONFLICT (run_id) DO UPDATE
SET read_until = excluded.read_until;

-- name: started_run
SELECT run_id, run_key
FROM run_terminal_runs AS run
WHERE run_id = :run_id AND COALESCE(run.started_at, run.sealed_at) IS NOT NULL;

-- name: reply_of_key
SELECT run_id, run_key
FROM (
  SELECT run_id, run_key, kind, turn, started_at
  FROM run_terminal_runs AS run
  WHERE run_key = :key AND sealed_at IS NULL
  UNION ALL
  SELECT run_id, run_key, kind, turn, started_at
  FROM run_terminal_runs AS run
  WHERE run_key = :key AND sealed_at >= :now - CAST(:ended_within_ms AS BIGINT)
) AS run
ORDER BY kind IS NOT NULL,
CASE WHEN kind IS NULL THEN COALESCE(run.turn, 0) ELSE -COALESCE(run.turn, 0) END, started_at DESC,
run_id
LIMIT 1;

-- name: expired_logs
SELECT run_id, event_count,
  (
    SELECT max(last_number) FROM run_terminal_events AS stored WHERE stored.run_id = run.run_id
  ) AS stored
FROM run_terminal_runs AS run
WHERE keep_events_ms IS NOT NULL AND sealed_at IS NOT NULL AND sealed_at + keep_events_ms <= :now
ORDER BY sealed_at + keep_events_ms LIMIT 500;

-- name: expire_logs
SELECT run_id
FROM run_terminal_runs
WHERE run_id IN (SELECT value FROM json_each(:run_ids)) AND sealed_at + keep_events_ms + 0 <= :now;
UPDATE run_terminal_runs
SET keep_events_ms = NULL,
  event_count = COALESCE(
    event_count,
    (
      SELECT max(last_number)
      FROM run_terminal_events AS stored
      WHERE stored.run_id = run_terminal_runs.run_id
    )
  )
WHERE run_id IN (
  SELECT run_id
  FROM run_terminal_runs
  WHERE run_id IN (SELECT value FROM json_each(:run_ids))
    AND sealed_at + keep_events_ms + 0 <= :now
);
INSERT INTO run_terminal_outputs
SELECT *
FROM (
  SELECT json_extract(member.value, '$.run_id') AS run_id,
    json_extract(member.value, '$.output') AS output,
    json_extract(member.value, '$.is_cut') AS is_cut
  FROM json_each(:outputs) AS member
) AS given
WHERE run_id IN (
  SELECT run_id
  FROM run_terminal_runs
  WHERE run_id IN (SELECT value FROM json_each(:run_ids)) AND keep_events_ms IS NULL
)
  AND NOT (
    run_id IN (
      SELECT run_id
      FROM run_terminal_runs
      WHERE run_id IN (SELECT value FROM json_each(:run_ids)) AND erased_at IS NOT NULL
    )
  )
ON CONFLICT DO NOTHING;
DELETE
FROM run_terminal_events
WHERE run_id IN (
  SELECT run_id
  FROM run_terminal_runs
  WHERE run_id IN (SELECT value FROM json_each(:run_ids)) AND keep_events_ms IS NULL
);
DELETE
FROM run_terminal_readers
WHERE run_id IN (
  SELECT run_id
  FROM run_terminal_runs
  WHERE run_id IN (SELECT value FROM json_each(:run_ids)) AND keep_events_ms IS NULL
);

-- name: get
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at
FROM run_terminal_runs AS run
WHERE run_id = :run_id;

-- name: outcomes
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at,
  run.output_is_json, run.output_is_missing, run.requests AS requests,
  (SELECT output FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id) AS output,
  (SELECT is_cut FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id) AS is_cut,
  CASE
    WHEN run.keep_events_ms IS NOT NULL AND run.sealed_at IS NOT NULL AND run.event_count IS NULL
      THEN (
        SELECT group_concat('[' || last_number || ',' || events || ']', ',')
        FROM run_terminal_events AS stored
        WHERE stored.run_id = run.run_id
      )
  END AS log
FROM run_terminal_runs AS run
WHERE run_id IN (SELECT value FROM json_each(:run_ids));

-- name: owed_since
SELECT min(run.sealed_at + 0) AS sealed_at
FROM run_terminal_runs AS run
WHERE run.deliver_at > -9007199254740991 AND run.sealed_at IS NOT NULL;

-- name: page(by_time)
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at,
  run.output_is_json, run.output_is_missing,
  CASE WHEN CAST(:with_outcomes AS INTEGER) = 1 THEN run.requests END AS requests,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT output FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS output,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT is_cut FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS is_cut,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN CASE
        WHEN run.keep_events_ms IS NOT NULL
          AND run.sealed_at IS NOT NULL
          AND run.event_count IS NULL
          THEN (
            SELECT group_concat('[' || last_number || ',' || events || ']', ',')
            FROM run_terminal_events AS stored
            WHERE stored.run_id = run.run_id
          )
      END
  END AS log
FROM (
  SELECT run.*
  FROM run_terminal_runs AS run
  WHERE run.created_at >= CAST(:since AS BIGINT)
    AND (run.created_at, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
    AND run.created_at + 0 >= CAST(:since AS BIGINT)
    AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
    AND (
      CAST(:statuses AS TEXT) IS NULL
      OR CASE
        COALESCE(run.kind, '')
        WHEN '' THEN 'running'
        WHEN 'ok' THEN 'success'
        WHEN 'failed' THEN 'failure'
        WHEN 'timeout' THEN 'timeout'
        WHEN 'aborted' THEN 'cancelled'
      END IN (SELECT value FROM json_each(:statuses))
    )
    AND (
      CAST(:reasons AS TEXT) IS NULL
      OR CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END IN (SELECT value FROM json_each(:reasons))
    )
    AND (
      CAST(:endings AS TEXT) IS NULL
      OR CASE
        CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
        WHEN 'completed'
          THEN CASE
            WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
          END
        WHEN 'cancelled'
          THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
        WHEN 'failed'
          THEN CASE
            WHEN run.code NOT IN (
              'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
            )
              THEN run.code
            WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
            ELSE 'failed'
          END
        WHEN 'aborted' THEN 'aborted'
        WHEN 'hard_timeout' THEN 'hard_timeout'
      END IN (SELECT value FROM json_each(:endings))
    )
    AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
    AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
    AND (
      CAST(:model AS TEXT) IS NULL
      OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
    )
    AND (
      CAST(:silent_ms AS BIGINT) IS NULL
      OR CASE
        WHEN run.lease_expires_at <= :now THEN :now
        WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
      END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
    )
    AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
    AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
    AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
    AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
    AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
    AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
    AND (
      CAST(:tags AS TEXT) IS NULL
      OR (
        SELECT 1
        FROM (
          SELECT json_extract(member.value, '$.name') AS name,
            json_extract(member.value, '$.value') AS value
          FROM json_each(:tags) AS member
        ) AS wanted
        WHERE (
          SELECT 1
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
        ) IS NULL
        LIMIT 1
      ) IS NULL
    )
  ORDER BY run.created_at DESC, run.run_id DESC LIMIT CAST(:limit AS BIGINT)
) AS run
ORDER BY run.created_at DESC, run.run_id DESC;

-- name: page(by_key)
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at,
  run.output_is_json, run.output_is_missing,
  CASE WHEN CAST(:with_outcomes AS INTEGER) = 1 THEN run.requests END AS requests,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT output FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS output,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT is_cut FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS is_cut,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN CASE
        WHEN run.keep_events_ms IS NOT NULL
          AND run.sealed_at IS NOT NULL
          AND run.event_count IS NULL
          THEN (
            SELECT group_concat('[' || last_number || ',' || events || ']', ',')
            FROM run_terminal_events AS stored
            WHERE stored.run_id = run.run_id
          )
      END
  END AS log
FROM (
  SELECT run.*
  FROM run_terminal_runs AS run
  WHERE run.run_key = CAST(:key AS TEXT)
    AND run.created_at + 0 >= CAST(:since AS BIGINT)
    AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
    AND (
      CAST(:statuses AS TEXT) IS NULL
      OR CASE
        COALESCE(run.kind, '')
        WHEN '' THEN 'running'
        WHEN 'ok' THEN 'success'
        WHEN 'failed' THEN 'failure'
        WHEN 'timeout' THEN 'timeout'
        WHEN 'aborted' THEN 'cancelled'
      END IN (SELECT value FROM json_each(:statuses))
    )
    AND (
      CAST(:reasons AS TEXT) IS NULL
      OR CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END IN (SELECT value FROM json_each(:reasons))
    )
    AND (
      CAST(:endings AS TEXT) IS NULL
      OR CASE
        CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
        WHEN 'completed'
          THEN CASE
            WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
          END
        WHEN 'cancelled'
          THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
        WHEN 'failed'
          THEN CASE
            WHEN run.code NOT IN (
              'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
            )
              THEN run.code
            WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
            ELSE 'failed'
          END
        WHEN 'aborted' THEN 'aborted'
        WHEN 'hard_timeout' THEN 'hard_timeout'
      END IN (SELECT value FROM json_each(:endings))
    )
    AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
    AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
    AND (
      CAST(:model AS TEXT) IS NULL
      OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
    )
    AND (
      CAST(:silent_ms AS BIGINT) IS NULL
      OR CASE
        WHEN run.lease_expires_at <= :now THEN :now
        WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
      END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
    )
    AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
    AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
    AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
    AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
    AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
    AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
    AND (
      CAST(:tags AS TEXT) IS NULL
      OR (
        SELECT 1
        FROM (
          SELECT json_extract(member.value, '$.name') AS name,
            json_extract(member.value, '$.value') AS value
          FROM json_each(:tags) AS member
        ) AS wanted
        WHERE (
          SELECT 1
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
        ) IS NULL
        LIMIT 1
      ) IS NULL
    )
  ORDER BY run.created_at + 0 DESC, run.run_id DESC LIMIT CAST(:limit AS BIGINT)
) AS run
ORDER BY run.created_at DESC, run.run_id DESC;

-- name: page(by_open_key)
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at,
  run.output_is_json, run.output_is_missing,
  CASE WHEN CAST(:with_outcomes AS INTEGER) = 1 THEN run.requests END AS requests,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT output FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS output,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT is_cut FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS is_cut,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN CASE
        WHEN run.keep_events_ms IS NOT NULL
          AND run.sealed_at IS NOT NULL
          AND run.event_count IS NULL
          THEN (
            SELECT group_concat('[' || last_number || ',' || events || ']', ',')
            FROM run_terminal_events AS stored
            WHERE stored.run_id = run.run_id
          )
      END
  END AS log
FROM (
  SELECT run.*
  FROM run_terminal_runs AS run
  WHERE run.run_key = CAST(:key AS TEXT)
    AND run.created_at + 0 >= CAST(:since AS BIGINT)
    AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
    AND (
      CAST(:statuses AS TEXT) IS NULL
      OR CASE
        COALESCE(run.kind, '')
        WHEN '' THEN 'running'
        WHEN 'ok' THEN 'success'
        WHEN 'failed' THEN 'failure'
        WHEN 'timeout' THEN 'timeout'
        WHEN 'aborted' THEN 'cancelled'
      END IN (SELECT value FROM json_each(:statuses))
    )
    AND (
      CAST(:reasons AS TEXT) IS NULL
      OR CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END IN (SELECT value FROM json_each(:reasons))
    )
    AND (
      CAST(:endings AS TEXT) IS NULL
      OR CASE
        CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
        WHEN 'completed'
          THEN CASE
            WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
          END
        WHEN 'cancelled'
          THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
        WHEN 'failed'
          THEN CASE
            WHEN run.code NOT IN (
              'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
            )
              THEN run.code
            WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
            ELSE 'failed'
          END
        WHEN 'aborted' THEN 'aborted'
        WHEN 'hard_timeout' THEN 'hard_timeout'
      END IN (SELECT value FROM json_each(:endings))
    )
    AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
    AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
    AND (
      CAST(:model AS TEXT) IS NULL
      OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
    )
    AND (
      CAST(:silent_ms AS BIGINT) IS NULL
      OR CASE
        WHEN run.lease_expires_at <= :now THEN :now
        WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
      END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
    )
    AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
    AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
    AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
    AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
    AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
    AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
    AND (
      CAST(:tags AS TEXT) IS NULL
      OR (
        SELECT 1
        FROM (
          SELECT json_extract(member.value, '$.name') AS name,
            json_extract(member.value, '$.value') AS value
          FROM json_each(:tags) AS member
        ) AS wanted
        WHERE (
          SELECT 1
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
        ) IS NULL
        LIMIT 1
      ) IS NULL
    )
    AND run.sealed_at IS NULL
  ORDER BY run.created_at + 0 DESC, run.run_id DESC LIMIT CAST(:limit AS BIGINT)
) AS run
ORDER BY run.created_at DESC, run.run_id DESC;

-- name: page(by_parent)
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at,
  run.output_is_json, run.output_is_missing,
  CASE WHEN CAST(:with_outcomes AS INTEGER) = 1 THEN run.requests END AS requests,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT output FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS output,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT is_cut FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS is_cut,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN CASE
        WHEN run.keep_events_ms IS NOT NULL
          AND run.sealed_at IS NOT NULL
          AND run.event_count IS NULL
          THEN (
            SELECT group_concat('[' || last_number || ',' || events || ']', ',')
            FROM run_terminal_events AS stored
            WHERE stored.run_id = run.run_id
          )
      END
  END AS log
FROM (
  SELECT run.*
  FROM run_terminal_runs AS run
  WHERE run.created_at >= CAST(:since AS BIGINT)
    AND (run.created_at, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
    AND run.created_at + 0 >= CAST(:since AS BIGINT)
    AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
    AND (
      CAST(:statuses AS TEXT) IS NULL
      OR CASE
        COALESCE(run.kind, '')
        WHEN '' THEN 'running'
        WHEN 'ok' THEN 'success'
        WHEN 'failed' THEN 'failure'
        WHEN 'timeout' THEN 'timeout'
        WHEN 'aborted' THEN 'cancelled'
      END IN (SELECT value FROM json_each(:statuses))
    )
    AND (
      CAST(:reasons AS TEXT) IS NULL
      OR CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END IN (SELECT value FROM json_each(:reasons))
    )
    AND (
      CAST(:endings AS TEXT) IS NULL
      OR CASE
        CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
        WHEN 'completed'
          THEN CASE
            WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
          END
        WHEN 'cancelled'
          THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
        WHEN 'failed'
          THEN CASE
            WHEN run.code NOT IN (
              'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
            )
              THEN run.code
            WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
            ELSE 'failed'
          END
        WHEN 'aborted' THEN 'aborted'
        WHEN 'hard_timeout' THEN 'hard_timeout'
      END IN (SELECT value FROM json_each(:endings))
    )
    AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
    AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
    AND (
      CAST(:model AS TEXT) IS NULL
      OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
    )
    AND (
      CAST(:silent_ms AS BIGINT) IS NULL
      OR CASE
        WHEN run.lease_expires_at <= :now THEN :now
        WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
      END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
    )
    AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
    AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
    AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
    AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
    AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
    AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
    AND (
      CAST(:tags AS TEXT) IS NULL
      OR (
        SELECT 1
        FROM (
          SELECT json_extract(member.value, '$.name') AS name,
            json_extract(member.value, '$.value') AS value
          FROM json_each(:tags) AS member
        ) AS wanted
        WHERE (
          SELECT 1
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
        ) IS NULL
        LIMIT 1
      ) IS NULL
    )
    AND run.parent = :parent
  ORDER BY run.created_at DESC, run.run_id DESC LIMIT CAST(:limit AS BIGINT)
) AS run
ORDER BY run.created_at DESC, run.run_id DESC;

-- name: page(by_code)
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at,
  run.output_is_json, run.output_is_missing,
  CASE WHEN CAST(:with_outcomes AS INTEGER) = 1 THEN run.requests END AS requests,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT output FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS output,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT is_cut FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS is_cut,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN CASE
        WHEN run.keep_events_ms IS NOT NULL
          AND run.sealed_at IS NOT NULL
          AND run.event_count IS NULL
          THEN (
            SELECT group_concat('[' || last_number || ',' || events || ']', ',')
            FROM run_terminal_events AS stored
            WHERE stored.run_id = run.run_id
          )
      END
  END AS log
FROM (
  SELECT run.*
  FROM run_terminal_runs AS run
  WHERE run.created_at >= CAST(:since AS BIGINT)
    AND (run.created_at, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
    AND run.created_at + 0 >= CAST(:since AS BIGINT)
    AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
    AND (
      CAST(:statuses AS TEXT) IS NULL
      OR CASE
        COALESCE(run.kind, '')
        WHEN '' THEN 'running'
        WHEN 'ok' THEN 'success'
        WHEN 'failed' THEN 'failure'
        WHEN 'timeout' THEN 'timeout'
        WHEN 'aborted' THEN 'cancelled'
      END IN (SELECT value FROM json_each(:statuses))
    )
    AND (
      CAST(:reasons AS TEXT) IS NULL
      OR CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END IN (SELECT value FROM json_each(:reasons))
    )
    AND (
      CAST(:endings AS TEXT) IS NULL
      OR CASE
        CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
        WHEN 'completed'
          THEN CASE
            WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
          END
        WHEN 'cancelled'
          THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
        WHEN 'failed'
          THEN CASE
            WHEN run.code NOT IN (
              'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
            )
              THEN run.code
            WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
            ELSE 'failed'
          END
        WHEN 'aborted' THEN 'aborted'
        WHEN 'hard_timeout' THEN 'hard_timeout'
      END IN (SELECT value FROM json_each(:endings))
    )
    AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
    AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
    AND (
      CAST(:model AS TEXT) IS NULL
      OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
    )
    AND (
      CAST(:silent_ms AS BIGINT) IS NULL
      OR CASE
        WHEN run.lease_expires_at <= :now THEN :now
        WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
      END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
    )
    AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
    AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
    AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
    AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
    AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
    AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
    AND (
      CAST(:tags AS TEXT) IS NULL
      OR (
        SELECT 1
        FROM (
          SELECT json_extract(member.value, '$.name') AS name,
            json_extract(member.value, '$.value') AS value
          FROM json_each(:tags) AS member
        ) AS wanted
        WHERE (
          SELECT 1
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
        ) IS NULL
        LIMIT 1
      ) IS NULL
    )
    AND run.code = :code
  ORDER BY run.created_at DESC, run.run_id DESC LIMIT CAST(:limit AS BIGINT)
) AS run
ORDER BY run.created_at DESC, run.run_id DESC;

-- name: page(by_parked)
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at,
  run.output_is_json, run.output_is_missing,
  CASE WHEN CAST(:with_outcomes AS INTEGER) = 1 THEN run.requests END AS requests,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT output FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS output,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT is_cut FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS is_cut,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN CASE
        WHEN run.keep_events_ms IS NOT NULL
          AND run.sealed_at IS NOT NULL
          AND run.event_count IS NULL
          THEN (
            SELECT group_concat('[' || last_number || ',' || events || ']', ',')
            FROM run_terminal_events AS stored
            WHERE stored.run_id = run.run_id
          )
      END
  END AS log
FROM (
  SELECT run.*
  FROM run_terminal_runs AS run
  WHERE run.created_at >= CAST(:since AS BIGINT)
    AND (run.created_at, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
    AND run.created_at + 0 >= CAST(:since AS BIGINT)
    AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
    AND (
      CAST(:statuses AS TEXT) IS NULL
      OR CASE
        COALESCE(run.kind, '')
        WHEN '' THEN 'running'
        WHEN 'ok' THEN 'success'
        WHEN 'failed' THEN 'failure'
        WHEN 'timeout' THEN 'timeout'
        WHEN 'aborted' THEN 'cancelled'
      END IN (SELECT value FROM json_each(:statuses))
    )
    AND (
      CAST(:reasons AS TEXT) IS NULL
      OR CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END IN (SELECT value FROM json_each(:reasons))
    )
    AND (
      CAST(:endings AS TEXT) IS NULL
      OR CASE
        CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
        WHEN 'completed'
          THEN CASE
            WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
          END
        WHEN 'cancelled'
          THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
        WHEN 'failed'
          THEN CASE
            WHEN run.code NOT IN (
              'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
            )
              THEN run.code
            WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
            ELSE 'failed'
          END
        WHEN 'aborted' THEN 'aborted'
        WHEN 'hard_timeout' THEN 'hard_timeout'
      END IN (SELECT value FROM json_each(:endings))
    )
    AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
    AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
    AND (
      CAST(:model AS TEXT) IS NULL
      OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
    )
    AND (
      CAST(:silent_ms AS BIGINT) IS NULL
      OR CASE
        WHEN run.lease_expires_at <= :now THEN :now
        WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
      END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
    )
    AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
    AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
    AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
    AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
    AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
    AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
    AND (
      CAST(:tags AS TEXT) IS NULL
      OR (
        SELECT 1
        FROM (
          SELECT json_extract(member.value, '$.name') AS name,
            json_extract(member.value, '$.value') AS value
          FROM json_each(:tags) AS member
        ) AS wanted
        WHERE (
          SELECT 1
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
        ) IS NULL
        LIMIT 1
      ) IS NULL
    )
    AND run.delivery = 'parked'
  ORDER BY run.created_at DESC, run.run_id DESC LIMIT CAST(:limit AS BIGINT)
) AS run
ORDER BY run.created_at DESC, run.run_id DESC;

-- name: page(by_tag)
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at,
  run.output_is_json, run.output_is_missing,
  CASE WHEN CAST(:with_outcomes AS INTEGER) = 1 THEN run.requests END AS requests,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT output FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS output,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT is_cut FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS is_cut,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN CASE
        WHEN run.keep_events_ms IS NOT NULL
          AND run.sealed_at IS NOT NULL
          AND run.event_count IS NULL
          THEN (
            SELECT group_concat('[' || last_number || ',' || events || ']', ',')
            FROM run_terminal_events AS stored
            WHERE stored.run_id = run.run_id
          )
      END
  END AS log
FROM (
  SELECT run.*
  FROM run_terminal_tags AS given
  CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
  WHERE given.name = :tag_name
    AND given.value = :tag_value
    AND given.created_at >= CAST(:since AS BIGINT)
    AND (given.created_at, given.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
    AND run.created_at + 0 >= CAST(:since AS BIGINT)
    AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
    AND (
      CAST(:statuses AS TEXT) IS NULL
      OR CASE
        COALESCE(run.kind, '')
        WHEN '' THEN 'running'
        WHEN 'ok' THEN 'success'
        WHEN 'failed' THEN 'failure'
        WHEN 'timeout' THEN 'timeout'
        WHEN 'aborted' THEN 'cancelled'
      END IN (SELECT value FROM json_each(:statuses))
    )
    AND (
      CAST(:reasons AS TEXT) IS NULL
      OR CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END IN (SELECT value FROM json_each(:reasons))
    )
    AND (
      CAST(:endings AS TEXT) IS NULL
      OR CASE
        CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
        WHEN 'completed'
          THEN CASE
            WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
          END
        WHEN 'cancelled'
          THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
        WHEN 'failed'
          THEN CASE
            WHEN run.code NOT IN (
              'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
            )
              THEN run.code
            WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
            ELSE 'failed'
          END
        WHEN 'aborted' THEN 'aborted'
        WHEN 'hard_timeout' THEN 'hard_timeout'
      END IN (SELECT value FROM json_each(:endings))
    )
    AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
    AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
    AND (
      CAST(:model AS TEXT) IS NULL
      OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
    )
    AND (
      CAST(:silent_ms AS BIGINT) IS NULL
      OR CASE
        WHEN run.lease_expires_at <= :now THEN :now
        WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
      END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
    )
    AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
    AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
    AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
    AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
    AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
    AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
    AND (
      CAST(:tags AS TEXT) IS NULL
      OR (
        SELECT 1
        FROM (
          SELECT json_extract(member.value, '$.name') AS name,
            json_extract(member.value, '$.value') AS value
          FROM json_each(:tags) AS member
        ) AS wanted
        WHERE (
          SELECT 1
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
        ) IS NULL
        LIMIT 1
      ) IS NULL
    )
  ORDER BY given.created_at DESC, given.run_id DESC LIMIT CAST(:limit AS BIGINT)
) AS run
ORDER BY run.created_at DESC, run.run_id DESC;

-- name: page(by_lease)
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at,
  run.output_is_json, run.output_is_missing,
  CASE WHEN CAST(:with_outcomes AS INTEGER) = 1 THEN run.requests END AS requests,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT output FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS output,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT is_cut FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS is_cut,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN CASE
        WHEN run.keep_events_ms IS NOT NULL
          AND run.sealed_at IS NOT NULL
          AND run.event_count IS NULL
          THEN (
            SELECT group_concat('[' || last_number || ',' || events || ']', ',')
            FROM run_terminal_events AS stored
            WHERE stored.run_id = run.run_id
          )
      END
  END AS log
FROM (
  SELECT run.*
  FROM run_terminal_runs AS run
  WHERE run.lease_expires_at > -9007199254740991
    AND run.created_at + 0 >= CAST(:since AS BIGINT)
    AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
    AND (
      CAST(:statuses AS TEXT) IS NULL
      OR CASE
        COALESCE(run.kind, '')
        WHEN '' THEN 'running'
        WHEN 'ok' THEN 'success'
        WHEN 'failed' THEN 'failure'
        WHEN 'timeout' THEN 'timeout'
        WHEN 'aborted' THEN 'cancelled'
      END IN (SELECT value FROM json_each(:statuses))
    )
    AND (
      CAST(:reasons AS TEXT) IS NULL
      OR CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END IN (SELECT value FROM json_each(:reasons))
    )
    AND (
      CAST(:endings AS TEXT) IS NULL
      OR CASE
        CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
        WHEN 'completed'
          THEN CASE
            WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
          END
        WHEN 'cancelled'
          THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
        WHEN 'failed'
          THEN CASE
            WHEN run.code NOT IN (
              'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
            )
              THEN run.code
            WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
            ELSE 'failed'
          END
        WHEN 'aborted' THEN 'aborted'
        WHEN 'hard_timeout' THEN 'hard_timeout'
      END IN (SELECT value FROM json_each(:endings))
    )
    AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
    AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
    AND (
      CAST(:model AS TEXT) IS NULL
      OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
    )
    AND (
      CAST(:silent_ms AS BIGINT) IS NULL
      OR CASE
        WHEN run.lease_expires_at <= :now THEN :now
        WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
      END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
    )
    AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
    AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
    AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
    AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
    AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
    AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
    AND (
      CAST(:tags AS TEXT) IS NULL
      OR (
        SELECT 1
        FROM (
          SELECT json_extract(member.value, '$.name') AS name,
            json_extract(member.value, '$.value') AS value
          FROM json_each(:tags) AS member
        ) AS wanted
        WHERE (
          SELECT 1
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
        ) IS NULL
        LIMIT 1
      ) IS NULL
    )
  ORDER BY run.created_at + 0 DESC, run.run_id DESC LIMIT CAST(:limit AS BIGINT)
) AS run
ORDER BY run.created_at DESC, run.run_id DESC;

-- name: page(by_due)
SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
  run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
  run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
  run.resumes, run.is_abandoned, run.erased_at, run.owner,
  CASE
    WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending'
    WHEN run.phase IN ('queued', 'paused') THEN run.phase
    ELSE 'working'
  END AS phase,
  CASE
    WHEN run.sealed_at IS NULL
      AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
      THEN run.last_active_at
  END AS last_active_at,
  run.output_is_json, run.output_is_missing,
  CASE WHEN CAST(:with_outcomes AS INTEGER) = 1 THEN run.requests END AS requests,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT output FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS output,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN (SELECT is_cut FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
  END AS is_cut,
  CASE
    WHEN CAST(:with_outcomes AS INTEGER) = 1
      THEN CASE
        WHEN run.keep_events_ms IS NOT NULL
          AND run.sealed_at IS NOT NULL
          AND run.event_count IS NULL
          THEN (
            SELECT group_concat('[' || last_number || ',' || events || ']', ',')
            FROM run_terminal_events AS stored
            WHERE stored.run_id = run.run_id
          )
      END
  END AS log
FROM (
  SELECT run.*
  FROM run_terminal_runs AS run
  WHERE run.deliver_at > -9007199254740991
    AND run.sealed_at IS NOT NULL
    AND run.created_at + 0 >= CAST(:since AS BIGINT)
    AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
    AND (
      CAST(:statuses AS TEXT) IS NULL
      OR CASE
        COALESCE(run.kind, '')
        WHEN '' THEN 'running'
        WHEN 'ok' THEN 'success'
        WHEN 'failed' THEN 'failure'
        WHEN 'timeout' THEN 'timeout'
        WHEN 'aborted' THEN 'cancelled'
      END IN (SELECT value FROM json_each(:statuses))
    )
    AND (
      CAST(:reasons AS TEXT) IS NULL
      OR CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END IN (SELECT value FROM json_each(:reasons))
    )
    AND (
      CAST(:endings AS TEXT) IS NULL
      OR CASE
        CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
        WHEN 'completed'
          THEN CASE
            WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
          END
        WHEN 'cancelled'
          THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
        WHEN 'failed'
          THEN CASE
            WHEN run.code NOT IN (
              'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
            )
              THEN run.code
            WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
            ELSE 'failed'
          END
        WHEN 'aborted' THEN 'aborted'
        WHEN 'hard_timeout' THEN 'hard_timeout'
      END IN (SELECT value FROM json_each(:endings))
    )
    AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
    AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
    AND (
      CAST(:model AS TEXT) IS NULL
      OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
    )
    AND (
      CAST(:silent_ms AS BIGINT) IS NULL
      OR CASE
        WHEN run.lease_expires_at <= :now THEN :now
        WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
      END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
    )
    AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
    AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
    AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
    AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
    AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
    AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
    AND (
      CAST(:tags AS TEXT) IS NULL
      OR (
        SELECT 1
        FROM (
          SELECT json_extract(member.value, '$.name') AS name,
            json_extract(member.value, '$.value') AS value
          FROM json_each(:tags) AS member
        ) AS wanted
        WHERE (
          SELECT 1
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
        ) IS NULL
        LIMIT 1
      ) IS NULL
    )
  ORDER BY run.created_at + 0 DESC, run.run_id DESC LIMIT CAST(:limit AS BIGINT)
) AS run
ORDER BY run.created_at DESC, run.run_id DESC;

-- name: counts(by_time)
SELECT run.kind, run.source, count(*) AS runs
FROM run_terminal_runs AS run
WHERE run.created_at >= CAST(:since AS BIGINT)
  AND (run.created_at, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND run.created_at + 0 >= CAST(:since AS BIGINT)
  AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND (
    CAST(:statuses AS TEXT) IS NULL
    OR CASE
      COALESCE(run.kind, '')
      WHEN '' THEN 'running'
      WHEN 'ok' THEN 'success'
      WHEN 'failed' THEN 'failure'
      WHEN 'timeout' THEN 'timeout'
      WHEN 'aborted' THEN 'cancelled'
    END IN (SELECT value FROM json_each(:statuses))
  )
  AND (
    CAST(:reasons AS TEXT) IS NULL
    OR CASE
      WHEN run.kind = 'ok' THEN 'completed'
      WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
        THEN 'aborted'
      WHEN run.kind = 'aborted' THEN 'cancelled'
      WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
      WHEN run.kind IS NOT NULL THEN 'failed'
    END IN (SELECT value FROM json_each(:reasons))
  )
  AND (
    CAST(:endings AS TEXT) IS NULL
    OR CASE
      CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END
      WHEN 'completed'
        THEN CASE
          WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
        END
      WHEN 'cancelled'
        THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
      WHEN 'failed'
        THEN CASE
          WHEN run.code NOT IN (
            'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
          )
            THEN run.code
          WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
          ELSE 'failed'
        END
      WHEN 'aborted' THEN 'aborted'
      WHEN 'hard_timeout' THEN 'hard_timeout'
    END IN (SELECT value FROM json_each(:endings))
  )
  AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
  AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
  AND (
    CAST(:model AS TEXT) IS NULL
    OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
  )
  AND (
    CAST(:silent_ms AS BIGINT) IS NULL
    OR CASE
      WHEN run.lease_expires_at <= :now THEN :now
      WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
    END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
  )
  AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
  AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
  AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
  AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
  AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
  AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
  AND (
    CAST(:tags AS TEXT) IS NULL
    OR (
      SELECT 1
      FROM (
        SELECT json_extract(member.value, '$.name') AS name,
          json_extract(member.value, '$.value') AS value
        FROM json_each(:tags) AS member
      ) AS wanted
      WHERE (
        SELECT 1
        FROM run_terminal_tags AS its
        WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
      ) IS NULL
      LIMIT 1
    ) IS NULL
  )
GROUP BY 1, 2
ORDER BY 3 DESC, 1, 2;

-- name: counts(by_key)
SELECT run.kind, run.source, count(*) AS runs
FROM run_terminal_runs AS run
WHERE run.run_key = CAST(:key AS TEXT)
  AND run.created_at + 0 >= CAST(:since AS BIGINT)
  AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND (
    CAST(:statuses AS TEXT) IS NULL
    OR CASE
      COALESCE(run.kind, '')
      WHEN '' THEN 'running'
      WHEN 'ok' THEN 'success'
      WHEN 'failed' THEN 'failure'
      WHEN 'timeout' THEN 'timeout'
      WHEN 'aborted' THEN 'cancelled'
    END IN (SELECT value FROM json_each(:statuses))
  )
  AND (
    CAST(:reasons AS TEXT) IS NULL
    OR CASE
      WHEN run.kind = 'ok' THEN 'completed'
      WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
        THEN 'aborted'
      WHEN run.kind = 'aborted' THEN 'cancelled'
      WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
      WHEN run.kind IS NOT NULL THEN 'failed'
    END IN (SELECT value FROM json_each(:reasons))
  )
  AND (
    CAST(:endings AS TEXT) IS NULL
    OR CASE
      CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END
      WHEN 'completed'
        THEN CASE
          WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
        END
      WHEN 'cancelled'
        THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
      WHEN 'failed'
        THEN CASE
          WHEN run.code NOT IN (
            'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
          )
            THEN run.code
          WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
          ELSE 'failed'
        END
      WHEN 'aborted' THEN 'aborted'
      WHEN 'hard_timeout' THEN 'hard_timeout'
    END IN (SELECT value FROM json_each(:endings))
  )
  AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
  AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
  AND (
    CAST(:model AS TEXT) IS NULL
    OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
  )
  AND (
    CAST(:silent_ms AS BIGINT) IS NULL
    OR CASE
      WHEN run.lease_expires_at <= :now THEN :now
      WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
    END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
  )
  AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
  AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
  AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
  AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
  AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
  AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
  AND (
    CAST(:tags AS TEXT) IS NULL
    OR (
      SELECT 1
      FROM (
        SELECT json_extract(member.value, '$.name') AS name,
          json_extract(member.value, '$.value') AS value
        FROM json_each(:tags) AS member
      ) AS wanted
      WHERE (
        SELECT 1
        FROM run_terminal_tags AS its
        WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
      ) IS NULL
      LIMIT 1
    ) IS NULL
  )
GROUP BY 1, 2
ORDER BY 3 DESC, 1, 2;

-- name: counts(by_open_key)
SELECT run.kind, run.source, count(*) AS runs
FROM run_terminal_runs AS run
WHERE run.run_key = CAST(:key AS TEXT)
  AND run.created_at + 0 >= CAST(:since AS BIGINT)
  AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND (
    CAST(:statuses AS TEXT) IS NULL
    OR CASE
      COALESCE(run.kind, '')
      WHEN '' THEN 'running'
      WHEN 'ok' THEN 'success'
      WHEN 'failed' THEN 'failure'
      WHEN 'timeout' THEN 'timeout'
      WHEN 'aborted' THEN 'cancelled'
    END IN (SELECT value FROM json_each(:statuses))
  )
  AND (
    CAST(:reasons AS TEXT) IS NULL
    OR CASE
      WHEN run.kind = 'ok' THEN 'completed'
      WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
        THEN 'aborted'
      WHEN run.kind = 'aborted' THEN 'cancelled'
      WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
      WHEN run.kind IS NOT NULL THEN 'failed'
    END IN (SELECT value FROM json_each(:reasons))
  )
  AND (
    CAST(:endings AS TEXT) IS NULL
    OR CASE
      CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END
      WHEN 'completed'
        THEN CASE
          WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
        END
      WHEN 'cancelled'
        THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
      WHEN 'failed'
        THEN CASE
          WHEN run.code NOT IN (
            'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
          )
            THEN run.code
          WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
          ELSE 'failed'
        END
      WHEN 'aborted' THEN 'aborted'
      WHEN 'hard_timeout' THEN 'hard_timeout'
    END IN (SELECT value FROM json_each(:endings))
  )
  AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
  AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
  AND (
    CAST(:model AS TEXT) IS NULL
    OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
  )
  AND (
    CAST(:silent_ms AS BIGINT) IS NULL
    OR CASE
      WHEN run.lease_expires_at <= :now THEN :now
      WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
    END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
  )
  AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
  AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
  AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
  AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
  AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
  AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
  AND (
    CAST(:tags AS TEXT) IS NULL
    OR (
      SELECT 1
      FROM (
        SELECT json_extract(member.value, '$.name') AS name,
          json_extract(member.value, '$.value') AS value
        FROM json_each(:tags) AS member
      ) AS wanted
      WHERE (
        SELECT 1
        FROM run_terminal_tags AS its
        WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
      ) IS NULL
      LIMIT 1
    ) IS NULL
  )
  AND run.sealed_at IS NULL
GROUP BY 1, 2
ORDER BY 3 DESC, 1, 2;

-- name: counts(by_parent)
SELECT run.kind, run.source, count(*) AS runs
FROM run_terminal_runs AS run
WHERE run.created_at >= CAST(:since AS BIGINT)
  AND (run.created_at, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND run.created_at + 0 >= CAST(:since AS BIGINT)
  AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND (
    CAST(:statuses AS TEXT) IS NULL
    OR CASE
      COALESCE(run.kind, '')
      WHEN '' THEN 'running'
      WHEN 'ok' THEN 'success'
      WHEN 'failed' THEN 'failure'
      WHEN 'timeout' THEN 'timeout'
      WHEN 'aborted' THEN 'cancelled'
    END IN (SELECT value FROM json_each(:statuses))
  )
  AND (
    CAST(:reasons AS TEXT) IS NULL
    OR CASE
      WHEN run.kind = 'ok' THEN 'completed'
      WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
        THEN 'aborted'
      WHEN run.kind = 'aborted' THEN 'cancelled'
      WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
      WHEN run.kind IS NOT NULL THEN 'failed'
    END IN (SELECT value FROM json_each(:reasons))
  )
  AND (
    CAST(:endings AS TEXT) IS NULL
    OR CASE
      CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END
      WHEN 'completed'
        THEN CASE
          WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
        END
      WHEN 'cancelled'
        THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
      WHEN 'failed'
        THEN CASE
          WHEN run.code NOT IN (
            'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
          )
            THEN run.code
          WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
          ELSE 'failed'
        END
      WHEN 'aborted' THEN 'aborted'
      WHEN 'hard_timeout' THEN 'hard_timeout'
    END IN (SELECT value FROM json_each(:endings))
  )
  AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
  AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
  AND (
    CAST(:model AS TEXT) IS NULL
    OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
  )
  AND (
    CAST(:silent_ms AS BIGINT) IS NULL
    OR CASE
      WHEN run.lease_expires_at <= :now THEN :now
      WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
    END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
  )
  AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
  AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
  AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
  AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
  AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
  AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
  AND (
    CAST(:tags AS TEXT) IS NULL
    OR (
      SELECT 1
      FROM (
        SELECT json_extract(member.value, '$.name') AS name,
          json_extract(member.value, '$.value') AS value
        FROM json_each(:tags) AS member
      ) AS wanted
      WHERE (
        SELECT 1
        FROM run_terminal_tags AS its
        WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
      ) IS NULL
      LIMIT 1
    ) IS NULL
  )
  AND run.parent = :parent
GROUP BY 1, 2
ORDER BY 3 DESC, 1, 2;

-- name: counts(by_code)
SELECT run.kind, run.source, count(*) AS runs
FROM run_terminal_runs AS run
WHERE run.created_at >= CAST(:since AS BIGINT)
  AND (run.created_at, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND run.created_at + 0 >= CAST(:since AS BIGINT)
  AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND (
    CAST(:statuses AS TEXT) IS NULL
    OR CASE
      COALESCE(run.kind, '')
      WHEN '' THEN 'running'
      WHEN 'ok' THEN 'success'
      WHEN 'failed' THEN 'failure'
      WHEN 'timeout' THEN 'timeout'
      WHEN 'aborted' THEN 'cancelled'
    END IN (SELECT value FROM json_each(:statuses))
  )
  AND (
    CAST(:reasons AS TEXT) IS NULL
    OR CASE
      WHEN run.kind = 'ok' THEN 'completed'
      WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
        THEN 'aborted'
      WHEN run.kind = 'aborted' THEN 'cancelled'
      WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
      WHEN run.kind IS NOT NULL THEN 'failed'
    END IN (SELECT value FROM json_each(:reasons))
  )
  AND (
    CAST(:endings AS TEXT) IS NULL
    OR CASE
      CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END
      WHEN 'completed'
        THEN CASE
          WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
        END
      WHEN 'cancelled'
        THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
      WHEN 'failed'
        THEN CASE
          WHEN run.code NOT IN (
            'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
          )
            THEN run.code
          WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
          ELSE 'failed'
        END
      WHEN 'aborted' THEN 'aborted'
      WHEN 'hard_timeout' THEN 'hard_timeout'
    END IN (SELECT value FROM json_each(:endings))
  )
  AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
  AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
  AND (
    CAST(:model AS TEXT) IS NULL
    OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
  )
  AND (
    CAST(:silent_ms AS BIGINT) IS NULL
    OR CASE
      WHEN run.lease_expires_at <= :now THEN :now
      WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
    END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
  )
  AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
  AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
  AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
  AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
  AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
  AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
  AND (
    CAST(:tags AS TEXT) IS NULL
    OR (
      SELECT 1
      FROM (
        SELECT json_extract(member.value, '$.name') AS name,
          json_extract(member.value, '$.value') AS value
        FROM json_each(:tags) AS member
      ) AS wanted
      WHERE (
        SELECT 1
        FROM run_terminal_tags AS its
        WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
      ) IS NULL
      LIMIT 1
    ) IS NULL
  )
  AND run.code = :code
GROUP BY 1, 2
ORDER BY 3 DESC, 1, 2;

-- name: counts(by_parked)
SELECT run.kind, run.source, count(*) AS runs
FROM run_terminal_runs AS run
WHERE run.created_at >= CAST(:since AS BIGINT)
  AND (run.created_at, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND run.created_at + 0 >= CAST(:since AS BIGINT)
  AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND (
    CAST(:statuses AS TEXT) IS NULL
    OR CASE
      COALESCE(run.kind, '')
      WHEN '' THEN 'running'
      WHEN 'ok' THEN 'success'
      WHEN 'failed' THEN 'failure'
      WHEN 'timeout' THEN 'timeout'
      WHEN 'aborted' THEN 'cancelled'
    END IN (SELECT value FROM json_each(:statuses))
  )
  AND (
    CAST(:reasons AS TEXT) IS NULL
    OR CASE
      WHEN run.kind = 'ok' THEN 'completed'
      WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
        THEN 'aborted'
      WHEN run.kind = 'aborted' THEN 'cancelled'
      WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
      WHEN run.kind IS NOT NULL THEN 'failed'
    END IN (SELECT value FROM json_each(:reasons))
  )
  AND (
    CAST(:endings AS TEXT) IS NULL
    OR CASE
      CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END
      WHEN 'completed'
        THEN CASE
          WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
        END
      WHEN 'cancelled'
        THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
      WHEN 'failed'
        THEN CASE
          WHEN run.code NOT IN (
            'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
          )
            THEN run.code
          WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
          ELSE 'failed'
        END
      WHEN 'aborted' THEN 'aborted'
      WHEN 'hard_timeout' THEN 'hard_timeout'
    END IN (SELECT value FROM json_each(:endings))
  )
  AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
  AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
  AND (
    CAST(:model AS TEXT) IS NULL
    OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
  )
  AND (
    CAST(:silent_ms AS BIGINT) IS NULL
    OR CASE
      WHEN run.lease_expires_at <= :now THEN :now
      WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
    END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
  )
  AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
  AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
  AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
  AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
  AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
  AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
  AND (
    CAST(:tags AS TEXT) IS NULL
    OR (
      SELECT 1
      FROM (
        SELECT json_extract(member.value, '$.name') AS name,
          json_extract(member.value, '$.value') AS value
        FROM json_each(:tags) AS member
      ) AS wanted
      WHERE (
        SELECT 1
        FROM run_terminal_tags AS its
        WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
      ) IS NULL
      LIMIT 1
    ) IS NULL
  )
  AND run.delivery = 'parked'
GROUP BY 1, 2
ORDER BY 3 DESC, 1, 2;

-- name: counts(by_tag)
SELECT run.kind, run.source, count(*) AS runs
FROM run_terminal_tags AS given
CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE given.name = :tag_name
  AND given.value = :tag_value
  AND given.created_at >= CAST(:since AS BIGINT)
  AND (given.created_at, given.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND run.created_at + 0 >= CAST(:since AS BIGINT)
  AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND (
    CAST(:statuses AS TEXT) IS NULL
    OR CASE
      COALESCE(run.kind, '')
      WHEN '' THEN 'running'
      WHEN 'ok' THEN 'success'
      WHEN 'failed' THEN 'failure'
      WHEN 'timeout' THEN 'timeout'
      WHEN 'aborted' THEN 'cancelled'
    END IN (SELECT value FROM json_each(:statuses))
  )
  AND (
    CAST(:reasons AS TEXT) IS NULL
    OR CASE
      WHEN run.kind = 'ok' THEN 'completed'
      WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
        THEN 'aborted'
      WHEN run.kind = 'aborted' THEN 'cancelled'
      WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
      WHEN run.kind IS NOT NULL THEN 'failed'
    END IN (SELECT value FROM json_each(:reasons))
  )
  AND (
    CAST(:endings AS TEXT) IS NULL
    OR CASE
      CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END
      WHEN 'completed'
        THEN CASE
          WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
        END
      WHEN 'cancelled'
        THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
      WHEN 'failed'
        THEN CASE
          WHEN run.code NOT IN (
            'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
          )
            THEN run.code
          WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
          ELSE 'failed'
        END
      WHEN 'aborted' THEN 'aborted'
      WHEN 'hard_timeout' THEN 'hard_timeout'
    END IN (SELECT value FROM json_each(:endings))
  )
  AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
  AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
  AND (
    CAST(:model AS TEXT) IS NULL
    OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
  )
  AND (
    CAST(:silent_ms AS BIGINT) IS NULL
    OR CASE
      WHEN run.lease_expires_at <= :now THEN :now
      WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
    END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
  )
  AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
  AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
  AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
  AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
  AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
  AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
  AND (
    CAST(:tags AS TEXT) IS NULL
    OR (
      SELECT 1
      FROM (
        SELECT json_extract(member.value, '$.name') AS name,
          json_extract(member.value, '$.value') AS value
        FROM json_each(:tags) AS member
      ) AS wanted
      WHERE (
        SELECT 1
        FROM run_terminal_tags AS its
        WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
      ) IS NULL
      LIMIT 1
    ) IS NULL
  )
GROUP BY 1, 2
ORDER BY 3 DESC, 1, 2;

-- name: counts(by_lease)
SELECT run.kind, run.source, count(*) AS runs
FROM run_terminal_runs AS run
WHERE run.lease_expires_at > -9007199254740991
  AND run.created_at + 0 >= CAST(:since AS BIGINT)
  AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND (
    CAST(:statuses AS TEXT) IS NULL
    OR CASE
      COALESCE(run.kind, '')
      WHEN '' THEN 'running'
      WHEN 'ok' THEN 'success'
      WHEN 'failed' THEN 'failure'
      WHEN 'timeout' THEN 'timeout'
      WHEN 'aborted' THEN 'cancelled'
    END IN (SELECT value FROM json_each(:statuses))
  )
  AND (
    CAST(:reasons AS TEXT) IS NULL
    OR CASE
      WHEN run.kind = 'ok' THEN 'completed'
      WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
        THEN 'aborted'
      WHEN run.kind = 'aborted' THEN 'cancelled'
      WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
      WHEN run.kind IS NOT NULL THEN 'failed'
    END IN (SELECT value FROM json_each(:reasons))
  )
  AND (
    CAST(:endings AS TEXT) IS NULL
    OR CASE
      CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END
      WHEN 'completed'
        THEN CASE
          WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
        END
      WHEN 'cancelled'
        THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
      WHEN 'failed'
        THEN CASE
          WHEN run.code NOT IN (
            'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
          )
            THEN run.code
          WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
          ELSE 'failed'
        END
      WHEN 'aborted' THEN 'aborted'
      WHEN 'hard_timeout' THEN 'hard_timeout'
    END IN (SELECT value FROM json_each(:endings))
  )
  AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
  AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
  AND (
    CAST(:model AS TEXT) IS NULL
    OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
  )
  AND (
    CAST(:silent_ms AS BIGINT) IS NULL
    OR CASE
      WHEN run.lease_expires_at <= :now THEN :now
      WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
    END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
  )
  AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
  AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
  AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
  AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
  AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
  AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
  AND (
    CAST(:tags AS TEXT) IS NULL
    OR (
      SELECT 1
      FROM (
        SELECT json_extract(member.value, '$.name') AS name,
          json_extract(member.value, '$.value') AS value
        FROM json_each(:tags) AS member
      ) AS wanted
      WHERE (
        SELECT 1
        FROM run_terminal_tags AS its
        WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
      ) IS NULL
      LIMIT 1
    ) IS NULL
  )
GROUP BY 1, 2
ORDER BY 3 DESC, 1, 2;

-- name: counts(by_due)
SELECT run.kind, run.source, count(*) AS runs
FROM run_terminal_runs AS run
WHERE run.deliver_at > -9007199254740991
  AND run.sealed_at IS NOT NULL
  AND run.created_at + 0 >= CAST(:since AS BIGINT)
  AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND (
    CAST(:statuses AS TEXT) IS NULL
    OR CASE
      COALESCE(run.kind, '')
      WHEN '' THEN 'running'
      WHEN 'ok' THEN 'success'
      WHEN 'failed' THEN 'failure'
      WHEN 'timeout' THEN 'timeout'
      WHEN 'aborted' THEN 'cancelled'
    END IN (SELECT value FROM json_each(:statuses))
  )
  AND (
    CAST(:reasons AS TEXT) IS NULL
    OR CASE
      WHEN run.kind = 'ok' THEN 'completed'
      WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
        THEN 'aborted'
      WHEN run.kind = 'aborted' THEN 'cancelled'
      WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
      WHEN run.kind IS NOT NULL THEN 'failed'
    END IN (SELECT value FROM json_each(:reasons))
  )
  AND (
    CAST(:endings AS TEXT) IS NULL
    OR CASE
      CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END
      WHEN 'completed'
        THEN CASE
          WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
        END
      WHEN 'cancelled'
        THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
      WHEN 'failed'
        THEN CASE
          WHEN run.code NOT IN (
            'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
          )
            THEN run.code
          WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
          ELSE 'failed'
        END
      WHEN 'aborted' THEN 'aborted'
      WHEN 'hard_timeout' THEN 'hard_timeout'
    END IN (SELECT value FROM json_each(:endings))
  )
  AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
  AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
  AND (
    CAST(:model AS TEXT) IS NULL
    OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
  )
  AND (
    CAST(:silent_ms AS BIGINT) IS NULL
    OR CASE
      WHEN run.lease_expires_at <= :now THEN :now
      WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
    END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
  )
  AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
  AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
  AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
  AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
  AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
  AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
  AND (
    CAST(:tags AS TEXT) IS NULL
    OR (
      SELECT 1
      FROM (
        SELECT json_extract(member.value, '$.name') AS name,
          json_extract(member.value, '$.value') AS value
        FROM json_each(:tags) AS member
      ) AS wanted
      WHERE (
        SELECT 1
        FROM run_terminal_tags AS its
        WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
      ) IS NULL
      LIMIT 1
    ) IS NULL
  )
GROUP BY 1, 2
ORDER BY 3 DESC, 1, 2;

-- name: counts(by_scan)
SELECT run.kind, run.source, count(*) AS runs
FROM run_terminal_runs AS run
WHERE run.created_at + 0 >= CAST(:since AS BIGINT)
  AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND (
    CAST(:statuses AS TEXT) IS NULL
    OR CASE
      COALESCE(run.kind, '')
      WHEN '' THEN 'running'
      WHEN 'ok' THEN 'success'
      WHEN 'failed' THEN 'failure'
      WHEN 'timeout' THEN 'timeout'
      WHEN 'aborted' THEN 'cancelled'
    END IN (SELECT value FROM json_each(:statuses))
  )
  AND (
    CAST(:reasons AS TEXT) IS NULL
    OR CASE
      WHEN run.kind = 'ok' THEN 'completed'
      WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
        THEN 'aborted'
      WHEN run.kind = 'aborted' THEN 'cancelled'
      WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
      WHEN run.kind IS NOT NULL THEN 'failed'
    END IN (SELECT value FROM json_each(:reasons))
  )
  AND (
    CAST(:endings AS TEXT) IS NULL
    OR CASE
      CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END
      WHEN 'completed'
        THEN CASE
          WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
        END
      WHEN 'cancelled'
        THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
      WHEN 'failed'
        THEN CASE
          WHEN run.code NOT IN (
            'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
          )
            THEN run.code
          WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
          ELSE 'failed'
        END
      WHEN 'aborted' THEN 'aborted'
      WHEN 'hard_timeout' THEN 'hard_timeout'
    END IN (SELECT value FROM json_each(:endings))
  )
  AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
  AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
  AND (
    CAST(:model AS TEXT) IS NULL
    OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
  )
  AND (
    CAST(:silent_ms AS BIGINT) IS NULL
    OR CASE
      WHEN run.lease_expires_at <= :now THEN :now
      WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
    END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
  )
  AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
  AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
  AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
  AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
  AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
  AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
  AND (
    CAST(:tags AS TEXT) IS NULL
    OR (
      SELECT 1
      FROM (
        SELECT json_extract(member.value, '$.name') AS name,
          json_extract(member.value, '$.value') AS value
        FROM json_each(:tags) AS member
      ) AS wanted
      WHERE (
        SELECT 1
        FROM run_terminal_tags AS its
        WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
      ) IS NULL
      LIMIT 1
    ) IS NULL
  )
GROUP BY 1, 2
ORDER BY 3 DESC, 1, 2;

-- name: summary(by_time)
SELECT by1, by2, by3, count(*) AS runs,
  min(CASE WHEN 100 * place >= 50 * timed THEN duration END) AS median_ms,
  min(CASE WHEN 100 * place >= 95 * timed THEN duration END) AS p95_ms,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.input_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS input_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.output_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS output_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_read_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_read_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_write_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_write_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.reasoning_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS reasoning_tokens
FROM (
  SELECT *, count(duration) OVER (PARTITION BY by1, by2, by3) AS timed,
    row_number() OVER (PARTITION BY by1, by2, by3 ORDER BY duration IS NULL, duration) AS place
  FROM (
    SELECT CASE
      CAST(:by1 AS TEXT)
      WHEN 'status'
        THEN CASE
          COALESCE(run.kind, '')
          WHEN '' THEN 'running'
          WHEN 'ok' THEN 'success'
          WHEN 'failed' THEN 'failure'
          WHEN 'timeout' THEN 'timeout'
          WHEN 'aborted' THEN 'cancelled'
        END
      WHEN 'source' THEN run.source
      WHEN 'reason'
        THEN CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
      WHEN 'code' THEN run.code
      WHEN 'ending'
        THEN CASE
          CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
          WHEN 'completed'
            THEN CASE
              WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
            END
          WHEN 'cancelled'
            THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
          WHEN 'failed'
            THEN CASE
              WHEN run.code NOT IN (
                'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
              )
                THEN run.code
              WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
              ELSE 'failed'
            END
          WHEN 'aborted' THEN 'aborted'
          WHEN 'hard_timeout' THEN 'hard_timeout'
        END
      WHEN 'detail' THEN run.detail
      WHEN 'owner' THEN run.owner
      WHEN 'model' THEN model.key
      WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
      WHEN 'hour'
        THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
      WHEN 'day'
        THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
      WHEN 'tag'
        THEN (
          SELECT value
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND name = :by1_tag
        )
    END AS by1,
      CASE
        CAST(:by2 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by2_tag
          )
      END AS by2,
      CASE
        CAST(:by3 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by3_tag
          )
      END AS by3,
      CASE
        WHEN run.usage IS NULL THEN NULL
        WHEN run.parent IS NOT NULL
          AND (
            SELECT 1
            FROM (SELECT run.parent AS run_id) AS given
            CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
            WHERE run.created_at + 0 >= CAST(:since AS BIGINT)
              AND (run.created_at + 0, run.run_id) < (
                CAST(:until AS BIGINT), CAST(:until_id AS TEXT)
              )
              AND (
                CAST(:statuses AS TEXT) IS NULL
                OR CASE
                  COALESCE(run.kind, '')
                  WHEN '' THEN 'running'
                  WHEN 'ok' THEN 'success'
                  WHEN 'failed' THEN 'failure'
                  WHEN 'timeout' THEN 'timeout'
                  WHEN 'aborted' THEN 'cancelled'
                END IN (SELECT value FROM json_each(:statuses))
              )
              AND (
                CAST(:reasons AS TEXT) IS NULL
                OR CASE
                  WHEN run.kind = 'ok' THEN 'completed'
                  WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                    THEN 'aborted'
                  WHEN run.kind = 'aborted' THEN 'cancelled'
                  WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                  WHEN run.kind IS NOT NULL THEN 'failed'
                END IN (SELECT value FROM json_each(:reasons))
              )
              AND (
                CAST(:endings AS TEXT) IS NULL
                OR CASE
                  CASE
                    WHEN run.kind = 'ok' THEN 'completed'
                    WHEN run.kind = 'aborted'
                      AND run.source = 'external'
                      AND run.detail = 'shutdown'
                      THEN 'aborted'
                    WHEN run.kind = 'aborted' THEN 'cancelled'
                    WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                    WHEN run.kind IS NOT NULL THEN 'failed'
                  END
                  WHEN 'completed'
                    THEN CASE
                      WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code
                      ELSE 'completed'
                    END
                  WHEN 'cancelled'
                    THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
                  WHEN 'failed'
                    THEN CASE
                      WHEN run.code NOT IN (
                        'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                      )
                        THEN run.code
                      WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                      ELSE 'failed'
                    END
                  WHEN 'aborted' THEN 'aborted'
                  WHEN 'hard_timeout' THEN 'hard_timeout'
                END IN (SELECT value FROM json_each(:endings))
              )
              AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
              AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
              AND (
                CAST(:model AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM json_each(run.usage, '$.by_model') AS model
                  WHERE model.key = :model
                ) = 1
              )
              AND (
                CAST(:silent_ms AS BIGINT) IS NULL
                OR CASE
                  WHEN run.lease_expires_at <= :now THEN :now
                  WHEN COALESCE(run.phase, '') <> 'queued'
                    THEN (run.lease_expires_at - run.lease_ms)
                END - COALESCE(
                  run.last_active_at, (run.lease_expires_at - run.lease_ms)
                ) >= :silent_ms
              )
              AND (
                CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1)
              )
              AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
              AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
              AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
              AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
              AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
              AND (
                CAST(:tags AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM (
                    SELECT json_extract(member.value, '$.name') AS name,
                      json_extract(member.value, '$.value') AS value
                    FROM json_each(:tags) AS member
                  ) AS wanted
                  WHERE (
                    SELECT 1
                    FROM run_terminal_tags AS its
                    WHERE its.run_id = run.run_id
                      AND its.name = wanted.name
                      AND its.value = wanted.value
                  ) IS NULL
                  LIMIT 1
                ) IS NULL
              )
          ) = 1
          THEN NULL
        ELSE COALESCE(model.value, run.usage)
      END AS tokens,
      CASE WHEN run.sealed_at >= run.started_at THEN run.sealed_at - run.started_at END AS duration
    FROM (
      SELECT run.*, CASE WHEN CAST(:splits AS INTEGER) = 1 THEN run.usage END AS usage_to_split
      FROM run_terminal_runs AS run
      WHERE run.created_at >= CAST(:since AS BIGINT)
        AND (run.created_at, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
        AND run.created_at + 0 >= CAST(:since AS BIGINT)
        AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
        AND (
          CAST(:statuses AS TEXT) IS NULL
          OR CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END IN (SELECT value FROM json_each(:statuses))
        )
        AND (
          CAST(:reasons AS TEXT) IS NULL
          OR CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END IN (SELECT value FROM json_each(:reasons))
        )
        AND (
          CAST(:endings AS TEXT) IS NULL
          OR CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END IN (SELECT value FROM json_each(:endings))
        )
        AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
        AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
        AND (
          CAST(:model AS TEXT) IS NULL
          OR (
            SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model
          ) = 1
        )
        AND (
          CAST(:silent_ms AS BIGINT) IS NULL
          OR CASE
            WHEN run.lease_expires_at <= :now THEN :now
            WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
          END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
        )
        AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
        AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
        AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
        AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
        AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
        AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
        AND (
          CAST(:tags AS TEXT) IS NULL
          OR (
            SELECT 1
            FROM (
              SELECT json_extract(member.value, '$.name') AS name,
                json_extract(member.value, '$.value') AS value
              FROM json_each(:tags) AS member
            ) AS wanted
            WHERE (
              SELECT 1
              FROM run_terminal_tags AS its
              WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
            ) IS NULL
            LIMIT 1
          ) IS NULL
        )
    ) AS run
    LEFT JOIN json_each(run.usage_to_split, '$.by_model') AS model ON TRUE
  ) AS chosen
) AS ranked
GROUP BY by1, by2, by3;

-- name: summary(by_key)
SELECT by1, by2, by3, count(*) AS runs,
  min(CASE WHEN 100 * place >= 50 * timed THEN duration END) AS median_ms,
  min(CASE WHEN 100 * place >= 95 * timed THEN duration END) AS p95_ms,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.input_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS input_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.output_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS output_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_read_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_read_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_write_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_write_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.reasoning_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS reasoning_tokens
FROM (
  SELECT *, count(duration) OVER (PARTITION BY by1, by2, by3) AS timed,
    row_number() OVER (PARTITION BY by1, by2, by3 ORDER BY duration IS NULL, duration) AS place
  FROM (
    SELECT CASE
      CAST(:by1 AS TEXT)
      WHEN 'status'
        THEN CASE
          COALESCE(run.kind, '')
          WHEN '' THEN 'running'
          WHEN 'ok' THEN 'success'
          WHEN 'failed' THEN 'failure'
          WHEN 'timeout' THEN 'timeout'
          WHEN 'aborted' THEN 'cancelled'
        END
      WHEN 'source' THEN run.source
      WHEN 'reason'
        THEN CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
      WHEN 'code' THEN run.code
      WHEN 'ending'
        THEN CASE
          CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
          WHEN 'completed'
            THEN CASE
              WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
            END
          WHEN 'cancelled'
            THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
          WHEN 'failed'
            THEN CASE
              WHEN run.code NOT IN (
                'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
              )
                THEN run.code
              WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
              ELSE 'failed'
            END
          WHEN 'aborted' THEN 'aborted'
          WHEN 'hard_timeout' THEN 'hard_timeout'
        END
      WHEN 'detail' THEN run.detail
      WHEN 'owner' THEN run.owner
      WHEN 'model' THEN model.key
      WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
      WHEN 'hour'
        THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
      WHEN 'day'
        THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
      WHEN 'tag'
        THEN (
          SELECT value
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND name = :by1_tag
        )
    END AS by1,
      CASE
        CAST(:by2 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by2_tag
          )
      END AS by2,
      CASE
        CAST(:by3 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by3_tag
          )
      END AS by3,
      CASE
        WHEN run.usage IS NULL THEN NULL
        WHEN run.parent IS NOT NULL
          AND (
            SELECT 1
            FROM (SELECT run.parent AS run_id) AS given
            CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
            WHERE run.created_at + 0 >= CAST(:since AS BIGINT)
              AND (run.created_at + 0, run.run_id) < (
                CAST(:until AS BIGINT), CAST(:until_id AS TEXT)
              )
              AND (
                CAST(:statuses AS TEXT) IS NULL
                OR CASE
                  COALESCE(run.kind, '')
                  WHEN '' THEN 'running'
                  WHEN 'ok' THEN 'success'
                  WHEN 'failed' THEN 'failure'
                  WHEN 'timeout' THEN 'timeout'
                  WHEN 'aborted' THEN 'cancelled'
                END IN (SELECT value FROM json_each(:statuses))
              )
              AND (
                CAST(:reasons AS TEXT) IS NULL
                OR CASE
                  WHEN run.kind = 'ok' THEN 'completed'
                  WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                    THEN 'aborted'
                  WHEN run.kind = 'aborted' THEN 'cancelled'
                  WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                  WHEN run.kind IS NOT NULL THEN 'failed'
                END IN (SELECT value FROM json_each(:reasons))
              )
              AND (
                CAST(:endings AS TEXT) IS NULL
                OR CASE
                  CASE
                    WHEN run.kind = 'ok' THEN 'completed'
                    WHEN run.kind = 'aborted'
                      AND run.source = 'external'
                      AND run.detail = 'shutdown'
                      THEN 'aborted'
                    WHEN run.kind = 'aborted' THEN 'cancelled'
                    WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                    WHEN run.kind IS NOT NULL THEN 'failed'
                  END
                  WHEN 'completed'
                    THEN CASE
                      WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code
                      ELSE 'completed'
                    END
                  WHEN 'cancelled'
                    THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
                  WHEN 'failed'
                    THEN CASE
                      WHEN run.code NOT IN (
                        'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                      )
                        THEN run.code
                      WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                      ELSE 'failed'
                    END
                  WHEN 'aborted' THEN 'aborted'
                  WHEN 'hard_timeout' THEN 'hard_timeout'
                END IN (SELECT value FROM json_each(:endings))
              )
              AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
              AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
              AND (
                CAST(:model AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM json_each(run.usage, '$.by_model') AS model
                  WHERE model.key = :model
                ) = 1
              )
              AND (
                CAST(:silent_ms AS BIGINT) IS NULL
                OR CASE
                  WHEN run.lease_expires_at <= :now THEN :now
                  WHEN COALESCE(run.phase, '') <> 'queued'
                    THEN (run.lease_expires_at - run.lease_ms)
                END - COALESCE(
                  run.last_active_at, (run.lease_expires_at - run.lease_ms)
                ) >= :silent_ms
              )
              AND (
                CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1)
              )
              AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
              AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
              AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
              AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
              AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
              AND (
                CAST(:tags AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM (
                    SELECT json_extract(member.value, '$.name') AS name,
                      json_extract(member.value, '$.value') AS value
                    FROM json_each(:tags) AS member
                  ) AS wanted
                  WHERE (
                    SELECT 1
                    FROM run_terminal_tags AS its
                    WHERE its.run_id = run.run_id
                      AND its.name = wanted.name
                      AND its.value = wanted.value
                  ) IS NULL
                  LIMIT 1
                ) IS NULL
              )
          ) = 1
          THEN NULL
        ELSE COALESCE(model.value, run.usage)
      END AS tokens,
      CASE WHEN run.sealed_at >= run.started_at THEN run.sealed_at - run.started_at END AS duration
    FROM (
      SELECT run.*, CASE WHEN CAST(:splits AS INTEGER) = 1 THEN run.usage END AS usage_to_split
      FROM run_terminal_runs AS run
      WHERE run.run_key = CAST(:key AS TEXT)
        AND run.created_at + 0 >= CAST(:since AS BIGINT)
        AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
        AND (
          CAST(:statuses AS TEXT) IS NULL
          OR CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END IN (SELECT value FROM json_each(:statuses))
        )
        AND (
          CAST(:reasons AS TEXT) IS NULL
          OR CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END IN (SELECT value FROM json_each(:reasons))
        )
        AND (
          CAST(:endings AS TEXT) IS NULL
          OR CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END IN (SELECT value FROM json_each(:endings))
        )
        AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
        AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
        AND (
          CAST(:model AS TEXT) IS NULL
          OR (
            SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model
          ) = 1
        )
        AND (
          CAST(:silent_ms AS BIGINT) IS NULL
          OR CASE
            WHEN run.lease_expires_at <= :now THEN :now
            WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
          END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
        )
        AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
        AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
        AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
        AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
        AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
        AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
        AND (
          CAST(:tags AS TEXT) IS NULL
          OR (
            SELECT 1
            FROM (
              SELECT json_extract(member.value, '$.name') AS name,
                json_extract(member.value, '$.value') AS value
              FROM json_each(:tags) AS member
            ) AS wanted
            WHERE (
              SELECT 1
              FROM run_terminal_tags AS its
              WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
            ) IS NULL
            LIMIT 1
          ) IS NULL
        )
    ) AS run
    LEFT JOIN json_each(run.usage_to_split, '$.by_model') AS model ON TRUE
  ) AS chosen
) AS ranked
GROUP BY by1, by2, by3;

-- name: summary(by_open_key)
SELECT by1, by2, by3, count(*) AS runs,
  min(CASE WHEN 100 * place >= 50 * timed THEN duration END) AS median_ms,
  min(CASE WHEN 100 * place >= 95 * timed THEN duration END) AS p95_ms,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.input_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS input_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.output_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS output_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_read_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_read_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_write_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_write_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.reasoning_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS reasoning_tokens
FROM (
  SELECT *, count(duration) OVER (PARTITION BY by1, by2, by3) AS timed,
    row_number() OVER (PARTITION BY by1, by2, by3 ORDER BY duration IS NULL, duration) AS place
  FROM (
    SELECT CASE
      CAST(:by1 AS TEXT)
      WHEN 'status'
        THEN CASE
          COALESCE(run.kind, '')
          WHEN '' THEN 'running'
          WHEN 'ok' THEN 'success'
          WHEN 'failed' THEN 'failure'
          WHEN 'timeout' THEN 'timeout'
          WHEN 'aborted' THEN 'cancelled'
        END
      WHEN 'source' THEN run.source
      WHEN 'reason'
        THEN CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
      WHEN 'code' THEN run.code
      WHEN 'ending'
        THEN CASE
          CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
          WHEN 'completed'
            THEN CASE
              WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
            END
          WHEN 'cancelled'
            THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
          WHEN 'failed'
            THEN CASE
              WHEN run.code NOT IN (
                'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
              )
                THEN run.code
              WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
              ELSE 'failed'
            END
          WHEN 'aborted' THEN 'aborted'
          WHEN 'hard_timeout' THEN 'hard_timeout'
        END
      WHEN 'detail' THEN run.detail
      WHEN 'owner' THEN run.owner
      WHEN 'model' THEN model.key
      WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
      WHEN 'hour'
        THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
      WHEN 'day'
        THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
      WHEN 'tag'
        THEN (
          SELECT value
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND name = :by1_tag
        )
    END AS by1,
      CASE
        CAST(:by2 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by2_tag
          )
      END AS by2,
      CASE
        CAST(:by3 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by3_tag
          )
      END AS by3,
      CASE
        WHEN run.usage IS NULL THEN NULL
        WHEN run.parent IS NOT NULL
          AND (
            SELECT 1
            FROM (SELECT run.parent AS run_id) AS given
            CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
            WHERE run.created_at + 0 >= CAST(:since AS BIGINT)
              AND (run.created_at + 0, run.run_id) < (
                CAST(:until AS BIGINT), CAST(:until_id AS TEXT)
              )
              AND (
                CAST(:statuses AS TEXT) IS NULL
                OR CASE
                  COALESCE(run.kind, '')
                  WHEN '' THEN 'running'
                  WHEN 'ok' THEN 'success'
                  WHEN 'failed' THEN 'failure'
                  WHEN 'timeout' THEN 'timeout'
                  WHEN 'aborted' THEN 'cancelled'
                END IN (SELECT value FROM json_each(:statuses))
              )
              AND (
                CAST(:reasons AS TEXT) IS NULL
                OR CASE
                  WHEN run.kind = 'ok' THEN 'completed'
                  WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                    THEN 'aborted'
                  WHEN run.kind = 'aborted' THEN 'cancelled'
                  WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                  WHEN run.kind IS NOT NULL THEN 'failed'
                END IN (SELECT value FROM json_each(:reasons))
              )
              AND (
                CAST(:endings AS TEXT) IS NULL
                OR CASE
                  CASE
                    WHEN run.kind = 'ok' THEN 'completed'
                    WHEN run.kind = 'aborted'
                      AND run.source = 'external'
                      AND run.detail = 'shutdown'
                      THEN 'aborted'
                    WHEN run.kind = 'aborted' THEN 'cancelled'
                    WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                    WHEN run.kind IS NOT NULL THEN 'failed'
                  END
                  WHEN 'completed'
                    THEN CASE
                      WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code
                      ELSE 'completed'
                    END
                  WHEN 'cancelled'
                    THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
                  WHEN 'failed'
                    THEN CASE
                      WHEN run.code NOT IN (
                        'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                      )
                        THEN run.code
                      WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                      ELSE 'failed'
                    END
                  WHEN 'aborted' THEN 'aborted'
                  WHEN 'hard_timeout' THEN 'hard_timeout'
                END IN (SELECT value FROM json_each(:endings))
              )
              AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
              AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
              AND (
                CAST(:model AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM json_each(run.usage, '$.by_model') AS model
                  WHERE model.key = :model
                ) = 1
              )
              AND (
                CAST(:silent_ms AS BIGINT) IS NULL
                OR CASE
                  WHEN run.lease_expires_at <= :now THEN :now
                  WHEN COALESCE(run.phase, '') <> 'queued'
                    THEN (run.lease_expires_at - run.lease_ms)
                END - COALESCE(
                  run.last_active_at, (run.lease_expires_at - run.lease_ms)
                ) >= :silent_ms
              )
              AND (
                CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1)
              )
              AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
              AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
              AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
              AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
              AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
              AND (
                CAST(:tags AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM (
                    SELECT json_extract(member.value, '$.name') AS name,
                      json_extract(member.value, '$.value') AS value
                    FROM json_each(:tags) AS member
                  ) AS wanted
                  WHERE (
                    SELECT 1
                    FROM run_terminal_tags AS its
                    WHERE its.run_id = run.run_id
                      AND its.name = wanted.name
                      AND its.value = wanted.value
                  ) IS NULL
                  LIMIT 1
                ) IS NULL
              )
          ) = 1
          THEN NULL
        ELSE COALESCE(model.value, run.usage)
      END AS tokens,
      CASE WHEN run.sealed_at >= run.started_at THEN run.sealed_at - run.started_at END AS duration
    FROM (
      SELECT run.*, CASE WHEN CAST(:splits AS INTEGER) = 1 THEN run.usage END AS usage_to_split
      FROM run_terminal_runs AS run
      WHERE run.run_key = CAST(:key AS TEXT)
        AND run.created_at + 0 >= CAST(:since AS BIGINT)
        AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
        AND (
          CAST(:statuses AS TEXT) IS NULL
          OR CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END IN (SELECT value FROM json_each(:statuses))
        )
        AND (
          CAST(:reasons AS TEXT) IS NULL
          OR CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END IN (SELECT value FROM json_each(:reasons))
        )
        AND (
          CAST(:endings AS TEXT) IS NULL
          OR CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END IN (SELECT value FROM json_each(:endings))
        )
        AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
        AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
        AND (
          CAST(:model AS TEXT) IS NULL
          OR (
            SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model
          ) = 1
        )
        AND (
          CAST(:silent_ms AS BIGINT) IS NULL
          OR CASE
            WHEN run.lease_expires_at <= :now THEN :now
            WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
          END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
        )
        AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
        AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
        AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
        AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
        AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
        AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
        AND (
          CAST(:tags AS TEXT) IS NULL
          OR (
            SELECT 1
            FROM (
              SELECT json_extract(member.value, '$.name') AS name,
                json_extract(member.value, '$.value') AS value
              FROM json_each(:tags) AS member
            ) AS wanted
            WHERE (
              SELECT 1
              FROM run_terminal_tags AS its
              WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
            ) IS NULL
            LIMIT 1
          ) IS NULL
        )
        AND run.sealed_at IS NULL
    ) AS run
    LEFT JOIN json_each(run.usage_to_split, '$.by_model') AS model ON TRUE
  ) AS chosen
) AS ranked
GROUP BY by1, by2, by3;

-- name: summary(by_parent)
SELECT by1, by2, by3, count(*) AS runs,
  min(CASE WHEN 100 * place >= 50 * timed THEN duration END) AS median_ms,
  min(CASE WHEN 100 * place >= 95 * timed THEN duration END) AS p95_ms,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.input_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS input_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.output_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS output_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_read_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_read_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_write_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_write_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.reasoning_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS reasoning_tokens
FROM (
  SELECT *, count(duration) OVER (PARTITION BY by1, by2, by3) AS timed,
    row_number() OVER (PARTITION BY by1, by2, by3 ORDER BY duration IS NULL, duration) AS place
  FROM (
    SELECT CASE
      CAST(:by1 AS TEXT)
      WHEN 'status'
        THEN CASE
          COALESCE(run.kind, '')
          WHEN '' THEN 'running'
          WHEN 'ok' THEN 'success'
          WHEN 'failed' THEN 'failure'
          WHEN 'timeout' THEN 'timeout'
          WHEN 'aborted' THEN 'cancelled'
        END
      WHEN 'source' THEN run.source
      WHEN 'reason'
        THEN CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
      WHEN 'code' THEN run.code
      WHEN 'ending'
        THEN CASE
          CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
          WHEN 'completed'
            THEN CASE
              WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
            END
          WHEN 'cancelled'
            THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
          WHEN 'failed'
            THEN CASE
              WHEN run.code NOT IN (
                'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
              )
                THEN run.code
              WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
              ELSE 'failed'
            END
          WHEN 'aborted' THEN 'aborted'
          WHEN 'hard_timeout' THEN 'hard_timeout'
        END
      WHEN 'detail' THEN run.detail
      WHEN 'owner' THEN run.owner
      WHEN 'model' THEN model.key
      WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
      WHEN 'hour'
        THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
      WHEN 'day'
        THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
      WHEN 'tag'
        THEN (
          SELECT value
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND name = :by1_tag
        )
    END AS by1,
      CASE
        CAST(:by2 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by2_tag
          )
      END AS by2,
      CASE
        CAST(:by3 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by3_tag
          )
      END AS by3,
      CASE
        WHEN run.usage IS NULL THEN NULL
        WHEN run.parent IS NOT NULL
          AND (
            SELECT 1
            FROM (SELECT run.parent AS run_id) AS given
            CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
            WHERE run.created_at + 0 >= CAST(:since AS BIGINT)
              AND (run.created_at + 0, run.run_id) < (
                CAST(:until AS BIGINT), CAST(:until_id AS TEXT)
              )
              AND (
                CAST(:statuses AS TEXT) IS NULL
                OR CASE
                  COALESCE(run.kind, '')
                  WHEN '' THEN 'running'
                  WHEN 'ok' THEN 'success'
                  WHEN 'failed' THEN 'failure'
                  WHEN 'timeout' THEN 'timeout'
                  WHEN 'aborted' THEN 'cancelled'
                END IN (SELECT value FROM json_each(:statuses))
              )
              AND (
                CAST(:reasons AS TEXT) IS NULL
                OR CASE
                  WHEN run.kind = 'ok' THEN 'completed'
                  WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                    THEN 'aborted'
                  WHEN run.kind = 'aborted' THEN 'cancelled'
                  WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                  WHEN run.kind IS NOT NULL THEN 'failed'
                END IN (SELECT value FROM json_each(:reasons))
              )
              AND (
                CAST(:endings AS TEXT) IS NULL
                OR CASE
                  CASE
                    WHEN run.kind = 'ok' THEN 'completed'
                    WHEN run.kind = 'aborted'
                      AND run.source = 'external'
                      AND run.detail = 'shutdown'
                      THEN 'aborted'
                    WHEN run.kind = 'aborted' THEN 'cancelled'
                    WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                    WHEN run.kind IS NOT NULL THEN 'failed'
                  END
                  WHEN 'completed'
                    THEN CASE
                      WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code
                      ELSE 'completed'
                    END
                  WHEN 'cancelled'
                    THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
                  WHEN 'failed'
                    THEN CASE
                      WHEN run.code NOT IN (
                        'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                      )
                        THEN run.code
                      WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                      ELSE 'failed'
                    END
                  WHEN 'aborted' THEN 'aborted'
                  WHEN 'hard_timeout' THEN 'hard_timeout'
                END IN (SELECT value FROM json_each(:endings))
              )
              AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
              AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
              AND (
                CAST(:model AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM json_each(run.usage, '$.by_model') AS model
                  WHERE model.key = :model
                ) = 1
              )
              AND (
                CAST(:silent_ms AS BIGINT) IS NULL
                OR CASE
                  WHEN run.lease_expires_at <= :now THEN :now
                  WHEN COALESCE(run.phase, '') <> 'queued'
                    THEN (run.lease_expires_at - run.lease_ms)
                END - COALESCE(
                  run.last_active_at, (run.lease_expires_at - run.lease_ms)
                ) >= :silent_ms
              )
              AND (
                CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1)
              )
              AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
              AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
              AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
              AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
              AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
              AND (
                CAST(:tags AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM (
                    SELECT json_extract(member.value, '$.name') AS name,
                      json_extract(member.value, '$.value') AS value
                    FROM json_each(:tags) AS member
                  ) AS wanted
                  WHERE (
                    SELECT 1
                    FROM run_terminal_tags AS its
                    WHERE its.run_id = run.run_id
                      AND its.name = wanted.name
                      AND its.value = wanted.value
                  ) IS NULL
                  LIMIT 1
                ) IS NULL
              )
          ) = 1
          THEN NULL
        ELSE COALESCE(model.value, run.usage)
      END AS tokens,
      CASE WHEN run.sealed_at >= run.started_at THEN run.sealed_at - run.started_at END AS duration
    FROM (
      SELECT run.*, CASE WHEN CAST(:splits AS INTEGER) = 1 THEN run.usage END AS usage_to_split
      FROM run_terminal_runs AS run
      WHERE run.created_at >= CAST(:since AS BIGINT)
        AND (run.created_at, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
        AND run.created_at + 0 >= CAST(:since AS BIGINT)
        AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
        AND (
          CAST(:statuses AS TEXT) IS NULL
          OR CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END IN (SELECT value FROM json_each(:statuses))
        )
        AND (
          CAST(:reasons AS TEXT) IS NULL
          OR CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END IN (SELECT value FROM json_each(:reasons))
        )
        AND (
          CAST(:endings AS TEXT) IS NULL
          OR CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END IN (SELECT value FROM json_each(:endings))
        )
        AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
        AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
        AND (
          CAST(:model AS TEXT) IS NULL
          OR (
            SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model
          ) = 1
        )
        AND (
          CAST(:silent_ms AS BIGINT) IS NULL
          OR CASE
            WHEN run.lease_expires_at <= :now THEN :now
            WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
          END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
        )
        AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
        AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
        AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
        AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
        AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
        AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
        AND (
          CAST(:tags AS TEXT) IS NULL
          OR (
            SELECT 1
            FROM (
              SELECT json_extract(member.value, '$.name') AS name,
                json_extract(member.value, '$.value') AS value
              FROM json_each(:tags) AS member
            ) AS wanted
            WHERE (
              SELECT 1
              FROM run_terminal_tags AS its
              WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
            ) IS NULL
            LIMIT 1
          ) IS NULL
        )
        AND run.parent = :parent
    ) AS run
    LEFT JOIN json_each(run.usage_to_split, '$.by_model') AS model ON TRUE
  ) AS chosen
) AS ranked
GROUP BY by1, by2, by3;

-- name: summary(by_code)
SELECT by1, by2, by3, count(*) AS runs,
  min(CASE WHEN 100 * place >= 50 * timed THEN duration END) AS median_ms,
  min(CASE WHEN 100 * place >= 95 * timed THEN duration END) AS p95_ms,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.input_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS input_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.output_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS output_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_read_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_read_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_write_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_write_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.reasoning_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS reasoning_tokens
FROM (
  SELECT *, count(duration) OVER (PARTITION BY by1, by2, by3) AS timed,
    row_number() OVER (PARTITION BY by1, by2, by3 ORDER BY duration IS NULL, duration) AS place
  FROM (
    SELECT CASE
      CAST(:by1 AS TEXT)
      WHEN 'status'
        THEN CASE
          COALESCE(run.kind, '')
          WHEN '' THEN 'running'
          WHEN 'ok' THEN 'success'
          WHEN 'failed' THEN 'failure'
          WHEN 'timeout' THEN 'timeout'
          WHEN 'aborted' THEN 'cancelled'
        END
      WHEN 'source' THEN run.source
      WHEN 'reason'
        THEN CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
      WHEN 'code' THEN run.code
      WHEN 'ending'
        THEN CASE
          CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
          WHEN 'completed'
            THEN CASE
              WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
            END
          WHEN 'cancelled'
            THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
          WHEN 'failed'
            THEN CASE
              WHEN run.code NOT IN (
                'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
              )
                THEN run.code
              WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
              ELSE 'failed'
            END
          WHEN 'aborted' THEN 'aborted'
          WHEN 'hard_timeout' THEN 'hard_timeout'
        END
      WHEN 'detail' THEN run.detail
      WHEN 'owner' THEN run.owner
      WHEN 'model' THEN model.key
      WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
      WHEN 'hour'
        THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
      WHEN 'day'
        THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
      WHEN 'tag'
        THEN (
          SELECT value
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND name = :by1_tag
        )
    END AS by1,
      CASE
        CAST(:by2 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by2_tag
          )
      END AS by2,
      CASE
        CAST(:by3 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by3_tag
          )
      END AS by3,
      CASE
        WHEN run.usage IS NULL THEN NULL
        WHEN run.parent IS NOT NULL
          AND (
            SELECT 1
            FROM (SELECT run.parent AS run_id) AS given
            CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
            WHERE run.created_at + 0 >= CAST(:since AS BIGINT)
              AND (run.created_at + 0, run.run_id) < (
                CAST(:until AS BIGINT), CAST(:until_id AS TEXT)
              )
              AND (
                CAST(:statuses AS TEXT) IS NULL
                OR CASE
                  COALESCE(run.kind, '')
                  WHEN '' THEN 'running'
                  WHEN 'ok' THEN 'success'
                  WHEN 'failed' THEN 'failure'
                  WHEN 'timeout' THEN 'timeout'
                  WHEN 'aborted' THEN 'cancelled'
                END IN (SELECT value FROM json_each(:statuses))
              )
              AND (
                CAST(:reasons AS TEXT) IS NULL
                OR CASE
                  WHEN run.kind = 'ok' THEN 'completed'
                  WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                    THEN 'aborted'
                  WHEN run.kind = 'aborted' THEN 'cancelled'
                  WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                  WHEN run.kind IS NOT NULL THEN 'failed'
                END IN (SELECT value FROM json_each(:reasons))
              )
              AND (
                CAST(:endings AS TEXT) IS NULL
                OR CASE
                  CASE
                    WHEN run.kind = 'ok' THEN 'completed'
                    WHEN run.kind = 'aborted'
                      AND run.source = 'external'
                      AND run.detail = 'shutdown'
                      THEN 'aborted'
                    WHEN run.kind = 'aborted' THEN 'cancelled'
                    WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                    WHEN run.kind IS NOT NULL THEN 'failed'
                  END
                  WHEN 'completed'
                    THEN CASE
                      WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code
                      ELSE 'completed'
                    END
                  WHEN 'cancelled'
                    THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
                  WHEN 'failed'
                    THEN CASE
                      WHEN run.code NOT IN (
                        'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                      )
                        THEN run.code
                      WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                      ELSE 'failed'
                    END
                  WHEN 'aborted' THEN 'aborted'
                  WHEN 'hard_timeout' THEN 'hard_timeout'
                END IN (SELECT value FROM json_each(:endings))
              )
              AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
              AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
              AND (
                CAST(:model AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM json_each(run.usage, '$.by_model') AS model
                  WHERE model.key = :model
                ) = 1
              )
              AND (
                CAST(:silent_ms AS BIGINT) IS NULL
                OR CASE
                  WHEN run.lease_expires_at <= :now THEN :now
                  WHEN COALESCE(run.phase, '') <> 'queued'
                    THEN (run.lease_expires_at - run.lease_ms)
                END - COALESCE(
                  run.last_active_at, (run.lease_expires_at - run.lease_ms)
                ) >= :silent_ms
              )
              AND (
                CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1)
              )
              AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
              AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
              AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
              AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
              AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
              AND (
                CAST(:tags AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM (
                    SELECT json_extract(member.value, '$.name') AS name,
                      json_extract(member.value, '$.value') AS value
                    FROM json_each(:tags) AS member
                  ) AS wanted
                  WHERE (
                    SELECT 1
                    FROM run_terminal_tags AS its
                    WHERE its.run_id = run.run_id
                      AND its.name = wanted.name
                      AND its.value = wanted.value
                  ) IS NULL
                  LIMIT 1
                ) IS NULL
              )
          ) = 1
          THEN NULL
        ELSE COALESCE(model.value, run.usage)
      END AS tokens,
      CASE WHEN run.sealed_at >= run.started_at THEN run.sealed_at - run.started_at END AS duration
    FROM (
      SELECT run.*, CASE WHEN CAST(:splits AS INTEGER) = 1 THEN run.usage END AS usage_to_split
      FROM run_terminal_runs AS run
      WHERE run.created_at >= CAST(:since AS BIGINT)
        AND (run.created_at, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
        AND run.created_at + 0 >= CAST(:since AS BIGINT)
        AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
        AND (
          CAST(:statuses AS TEXT) IS NULL
          OR CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END IN (SELECT value FROM json_each(:statuses))
        )
        AND (
          CAST(:reasons AS TEXT) IS NULL
          OR CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END IN (SELECT value FROM json_each(:reasons))
        )
        AND (
          CAST(:endings AS TEXT) IS NULL
          OR CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END IN (SELECT value FROM json_each(:endings))
        )
        AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
        AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
        AND (
          CAST(:model AS TEXT) IS NULL
          OR (
            SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model
          ) = 1
        )
        AND (
          CAST(:silent_ms AS BIGINT) IS NULL
          OR CASE
            WHEN run.lease_expires_at <= :now THEN :now
            WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
          END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
        )
        AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
        AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
        AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
        AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
        AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
        AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
        AND (
          CAST(:tags AS TEXT) IS NULL
          OR (
            SELECT 1
            FROM (
              SELECT json_extract(member.value, '$.name') AS name,
                json_extract(member.value, '$.value') AS value
              FROM json_each(:tags) AS member
            ) AS wanted
            WHERE (
              SELECT 1
              FROM run_terminal_tags AS its
              WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
            ) IS NULL
            LIMIT 1
          ) IS NULL
        )
        AND run.code = :code
    ) AS run
    LEFT JOIN json_each(run.usage_to_split, '$.by_model') AS model ON TRUE
  ) AS chosen
) AS ranked
GROUP BY by1, by2, by3;

-- name: summary(by_parked)
SELECT by1, by2, by3, count(*) AS runs,
  min(CASE WHEN 100 * place >= 50 * timed THEN duration END) AS median_ms,
  min(CASE WHEN 100 * place >= 95 * timed THEN duration END) AS p95_ms,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.input_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS input_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.output_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS output_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_read_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_read_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_write_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_write_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.reasoning_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS reasoning_tokens
FROM (
  SELECT *, count(duration) OVER (PARTITION BY by1, by2, by3) AS timed,
    row_number() OVER (PARTITION BY by1, by2, by3 ORDER BY duration IS NULL, duration) AS place
  FROM (
    SELECT CASE
      CAST(:by1 AS TEXT)
      WHEN 'status'
        THEN CASE
          COALESCE(run.kind, '')
          WHEN '' THEN 'running'
          WHEN 'ok' THEN 'success'
          WHEN 'failed' THEN 'failure'
          WHEN 'timeout' THEN 'timeout'
          WHEN 'aborted' THEN 'cancelled'
        END
      WHEN 'source' THEN run.source
      WHEN 'reason'
        THEN CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
      WHEN 'code' THEN run.code
      WHEN 'ending'
        THEN CASE
          CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
          WHEN 'completed'
            THEN CASE
              WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
            END
          WHEN 'cancelled'
            THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
          WHEN 'failed'
            THEN CASE
              WHEN run.code NOT IN (
                'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
              )
                THEN run.code
              WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
              ELSE 'failed'
            END
          WHEN 'aborted' THEN 'aborted'
          WHEN 'hard_timeout' THEN 'hard_timeout'
        END
      WHEN 'detail' THEN run.detail
      WHEN 'owner' THEN run.owner
      WHEN 'model' THEN model.key
      WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
      WHEN 'hour'
        THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
      WHEN 'day'
        THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
      WHEN 'tag'
        THEN (
          SELECT value
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND name = :by1_tag
        )
    END AS by1,
      CASE
        CAST(:by2 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by2_tag
          )
      END AS by2,
      CASE
        CAST(:by3 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by3_tag
          )
      END AS by3,
      CASE
        WHEN run.usage IS NULL THEN NULL
        WHEN run.parent IS NOT NULL
          AND (
            SELECT 1
            FROM (SELECT run.parent AS run_id) AS given
            CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
            WHERE run.created_at + 0 >= CAST(:since AS BIGINT)
              AND (run.created_at + 0, run.run_id) < (
                CAST(:until AS BIGINT), CAST(:until_id AS TEXT)
              )
              AND (
                CAST(:statuses AS TEXT) IS NULL
                OR CASE
                  COALESCE(run.kind, '')
                  WHEN '' THEN 'running'
                  WHEN 'ok' THEN 'success'
                  WHEN 'failed' THEN 'failure'
                  WHEN 'timeout' THEN 'timeout'
                  WHEN 'aborted' THEN 'cancelled'
                END IN (SELECT value FROM json_each(:statuses))
              )
              AND (
                CAST(:reasons AS TEXT) IS NULL
                OR CASE
                  WHEN run.kind = 'ok' THEN 'completed'
                  WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                    THEN 'aborted'
                  WHEN run.kind = 'aborted' THEN 'cancelled'
                  WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                  WHEN run.kind IS NOT NULL THEN 'failed'
                END IN (SELECT value FROM json_each(:reasons))
              )
              AND (
                CAST(:endings AS TEXT) IS NULL
                OR CASE
                  CASE
                    WHEN run.kind = 'ok' THEN 'completed'
                    WHEN run.kind = 'aborted'
                      AND run.source = 'external'
                      AND run.detail = 'shutdown'
                      THEN 'aborted'
                    WHEN run.kind = 'aborted' THEN 'cancelled'
                    WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                    WHEN run.kind IS NOT NULL THEN 'failed'
                  END
                  WHEN 'completed'
                    THEN CASE
                      WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code
                      ELSE 'completed'
                    END
                  WHEN 'cancelled'
                    THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
                  WHEN 'failed'
                    THEN CASE
                      WHEN run.code NOT IN (
                        'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                      )
                        THEN run.code
                      WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                      ELSE 'failed'
                    END
                  WHEN 'aborted' THEN 'aborted'
                  WHEN 'hard_timeout' THEN 'hard_timeout'
                END IN (SELECT value FROM json_each(:endings))
              )
              AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
              AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
              AND (
                CAST(:model AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM json_each(run.usage, '$.by_model') AS model
                  WHERE model.key = :model
                ) = 1
              )
              AND (
                CAST(:silent_ms AS BIGINT) IS NULL
                OR CASE
                  WHEN run.lease_expires_at <= :now THEN :now
                  WHEN COALESCE(run.phase, '') <> 'queued'
                    THEN (run.lease_expires_at - run.lease_ms)
                END - COALESCE(
                  run.last_active_at, (run.lease_expires_at - run.lease_ms)
                ) >= :silent_ms
              )
              AND (
                CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1)
              )
              AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
              AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
              AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
              AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
              AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
              AND (
                CAST(:tags AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM (
                    SELECT json_extract(member.value, '$.name') AS name,
                      json_extract(member.value, '$.value') AS value
                    FROM json_each(:tags) AS member
                  ) AS wanted
                  WHERE (
                    SELECT 1
                    FROM run_terminal_tags AS its
                    WHERE its.run_id = run.run_id
                      AND its.name = wanted.name
                      AND its.value = wanted.value
                  ) IS NULL
                  LIMIT 1
                ) IS NULL
              )
          ) = 1
          THEN NULL
        ELSE COALESCE(model.value, run.usage)
      END AS tokens,
      CASE WHEN run.sealed_at >= run.started_at THEN run.sealed_at - run.started_at END AS duration
    FROM (
      SELECT run.*, CASE WHEN CAST(:splits AS INTEGER) = 1 THEN run.usage END AS usage_to_split
      FROM run_terminal_runs AS run
      WHERE run.created_at >= CAST(:since AS BIGINT)
        AND (run.created_at, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
        AND run.created_at + 0 >= CAST(:since AS BIGINT)
        AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
        AND (
          CAST(:statuses AS TEXT) IS NULL
          OR CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END IN (SELECT value FROM json_each(:statuses))
        )
        AND (
          CAST(:reasons AS TEXT) IS NULL
          OR CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END IN (SELECT value FROM json_each(:reasons))
        )
        AND (
          CAST(:endings AS TEXT) IS NULL
          OR CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END IN (SELECT value FROM json_each(:endings))
        )
        AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
        AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
        AND (
          CAST(:model AS TEXT) IS NULL
          OR (
            SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model
          ) = 1
        )
        AND (
          CAST(:silent_ms AS BIGINT) IS NULL
          OR CASE
            WHEN run.lease_expires_at <= :now THEN :now
            WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
          END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
        )
        AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
        AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
        AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
        AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
        AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
        AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
        AND (
          CAST(:tags AS TEXT) IS NULL
          OR (
            SELECT 1
            FROM (
              SELECT json_extract(member.value, '$.name') AS name,
                json_extract(member.value, '$.value') AS value
              FROM json_each(:tags) AS member
            ) AS wanted
            WHERE (
              SELECT 1
              FROM run_terminal_tags AS its
              WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
            ) IS NULL
            LIMIT 1
          ) IS NULL
        )
        AND run.delivery = 'parked'
    ) AS run
    LEFT JOIN json_each(run.usage_to_split, '$.by_model') AS model ON TRUE
  ) AS chosen
) AS ranked
GROUP BY by1, by2, by3;

-- name: summary(by_tag)
SELECT by1, by2, by3, count(*) AS runs,
  min(CASE WHEN 100 * place >= 50 * timed THEN duration END) AS median_ms,
  min(CASE WHEN 100 * place >= 95 * timed THEN duration END) AS p95_ms,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.input_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS input_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.output_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS output_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_read_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_read_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_write_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_write_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.reasoning_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS reasoning_tokens
FROM (
  SELECT *, count(duration) OVER (PARTITION BY by1, by2, by3) AS timed,
    row_number() OVER (PARTITION BY by1, by2, by3 ORDER BY duration IS NULL, duration) AS place
  FROM (
    SELECT CASE
      CAST(:by1 AS TEXT)
      WHEN 'status'
        THEN CASE
          COALESCE(run.kind, '')
          WHEN '' THEN 'running'
          WHEN 'ok' THEN 'success'
          WHEN 'failed' THEN 'failure'
          WHEN 'timeout' THEN 'timeout'
          WHEN 'aborted' THEN 'cancelled'
        END
      WHEN 'source' THEN run.source
      WHEN 'reason'
        THEN CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
      WHEN 'code' THEN run.code
      WHEN 'ending'
        THEN CASE
          CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
          WHEN 'completed'
            THEN CASE
              WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
            END
          WHEN 'cancelled'
            THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
          WHEN 'failed'
            THEN CASE
              WHEN run.code NOT IN (
                'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
              )
                THEN run.code
              WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
              ELSE 'failed'
            END
          WHEN 'aborted' THEN 'aborted'
          WHEN 'hard_timeout' THEN 'hard_timeout'
        END
      WHEN 'detail' THEN run.detail
      WHEN 'owner' THEN run.owner
      WHEN 'model' THEN model.key
      WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
      WHEN 'hour'
        THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
      WHEN 'day'
        THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
      WHEN 'tag'
        THEN (
          SELECT value
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND name = :by1_tag
        )
    END AS by1,
      CASE
        CAST(:by2 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by2_tag
          )
      END AS by2,
      CASE
        CAST(:by3 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by3_tag
          )
      END AS by3,
      CASE
        WHEN run.usage IS NULL THEN NULL
        WHEN run.parent IS NOT NULL
          AND (
            SELECT 1
            FROM (SELECT run.parent AS run_id) AS given
            CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
            WHERE run.created_at + 0 >= CAST(:since AS BIGINT)
              AND (run.created_at + 0, run.run_id) < (
                CAST(:until AS BIGINT), CAST(:until_id AS TEXT)
              )
              AND (
                CAST(:statuses AS TEXT) IS NULL
                OR CASE
                  COALESCE(run.kind, '')
                  WHEN '' THEN 'running'
                  WHEN 'ok' THEN 'success'
                  WHEN 'failed' THEN 'failure'
                  WHEN 'timeout' THEN 'timeout'
                  WHEN 'aborted' THEN 'cancelled'
                END IN (SELECT value FROM json_each(:statuses))
              )
              AND (
                CAST(:reasons AS TEXT) IS NULL
                OR CASE
                  WHEN run.kind = 'ok' THEN 'completed'
                  WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                    THEN 'aborted'
                  WHEN run.kind = 'aborted' THEN 'cancelled'
                  WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                  WHEN run.kind IS NOT NULL THEN 'failed'
                END IN (SELECT value FROM json_each(:reasons))
              )
              AND (
                CAST(:endings AS TEXT) IS NULL
                OR CASE
                  CASE
                    WHEN run.kind = 'ok' THEN 'completed'
                    WHEN run.kind = 'aborted'
                      AND run.source = 'external'
                      AND run.detail = 'shutdown'
                      THEN 'aborted'
                    WHEN run.kind = 'aborted' THEN 'cancelled'
                    WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                    WHEN run.kind IS NOT NULL THEN 'failed'
                  END
                  WHEN 'completed'
                    THEN CASE
                      WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code
                      ELSE 'completed'
                    END
                  WHEN 'cancelled'
                    THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
                  WHEN 'failed'
                    THEN CASE
                      WHEN run.code NOT IN (
                        'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                      )
                        THEN run.code
                      WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                      ELSE 'failed'
                    END
                  WHEN 'aborted' THEN 'aborted'
                  WHEN 'hard_timeout' THEN 'hard_timeout'
                END IN (SELECT value FROM json_each(:endings))
              )
              AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
              AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
              AND (
                CAST(:model AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM json_each(run.usage, '$.by_model') AS model
                  WHERE model.key = :model
                ) = 1
              )
              AND (
                CAST(:silent_ms AS BIGINT) IS NULL
                OR CASE
                  WHEN run.lease_expires_at <= :now THEN :now
                  WHEN COALESCE(run.phase, '') <> 'queued'
                    THEN (run.lease_expires_at - run.lease_ms)
                END - COALESCE(
                  run.last_active_at, (run.lease_expires_at - run.lease_ms)
                ) >= :silent_ms
              )
              AND (
                CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1)
              )
              AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
              AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
              AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
              AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
              AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
              AND (
                CAST(:tags AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM (
                    SELECT json_extract(member.value, '$.name') AS name,
                      json_extract(member.value, '$.value') AS value
                    FROM json_each(:tags) AS member
                  ) AS wanted
                  WHERE (
                    SELECT 1
                    FROM run_terminal_tags AS its
                    WHERE its.run_id = run.run_id
                      AND its.name = wanted.name
                      AND its.value = wanted.value
                  ) IS NULL
                  LIMIT 1
                ) IS NULL
              )
          ) = 1
          THEN NULL
        ELSE COALESCE(model.value, run.usage)
      END AS tokens,
      CASE WHEN run.sealed_at >= run.started_at THEN run.sealed_at - run.started_at END AS duration
    FROM (
      SELECT run.*, CASE WHEN CAST(:splits AS INTEGER) = 1 THEN run.usage END AS usage_to_split
      FROM run_terminal_tags AS given
      CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
      WHERE given.name = :tag_name
        AND given.value = :tag_value
        AND given.created_at >= CAST(:since AS BIGINT)
        AND (given.created_at, given.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
        AND run.created_at + 0 >= CAST(:since AS BIGINT)
        AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
        AND (
          CAST(:statuses AS TEXT) IS NULL
          OR CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END IN (SELECT value FROM json_each(:statuses))
        )
        AND (
          CAST(:reasons AS TEXT) IS NULL
          OR CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END IN (SELECT value FROM json_each(:reasons))
        )
        AND (
          CAST(:endings AS TEXT) IS NULL
          OR CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END IN (SELECT value FROM json_each(:endings))
        )
        AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
        AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
        AND (
          CAST(:model AS TEXT) IS NULL
          OR (
            SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model
          ) = 1
        )
        AND (
          CAST(:silent_ms AS BIGINT) IS NULL
          OR CASE
            WHEN run.lease_expires_at <= :now THEN :now
            WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
          END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
        )
        AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
        AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
        AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
        AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
        AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
        AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
        AND (
          CAST(:tags AS TEXT) IS NULL
          OR (
            SELECT 1
            FROM (
              SELECT json_extract(member.value, '$.name') AS name,
                json_extract(member.value, '$.value') AS value
              FROM json_each(:tags) AS member
            ) AS wanted
            WHERE (
              SELECT 1
              FROM run_terminal_tags AS its
              WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
            ) IS NULL
            LIMIT 1
          ) IS NULL
        )
    ) AS run
    LEFT JOIN json_each(run.usage_to_split, '$.by_model') AS model ON TRUE
  ) AS chosen
) AS ranked
GROUP BY by1, by2, by3;

-- name: summary(by_lease)
SELECT by1, by2, by3, count(*) AS runs,
  min(CASE WHEN 100 * place >= 50 * timed THEN duration END) AS median_ms,
  min(CASE WHEN 100 * place >= 95 * timed THEN duration END) AS p95_ms,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.input_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS input_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.output_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS output_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_read_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_read_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_write_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_write_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.reasoning_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS reasoning_tokens
FROM (
  SELECT *, count(duration) OVER (PARTITION BY by1, by2, by3) AS timed,
    row_number() OVER (PARTITION BY by1, by2, by3 ORDER BY duration IS NULL, duration) AS place
  FROM (
    SELECT CASE
      CAST(:by1 AS TEXT)
      WHEN 'status'
        THEN CASE
          COALESCE(run.kind, '')
          WHEN '' THEN 'running'
          WHEN 'ok' THEN 'success'
          WHEN 'failed' THEN 'failure'
          WHEN 'timeout' THEN 'timeout'
          WHEN 'aborted' THEN 'cancelled'
        END
      WHEN 'source' THEN run.source
      WHEN 'reason'
        THEN CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
      WHEN 'code' THEN run.code
      WHEN 'ending'
        THEN CASE
          CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
          WHEN 'completed'
            THEN CASE
              WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
            END
          WHEN 'cancelled'
            THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
          WHEN 'failed'
            THEN CASE
              WHEN run.code NOT IN (
                'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
              )
                THEN run.code
              WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
              ELSE 'failed'
            END
          WHEN 'aborted' THEN 'aborted'
          WHEN 'hard_timeout' THEN 'hard_timeout'
        END
      WHEN 'detail' THEN run.detail
      WHEN 'owner' THEN run.owner
      WHEN 'model' THEN model.key
      WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
      WHEN 'hour'
        THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
      WHEN 'day'
        THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
      WHEN 'tag'
        THEN (
          SELECT value
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND name = :by1_tag
        )
    END AS by1,
      CASE
        CAST(:by2 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by2_tag
          )
      END AS by2,
      CASE
        CAST(:by3 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by3_tag
          )
      END AS by3,
      CASE
        WHEN run.usage IS NULL THEN NULL
        WHEN run.parent IS NOT NULL
          AND (
            SELECT 1
            FROM (SELECT run.parent AS run_id) AS given
            CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
            WHERE run.created_at + 0 >= CAST(:since AS BIGINT)
              AND (run.created_at + 0, run.run_id) < (
                CAST(:until AS BIGINT), CAST(:until_id AS TEXT)
              )
              AND (
                CAST(:statuses AS TEXT) IS NULL
                OR CASE
                  COALESCE(run.kind, '')
                  WHEN '' THEN 'running'
                  WHEN 'ok' THEN 'success'
                  WHEN 'failed' THEN 'failure'
                  WHEN 'timeout' THEN 'timeout'
                  WHEN 'aborted' THEN 'cancelled'
                END IN (SELECT value FROM json_each(:statuses))
              )
              AND (
                CAST(:reasons AS TEXT) IS NULL
                OR CASE
                  WHEN run.kind = 'ok' THEN 'completed'
                  WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                    THEN 'aborted'
                  WHEN run.kind = 'aborted' THEN 'cancelled'
                  WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                  WHEN run.kind IS NOT NULL THEN 'failed'
                END IN (SELECT value FROM json_each(:reasons))
              )
              AND (
                CAST(:endings AS TEXT) IS NULL
                OR CASE
                  CASE
                    WHEN run.kind = 'ok' THEN 'completed'
                    WHEN run.kind = 'aborted'
                      AND run.source = 'external'
                      AND run.detail = 'shutdown'
                      THEN 'aborted'
                    WHEN run.kind = 'aborted' THEN 'cancelled'
                    WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                    WHEN run.kind IS NOT NULL THEN 'failed'
                  END
                  WHEN 'completed'
                    THEN CASE
                      WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code
                      ELSE 'completed'
                    END
                  WHEN 'cancelled'
                    THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
                  WHEN 'failed'
                    THEN CASE
                      WHEN run.code NOT IN (
                        'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                      )
                        THEN run.code
                      WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                      ELSE 'failed'
                    END
                  WHEN 'aborted' THEN 'aborted'
                  WHEN 'hard_timeout' THEN 'hard_timeout'
                END IN (SELECT value FROM json_each(:endings))
              )
              AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
              AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
              AND (
                CAST(:model AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM json_each(run.usage, '$.by_model') AS model
                  WHERE model.key = :model
                ) = 1
              )
              AND (
                CAST(:silent_ms AS BIGINT) IS NULL
                OR CASE
                  WHEN run.lease_expires_at <= :now THEN :now
                  WHEN COALESCE(run.phase, '') <> 'queued'
                    THEN (run.lease_expires_at - run.lease_ms)
                END - COALESCE(
                  run.last_active_at, (run.lease_expires_at - run.lease_ms)
                ) >= :silent_ms
              )
              AND (
                CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1)
              )
              AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
              AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
              AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
              AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
              AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
              AND (
                CAST(:tags AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM (
                    SELECT json_extract(member.value, '$.name') AS name,
                      json_extract(member.value, '$.value') AS value
                    FROM json_each(:tags) AS member
                  ) AS wanted
                  WHERE (
                    SELECT 1
                    FROM run_terminal_tags AS its
                    WHERE its.run_id = run.run_id
                      AND its.name = wanted.name
                      AND its.value = wanted.value
                  ) IS NULL
                  LIMIT 1
                ) IS NULL
              )
          ) = 1
          THEN NULL
        ELSE COALESCE(model.value, run.usage)
      END AS tokens,
      CASE WHEN run.sealed_at >= run.started_at THEN run.sealed_at - run.started_at END AS duration
    FROM (
      SELECT run.*, CASE WHEN CAST(:splits AS INTEGER) = 1 THEN run.usage END AS usage_to_split
      FROM run_terminal_runs AS run
      WHERE run.lease_expires_at > -9007199254740991
        AND run.created_at + 0 >= CAST(:since AS BIGINT)
        AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
        AND (
          CAST(:statuses AS TEXT) IS NULL
          OR CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END IN (SELECT value FROM json_each(:statuses))
        )
        AND (
          CAST(:reasons AS TEXT) IS NULL
          OR CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END IN (SELECT value FROM json_each(:reasons))
        )
        AND (
          CAST(:endings AS TEXT) IS NULL
          OR CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END IN (SELECT value FROM json_each(:endings))
        )
        AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
        AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
        AND (
          CAST(:model AS TEXT) IS NULL
          OR (
            SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model
          ) = 1
        )
        AND (
          CAST(:silent_ms AS BIGINT) IS NULL
          OR CASE
            WHEN run.lease_expires_at <= :now THEN :now
            WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
          END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
        )
        AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
        AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
        AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
        AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
        AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
        AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
        AND (
          CAST(:tags AS TEXT) IS NULL
          OR (
            SELECT 1
            FROM (
              SELECT json_extract(member.value, '$.name') AS name,
                json_extract(member.value, '$.value') AS value
              FROM json_each(:tags) AS member
            ) AS wanted
            WHERE (
              SELECT 1
              FROM run_terminal_tags AS its
              WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
            ) IS NULL
            LIMIT 1
          ) IS NULL
        )
    ) AS run
    LEFT JOIN json_each(run.usage_to_split, '$.by_model') AS model ON TRUE
  ) AS chosen
) AS ranked
GROUP BY by1, by2, by3;

-- name: summary(by_due)
SELECT by1, by2, by3, count(*) AS runs,
  min(CASE WHEN 100 * place >= 50 * timed THEN duration END) AS median_ms,
  min(CASE WHEN 100 * place >= 95 * timed THEN duration END) AS p95_ms,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.input_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS input_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.output_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS output_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_read_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_read_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_write_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_write_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.reasoning_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS reasoning_tokens
FROM (
  SELECT *, count(duration) OVER (PARTITION BY by1, by2, by3) AS timed,
    row_number() OVER (PARTITION BY by1, by2, by3 ORDER BY duration IS NULL, duration) AS place
  FROM (
    SELECT CASE
      CAST(:by1 AS TEXT)
      WHEN 'status'
        THEN CASE
          COALESCE(run.kind, '')
          WHEN '' THEN 'running'
          WHEN 'ok' THEN 'success'
          WHEN 'failed' THEN 'failure'
          WHEN 'timeout' THEN 'timeout'
          WHEN 'aborted' THEN 'cancelled'
        END
      WHEN 'source' THEN run.source
      WHEN 'reason'
        THEN CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
      WHEN 'code' THEN run.code
      WHEN 'ending'
        THEN CASE
          CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
          WHEN 'completed'
            THEN CASE
              WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
            END
          WHEN 'cancelled'
            THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
          WHEN 'failed'
            THEN CASE
              WHEN run.code NOT IN (
                'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
              )
                THEN run.code
              WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
              ELSE 'failed'
            END
          WHEN 'aborted' THEN 'aborted'
          WHEN 'hard_timeout' THEN 'hard_timeout'
        END
      WHEN 'detail' THEN run.detail
      WHEN 'owner' THEN run.owner
      WHEN 'model' THEN model.key
      WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
      WHEN 'hour'
        THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
      WHEN 'day'
        THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
      WHEN 'tag'
        THEN (
          SELECT value
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND name = :by1_tag
        )
    END AS by1,
      CASE
        CAST(:by2 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by2_tag
          )
      END AS by2,
      CASE
        CAST(:by3 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by3_tag
          )
      END AS by3,
      CASE
        WHEN run.usage IS NULL THEN NULL
        WHEN run.parent IS NOT NULL
          AND (
            SELECT 1
            FROM (SELECT run.parent AS run_id) AS given
            CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
            WHERE run.created_at + 0 >= CAST(:since AS BIGINT)
              AND (run.created_at + 0, run.run_id) < (
                CAST(:until AS BIGINT), CAST(:until_id AS TEXT)
              )
              AND (
                CAST(:statuses AS TEXT) IS NULL
                OR CASE
                  COALESCE(run.kind, '')
                  WHEN '' THEN 'running'
                  WHEN 'ok' THEN 'success'
                  WHEN 'failed' THEN 'failure'
                  WHEN 'timeout' THEN 'timeout'
                  WHEN 'aborted' THEN 'cancelled'
                END IN (SELECT value FROM json_each(:statuses))
              )
              AND (
                CAST(:reasons AS TEXT) IS NULL
                OR CASE
                  WHEN run.kind = 'ok' THEN 'completed'
                  WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                    THEN 'aborted'
                  WHEN run.kind = 'aborted' THEN 'cancelled'
                  WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                  WHEN run.kind IS NOT NULL THEN 'failed'
                END IN (SELECT value FROM json_each(:reasons))
              )
              AND (
                CAST(:endings AS TEXT) IS NULL
                OR CASE
                  CASE
                    WHEN run.kind = 'ok' THEN 'completed'
                    WHEN run.kind = 'aborted'
                      AND run.source = 'external'
                      AND run.detail = 'shutdown'
                      THEN 'aborted'
                    WHEN run.kind = 'aborted' THEN 'cancelled'
                    WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                    WHEN run.kind IS NOT NULL THEN 'failed'
                  END
                  WHEN 'completed'
                    THEN CASE
                      WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code
                      ELSE 'completed'
                    END
                  WHEN 'cancelled'
                    THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
                  WHEN 'failed'
                    THEN CASE
                      WHEN run.code NOT IN (
                        'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                      )
                        THEN run.code
                      WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                      ELSE 'failed'
                    END
                  WHEN 'aborted' THEN 'aborted'
                  WHEN 'hard_timeout' THEN 'hard_timeout'
                END IN (SELECT value FROM json_each(:endings))
              )
              AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
              AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
              AND (
                CAST(:model AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM json_each(run.usage, '$.by_model') AS model
                  WHERE model.key = :model
                ) = 1
              )
              AND (
                CAST(:silent_ms AS BIGINT) IS NULL
                OR CASE
                  WHEN run.lease_expires_at <= :now THEN :now
                  WHEN COALESCE(run.phase, '') <> 'queued'
                    THEN (run.lease_expires_at - run.lease_ms)
                END - COALESCE(
                  run.last_active_at, (run.lease_expires_at - run.lease_ms)
                ) >= :silent_ms
              )
              AND (
                CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1)
              )
              AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
              AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
              AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
              AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
              AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
              AND (
                CAST(:tags AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM (
                    SELECT json_extract(member.value, '$.name') AS name,
                      json_extract(member.value, '$.value') AS value
                    FROM json_each(:tags) AS member
                  ) AS wanted
                  WHERE (
                    SELECT 1
                    FROM run_terminal_tags AS its
                    WHERE its.run_id = run.run_id
                      AND its.name = wanted.name
                      AND its.value = wanted.value
                  ) IS NULL
                  LIMIT 1
                ) IS NULL
              )
          ) = 1
          THEN NULL
        ELSE COALESCE(model.value, run.usage)
      END AS tokens,
      CASE WHEN run.sealed_at >= run.started_at THEN run.sealed_at - run.started_at END AS duration
    FROM (
      SELECT run.*, CASE WHEN CAST(:splits AS INTEGER) = 1 THEN run.usage END AS usage_to_split
      FROM run_terminal_runs AS run
      WHERE run.deliver_at > -9007199254740991
        AND run.sealed_at IS NOT NULL
        AND run.created_at + 0 >= CAST(:since AS BIGINT)
        AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
        AND (
          CAST(:statuses AS TEXT) IS NULL
          OR CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END IN (SELECT value FROM json_each(:statuses))
        )
        AND (
          CAST(:reasons AS TEXT) IS NULL
          OR CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END IN (SELECT value FROM json_each(:reasons))
        )
        AND (
          CAST(:endings AS TEXT) IS NULL
          OR CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END IN (SELECT value FROM json_each(:endings))
        )
        AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
        AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
        AND (
          CAST(:model AS TEXT) IS NULL
          OR (
            SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model
          ) = 1
        )
        AND (
          CAST(:silent_ms AS BIGINT) IS NULL
          OR CASE
            WHEN run.lease_expires_at <= :now THEN :now
            WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
          END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
        )
        AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
        AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
        AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
        AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
        AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
        AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
        AND (
          CAST(:tags AS TEXT) IS NULL
          OR (
            SELECT 1
            FROM (
              SELECT json_extract(member.value, '$.name') AS name,
                json_extract(member.value, '$.value') AS value
              FROM json_each(:tags) AS member
            ) AS wanted
            WHERE (
              SELECT 1
              FROM run_terminal_tags AS its
              WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
            ) IS NULL
            LIMIT 1
          ) IS NULL
        )
    ) AS run
    LEFT JOIN json_each(run.usage_to_split, '$.by_model') AS model ON TRUE
  ) AS chosen
) AS ranked
GROUP BY by1, by2, by3;

-- name: summary(by_scan)
SELECT by1, by2, by3, count(*) AS runs,
  min(CASE WHEN 100 * place >= 50 * timed THEN duration END) AS median_ms,
  min(CASE WHEN 100 * place >= 95 * timed THEN duration END) AS p95_ms,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.input_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS input_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.output_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS output_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_read_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_read_tokens,
  CAST(
    min(
      COALESCE(total(json_extract(tokens, '$.cache_write_tokens')), 0), 9007199254740991
    ) AS BIGINT
  ) AS cache_write_tokens,
  CAST(
    min(COALESCE(total(json_extract(tokens, '$.reasoning_tokens')), 0), 9007199254740991) AS BIGINT
  ) AS reasoning_tokens
FROM (
  SELECT *, count(duration) OVER (PARTITION BY by1, by2, by3) AS timed,
    row_number() OVER (PARTITION BY by1, by2, by3 ORDER BY duration IS NULL, duration) AS place
  FROM (
    SELECT CASE
      CAST(:by1 AS TEXT)
      WHEN 'status'
        THEN CASE
          COALESCE(run.kind, '')
          WHEN '' THEN 'running'
          WHEN 'ok' THEN 'success'
          WHEN 'failed' THEN 'failure'
          WHEN 'timeout' THEN 'timeout'
          WHEN 'aborted' THEN 'cancelled'
        END
      WHEN 'source' THEN run.source
      WHEN 'reason'
        THEN CASE
          WHEN run.kind = 'ok' THEN 'completed'
          WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
            THEN 'aborted'
          WHEN run.kind = 'aborted' THEN 'cancelled'
          WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
          WHEN run.kind IS NOT NULL THEN 'failed'
        END
      WHEN 'code' THEN run.code
      WHEN 'ending'
        THEN CASE
          CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
          WHEN 'completed'
            THEN CASE
              WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
            END
          WHEN 'cancelled'
            THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
          WHEN 'failed'
            THEN CASE
              WHEN run.code NOT IN (
                'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
              )
                THEN run.code
              WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
              ELSE 'failed'
            END
          WHEN 'aborted' THEN 'aborted'
          WHEN 'hard_timeout' THEN 'hard_timeout'
        END
      WHEN 'detail' THEN run.detail
      WHEN 'owner' THEN run.owner
      WHEN 'model' THEN model.key
      WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
      WHEN 'hour'
        THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
      WHEN 'day'
        THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
      WHEN 'tag'
        THEN (
          SELECT value
          FROM run_terminal_tags AS its
          WHERE its.run_id = run.run_id AND name = :by1_tag
        )
    END AS by1,
      CASE
        CAST(:by2 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by2_tag
          )
      END AS by2,
      CASE
        CAST(:by3 AS TEXT)
        WHEN 'status'
          THEN CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END
        WHEN 'source' THEN run.source
        WHEN 'reason'
          THEN CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END
        WHEN 'code' THEN run.code
        WHEN 'ending'
          THEN CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END
        WHEN 'detail' THEN run.detail
        WHEN 'owner' THEN run.owner
        WHEN 'model' THEN model.key
        WHEN 'minute' THEN CAST(run.created_at - (run.created_at % 60000 + 60000) % 60000 AS TEXT)
        WHEN 'hour'
          THEN CAST(run.created_at - (run.created_at % 3600000 + 3600000) % 3600000 AS TEXT)
        WHEN 'day'
          THEN CAST(run.created_at - (run.created_at % 86400000 + 86400000) % 86400000 AS TEXT)
        WHEN 'tag'
          THEN (
            SELECT value
            FROM run_terminal_tags AS its
            WHERE its.run_id = run.run_id AND name = :by3_tag
          )
      END AS by3,
      CASE
        WHEN run.usage IS NULL THEN NULL
        WHEN run.parent IS NOT NULL
          AND (
            SELECT 1
            FROM (SELECT run.parent AS run_id) AS given
            CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
            WHERE run.created_at + 0 >= CAST(:since AS BIGINT)
              AND (run.created_at + 0, run.run_id) < (
                CAST(:until AS BIGINT), CAST(:until_id AS TEXT)
              )
              AND (
                CAST(:statuses AS TEXT) IS NULL
                OR CASE
                  COALESCE(run.kind, '')
                  WHEN '' THEN 'running'
                  WHEN 'ok' THEN 'success'
                  WHEN 'failed' THEN 'failure'
                  WHEN 'timeout' THEN 'timeout'
                  WHEN 'aborted' THEN 'cancelled'
                END IN (SELECT value FROM json_each(:statuses))
              )
              AND (
                CAST(:reasons AS TEXT) IS NULL
                OR CASE
                  WHEN run.kind = 'ok' THEN 'completed'
                  WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                    THEN 'aborted'
                  WHEN run.kind = 'aborted' THEN 'cancelled'
                  WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                  WHEN run.kind IS NOT NULL THEN 'failed'
                END IN (SELECT value FROM json_each(:reasons))
              )
              AND (
                CAST(:endings AS TEXT) IS NULL
                OR CASE
                  CASE
                    WHEN run.kind = 'ok' THEN 'completed'
                    WHEN run.kind = 'aborted'
                      AND run.source = 'external'
                      AND run.detail = 'shutdown'
                      THEN 'aborted'
                    WHEN run.kind = 'aborted' THEN 'cancelled'
                    WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
                    WHEN run.kind IS NOT NULL THEN 'failed'
                  END
                  WHEN 'completed'
                    THEN CASE
                      WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code
                      ELSE 'completed'
                    END
                  WHEN 'cancelled'
                    THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
                  WHEN 'failed'
                    THEN CASE
                      WHEN run.code NOT IN (
                        'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                      )
                        THEN run.code
                      WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                      ELSE 'failed'
                    END
                  WHEN 'aborted' THEN 'aborted'
                  WHEN 'hard_timeout' THEN 'hard_timeout'
                END IN (SELECT value FROM json_each(:endings))
              )
              AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
              AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
              AND (
                CAST(:model AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM json_each(run.usage, '$.by_model') AS model
                  WHERE model.key = :model
                ) = 1
              )
              AND (
                CAST(:silent_ms AS BIGINT) IS NULL
                OR CASE
                  WHEN run.lease_expires_at <= :now THEN :now
                  WHEN COALESCE(run.phase, '') <> 'queued'
                    THEN (run.lease_expires_at - run.lease_ms)
                END - COALESCE(
                  run.last_active_at, (run.lease_expires_at - run.lease_ms)
                ) >= :silent_ms
              )
              AND (
                CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1)
              )
              AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
              AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
              AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
              AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
              AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
              AND (
                CAST(:tags AS TEXT) IS NULL
                OR (
                  SELECT 1
                  FROM (
                    SELECT json_extract(member.value, '$.name') AS name,
                      json_extract(member.value, '$.value') AS value
                    FROM json_each(:tags) AS member
                  ) AS wanted
                  WHERE (
                    SELECT 1
                    FROM run_terminal_tags AS its
                    WHERE its.run_id = run.run_id
                      AND its.name = wanted.name
                      AND its.value = wanted.value
                  ) IS NULL
                  LIMIT 1
                ) IS NULL
              )
          ) = 1
          THEN NULL
        ELSE COALESCE(model.value, run.usage)
      END AS tokens,
      CASE WHEN run.sealed_at >= run.started_at THEN run.sealed_at - run.started_at END AS duration
    FROM (
      SELECT run.*, CASE WHEN CAST(:splits AS INTEGER) = 1 THEN run.usage END AS usage_to_split
      FROM run_terminal_runs AS run
      WHERE run.created_at + 0 >= CAST(:since AS BIGINT)
        AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
        AND (
          CAST(:statuses AS TEXT) IS NULL
          OR CASE
            COALESCE(run.kind, '')
            WHEN '' THEN 'running'
            WHEN 'ok' THEN 'success'
            WHEN 'failed' THEN 'failure'
            WHEN 'timeout' THEN 'timeout'
            WHEN 'aborted' THEN 'cancelled'
          END IN (SELECT value FROM json_each(:statuses))
        )
        AND (
          CAST(:reasons AS TEXT) IS NULL
          OR CASE
            WHEN run.kind = 'ok' THEN 'completed'
            WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
              THEN 'aborted'
            WHEN run.kind = 'aborted' THEN 'cancelled'
            WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
            WHEN run.kind IS NOT NULL THEN 'failed'
          END IN (SELECT value FROM json_each(:reasons))
        )
        AND (
          CAST(:endings AS TEXT) IS NULL
          OR CASE
            CASE
              WHEN run.kind = 'ok' THEN 'completed'
              WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
                THEN 'aborted'
              WHEN run.kind = 'aborted' THEN 'cancelled'
              WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
              WHEN run.kind IS NOT NULL THEN 'failed'
            END
            WHEN 'completed'
              THEN CASE
                WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
              END
            WHEN 'cancelled'
              THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
            WHEN 'failed'
              THEN CASE
                WHEN run.code NOT IN (
                  'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
                )
                  THEN run.code
                WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
                ELSE 'failed'
              END
            WHEN 'aborted' THEN 'aborted'
            WHEN 'hard_timeout' THEN 'hard_timeout'
          END IN (SELECT value FROM json_each(:endings))
        )
        AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
        AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
        AND (
          CAST(:model AS TEXT) IS NULL
          OR (
            SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model
          ) = 1
        )
        AND (
          CAST(:silent_ms AS BIGINT) IS NULL
          OR CASE
            WHEN run.lease_expires_at <= :now THEN :now
            WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
          END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
        )
        AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
        AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
        AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
        AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
        AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
        AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
        AND (
          CAST(:tags AS TEXT) IS NULL
          OR (
            SELECT 1
            FROM (
              SELECT json_extract(member.value, '$.name') AS name,
                json_extract(member.value, '$.value') AS value
              FROM json_each(:tags) AS member
            ) AS wanted
            WHERE (
              SELECT 1
              FROM run_terminal_tags AS its
              WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
            ) IS NULL
            LIMIT 1
          ) IS NULL
        )
    ) AS run
    LEFT JOIN json_each(run.usage_to_split, '$.by_model') AS model ON TRUE
  ) AS chosen
) AS ranked
GROUP BY by1, by2, by3;

-- name: get_whole
WITH run AS (
  SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
    run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
    run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
    run.resumes, run.is_abandoned, run.erased_at, run.owner,
    CASE
      WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
      WHEN run.kind IS NOT NULL THEN 'ending'
      WHEN run.phase IN ('queued', 'paused') THEN run.phase
      ELSE 'working'
    END AS phase,
    CASE
      WHEN run.sealed_at IS NULL
        AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
        THEN run.last_active_at
    END AS last_active_at,
    run.turn, run.observed, run.sealed_by, run.output_is_json, run.keep_events_ms, run.event_count,
    run.output_is_missing, run.passed_to, run.closed_by, run.requests, run.progress,
    CASE
      WHEN (SELECT 1 FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id) = 1 THEN 1
      ELSE (SELECT 1 FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
    END AS has_values
  FROM run_terminal_runs AS run
  WHERE run_id = :run_id
)
SELECT run.*, history.kind AS entry_kind, history.source AS entry_source,
  history.detail AS entry_detail, history.observed_at
FROM run
LEFT JOIN run_terminal_history AS history ON history.run_id = run.run_id
  AND history.run_id BETWEEN (SELECT min(run_id) FROM run)
  AND (SELECT max(run_id) FROM run)
ORDER BY run.run_id, history.entry;

-- name: page_of_whole
WITH run AS (
  SELECT run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
    run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent,
    run.tags, run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms,
    run.resumes, run.is_abandoned, run.erased_at, run.owner,
    CASE
      WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL
      WHEN run.kind IS NOT NULL THEN 'ending'
      WHEN run.phase IN ('queued', 'paused') THEN run.phase
      ELSE 'working'
    END AS phase,
    CASE
      WHEN run.sealed_at IS NULL
        AND COALESCE(run.last_active_at, 0) BETWEEN -62135596800000 AND 253402300799999
        THEN run.last_active_at
    END AS last_active_at,
    run.turn, run.observed, run.sealed_by, run.output_is_json, run.keep_events_ms, run.event_count,
    run.output_is_missing, run.passed_to, run.closed_by, run.requests, run.progress,
    CASE
      WHEN (SELECT 1 FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id) = 1 THEN 1
      ELSE (SELECT 1 FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id)
    END AS has_values
  FROM run_terminal_runs AS run
  WHERE run_id > :after
  ORDER BY run_id LIMIT 500
)
SELECT run.*, history.kind AS entry_kind, history.source AS entry_source,
  history.detail AS entry_detail, history.observed_at
FROM run
LEFT JOIN run_terminal_history AS history ON history.run_id = run.run_id
  AND history.run_id BETWEEN (SELECT min(run_id) FROM run)
  AND (SELECT max(run_id) FROM run)
ORDER BY run.run_id, history.entry;

-- name: get_values
SELECT run.run_id,
  (SELECT input FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id) AS input,
  (SELECT output FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id) AS output,
  (SELECT is_cut FROM run_terminal_outputs AS kept WHERE kept.run_id = run.run_id) AS is_cut
FROM json_each(:run_ids) AS given
CROSS JOIN run_terminal_runs AS run ON run.run_id = given.value;

-- name: get_log
SELECT last_number, events
FROM run_terminal_events AS stored
WHERE run_id = :run_id
ORDER BY last_number;

-- name: bring_back_keys
UPDATE run_terminal_runs
SET deliver_at = started_at
WHERE run_key IN (
  SELECT run_key
  FROM run_terminal_runs
  WHERE run_id IN (SELECT value FROM json_each(:run_ids)) AND deliver_at + 0 = -100000000000001
)
  AND deliver_at + 0 <= -100000000000001;

-- name: delete_listed
DELETE FROM run_terminal_history WHERE run_id IN (SELECT value FROM json_each(:run_ids));
DELETE FROM run_terminal_runs WHERE run_id IN (SELECT value FROM json_each(:run_ids));

-- name: insert_whole
INSERT INTO run_terminal_runs (
  run_id, run_key, kind, source, detail, created_at, started_at, updated_at, sealed_at, lease_ms,
  lease_expires_at, observed, sealed_by, code, parent, tags, turn, delivery, deliver_at, attempts,
  delivery_error, output_is_json, keep_events_ms, event_count, usage, retry_after_ms, resumes,
  closed_by, passed_to, requests, progress, owner, phase, last_active_at, is_abandoned,
  output_is_missing, erased_at
)
SELECT json_extract(member.value, '$.run_id') AS run_id,
  json_extract(member.value, '$.run_key') AS run_key, json_extract(member.value, '$.kind') AS kind,
  json_extract(member.value, '$.source') AS source,
  json_extract(member.value, '$.detail') AS detail,
  json_extract(member.value, '$.created_at') AS created_at,
  json_extract(member.value, '$.started_at') AS started_at,
  json_extract(member.value, '$.updated_at') AS updated_at,
  json_extract(member.value, '$.sealed_at') AS sealed_at,
  json_extract(member.value, '$.lease_ms') AS lease_ms,
  json_extract(member.value, '$.lease_expires_at') AS lease_expires_at,
  json_extract(member.value, '$.observed') AS observed,
  json_extract(member.value, '$.sealed_by') AS sealed_by,
  json_extract(member.value, '$.code') AS code, json_extract(member.value, '$.parent') AS parent,
  json_extract(member.value, '$.tags') AS tags, json_extract(member.value, '$.turn') AS turn,
  json_extract(member.value, '$.delivery') AS delivery,
  json_extract(member.value, '$.deliver_at') AS deliver_at,
  json_extract(member.value, '$.attempts') AS attempts,
  json_extract(member.value, '$.delivery_error') AS delivery_error,
  json_extract(member.value, '$.output_is_json') AS output_is_json,
  json_extract(member.value, '$.keep_events_ms') AS keep_events_ms,
  json_extract(member.value, '$.event_count') AS event_count,
  json_extract(member.value, '$.usage') AS usage,
  json_extract(member.value, '$.retry_after_ms') AS retry_after_ms,
  json_extract(member.value, '$.resumes') AS resumes,
  json_extract(member.value, '$.closed_by') AS closed_by,
  json_extract(member.value, '$.passed_to') AS passed_to,
  json_extract(member.value, '$.requests') AS requests,
  json_extract(member.value, '$.progress') AS progress,
  json_extract(member.value, '$.owner') AS owner, json_extract(member.value, '$.phase') AS phase,
  json_extract(member.value, '$.last_active_at') AS last_active_at,
  json_extract(member.value, '$.is_abandoned') AS is_abandoned,
  json_extract(member.value, '$.output_is_missing') AS output_is_missing,
  json_extract(member.value, '$.erased_at') AS erased_at
FROM json_each(:runs) AS member;
INSERT INTO run_terminal_history
SELECT json_extract(member.value, '$.run_id') AS run_id,
  json_extract(member.value, '$.entry') AS entry, json_extract(member.value, '$.kind') AS kind,
  json_extract(member.value, '$.source') AS source,
  json_extract(member.value, '$.detail') AS detail, json_extract(member.value, '$.at') AS at
FROM json_each(:entries) AS member;
INSERT INTO run_terminal_inputs
SELECT json_extract(member.value, '$.run_id') AS run_id,
  json_extract(member.value, '$.input') AS input
FROM json_each(:inputs) AS member;
INSERT INTO run_terminal_outputs
SELECT json_extract(member.value, '$.run_id') AS run_id,
  json_extract(member.value, '$.output') AS output,
  json_extract(member.value, '$.is_cut') AS is_cut
FROM json_each(:outputs) AS member;
INSERT INTO run_terminal_events
SELECT json_extract(member.value, '$.run_id') AS run_id,
  json_extract(member.value, '$.last_number') AS last_number,
  json_extract(member.value, '$.events') AS events
FROM json_each(:events) AS member;
INSERT INTO run_terminal_tags
SELECT given.run_id, given.name, given.value, run.created_at
FROM (
  SELECT json_extract(member.value, '$.run_id') AS run_id,
    json_extract(member.value, '$.name') AS name, json_extract(member.value, '$.value') AS value,
    json_extract(member.value, '$.token') AS token
  FROM json_each(:tags) AS member
) AS given
CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE given.token IS NULL OR run.start_token = given.token
ON CONFLICT DO NOTHING;

-- name: page_of_prunable
SELECT run_id
FROM run_terminal_runs
WHERE run_id > :after
  AND (
    sealed_at < CAST(:before AS BIGINT) AND COALESCE(delivery, '') NOT IN ('owed', 'parked')
    OR CAST(:unstarted AS INTEGER) = 1 AND started_at IS NULL AND updated_at < :before
  )
ORDER BY run_id LIMIT 500;

-- name: lock_prunable
SELECT run_id
FROM run_terminal_runs
WHERE run_id IN (SELECT value FROM json_each(:run_ids))
  AND (
    sealed_at < CAST(:before AS BIGINT) AND COALESCE(delivery, '') NOT IN ('owed', 'parked')
    OR CAST(:unstarted AS INTEGER) = 1 AND started_at IS NULL AND updated_at < :before
  );

-- name: what_follows
WITH RECURSIVE later AS (
  SELECT run.run_id,
    COALESCE(
      run.passed_to,
      (
        SELECT other.run_id
        FROM run_terminal_runs AS other
        WHERE other.resumes = run.run_id
          AND COALESCE(other.run_key, run.run_key, '') = COALESCE(run.run_key, '')
        LIMIT 1
      )
    ) AS next_run,
    run.parent,
    CASE
      WHEN (
        sealed_at < CAST(:before AS BIGINT) AND COALESCE(delivery, '') NOT IN ('owed', 'parked')
        OR CAST(:unstarted AS INTEGER) = 1 AND started_at IS NULL AND updated_at < :before
      )
        AND (
          SELECT 1
          FROM run_terminal_runs AS paused
          WHERE paused.run_id = run.resumes AND paused.delivery || '' IN ('owed', 'parked')
        ) IS NULL
        THEN 0
      ELSE 1
    END AS stays
  FROM run_terminal_runs AS run
  WHERE run_id IN (SELECT value FROM json_each(:run_ids))
  UNION
  SELECT run.run_id,
    COALESCE(
      run.passed_to,
      (
        SELECT other.run_id
        FROM run_terminal_runs AS other
        WHERE other.resumes = run.run_id
          AND COALESCE(other.run_key, run.run_key, '') = COALESCE(run.run_key, '')
        LIMIT 1
      )
    ) AS next_run,
    run.parent,
    CASE
      WHEN (
        sealed_at < CAST(:before AS BIGINT) AND COALESCE(delivery, '') NOT IN ('owed', 'parked')
        OR CAST(:unstarted AS INTEGER) = 1 AND started_at IS NULL AND updated_at < :before
      )
        AND (
          SELECT 1
          FROM run_terminal_runs AS paused
          WHERE paused.run_id = run.resumes AND paused.delivery || '' IN ('owed', 'parked')
        ) IS NULL
        THEN 0
      ELSE 1
    END AS stays
  FROM later AS given
  CROSS JOIN run_terminal_runs AS run ON run.run_id = given.next_run OR run.parent = given.run_id
)
SELECT *
FROM later;

-- name: to_erase(by_key)
SELECT run.run_id
FROM run_terminal_runs AS run
WHERE run.run_key = CAST(:key AS TEXT)
  AND run.created_at + 0 >= CAST(:since AS BIGINT)
  AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND (
    CAST(:statuses AS TEXT) IS NULL
    OR CASE
      COALESCE(run.kind, '')
      WHEN '' THEN 'running'
      WHEN 'ok' THEN 'success'
      WHEN 'failed' THEN 'failure'
      WHEN 'timeout' THEN 'timeout'
      WHEN 'aborted' THEN 'cancelled'
    END IN (SELECT value FROM json_each(:statuses))
  )
  AND (
    CAST(:reasons AS TEXT) IS NULL
    OR CASE
      WHEN run.kind = 'ok' THEN 'completed'
      WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
        THEN 'aborted'
      WHEN run.kind = 'aborted' THEN 'cancelled'
      WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
      WHEN run.kind IS NOT NULL THEN 'failed'
    END IN (SELECT value FROM json_each(:reasons))
  )
  AND (
    CAST(:endings AS TEXT) IS NULL
    OR CASE
      CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END
      WHEN 'completed'
        THEN CASE
          WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
        END
      WHEN 'cancelled'
        THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
      WHEN 'failed'
        THEN CASE
          WHEN run.code NOT IN (
            'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
          )
            THEN run.code
          WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
          ELSE 'failed'
        END
      WHEN 'aborted' THEN 'aborted'
      WHEN 'hard_timeout' THEN 'hard_timeout'
    END IN (SELECT value FROM json_each(:endings))
  )
  AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
  AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
  AND (
    CAST(:model AS TEXT) IS NULL
    OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
  )
  AND (
    CAST(:silent_ms AS BIGINT) IS NULL
    OR CASE
      WHEN run.lease_expires_at <= :now THEN :now
      WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
    END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
  )
  AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
  AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
  AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
  AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
  AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
  AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
  AND (
    CAST(:tags AS TEXT) IS NULL
    OR (
      SELECT 1
      FROM (
        SELECT json_extract(member.value, '$.name') AS name,
          json_extract(member.value, '$.value') AS value
        FROM json_each(:tags) AS member
      ) AS wanted
      WHERE (
        SELECT 1
        FROM run_terminal_tags AS its
        WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
      ) IS NULL
      LIMIT 1
    ) IS NULL
  )
ORDER BY run.sealed_at IS NOT NULL;

-- name: to_erase(by_tag)
SELECT run.run_id
FROM run_terminal_tags AS given
CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE given.name = :tag_name
  AND given.value = :tag_value
  AND given.created_at >= CAST(:since AS BIGINT)
  AND (given.created_at, given.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND run.created_at + 0 >= CAST(:since AS BIGINT)
  AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
  AND (
    CAST(:statuses AS TEXT) IS NULL
    OR CASE
      COALESCE(run.kind, '')
      WHEN '' THEN 'running'
      WHEN 'ok' THEN 'success'
      WHEN 'failed' THEN 'failure'
      WHEN 'timeout' THEN 'timeout'
      WHEN 'aborted' THEN 'cancelled'
    END IN (SELECT value FROM json_each(:statuses))
  )
  AND (
    CAST(:reasons AS TEXT) IS NULL
    OR CASE
      WHEN run.kind = 'ok' THEN 'completed'
      WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
        THEN 'aborted'
      WHEN run.kind = 'aborted' THEN 'cancelled'
      WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
      WHEN run.kind IS NOT NULL THEN 'failed'
    END IN (SELECT value FROM json_each(:reasons))
  )
  AND (
    CAST(:endings AS TEXT) IS NULL
    OR CASE
      CASE
        WHEN run.kind = 'ok' THEN 'completed'
        WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown'
          THEN 'aborted'
        WHEN run.kind = 'aborted' THEN 'cancelled'
        WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
        WHEN run.kind IS NOT NULL THEN 'failed'
      END
      WHEN 'completed'
        THEN CASE
          WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code ELSE 'completed'
        END
      WHEN 'cancelled'
        THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
      WHEN 'failed'
        THEN CASE
          WHEN run.code NOT IN (
            'completed', 'input_required', 'input_lapsed', 'stopped', 'superseded'
          )
            THEN run.code
          WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout'
          ELSE 'failed'
        END
      WHEN 'aborted' THEN 'aborted'
      WHEN 'hard_timeout' THEN 'hard_timeout'
    END IN (SELECT value FROM json_each(:endings))
  )
  AND (CAST(:detail AS TEXT) IS NULL OR COALESCE(run.detail, '') = :detail)
  AND (CAST(:owner AS TEXT) IS NULL OR run.owner = :owner)
  AND (
    CAST(:model AS TEXT) IS NULL
    OR (SELECT 1 FROM json_each(run.usage, '$.by_model') AS model WHERE model.key = :model) = 1
  )
  AND (
    CAST(:silent_ms AS BIGINT) IS NULL
    OR CASE
      WHEN run.lease_expires_at <= :now THEN :now
      WHEN COALESCE(run.phase, '') <> 'queued' THEN (run.lease_expires_at - run.lease_ms)
    END - COALESCE(run.last_active_at, (run.lease_expires_at - run.lease_ms)) >= :silent_ms
  )
  AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
  AND (CAST(:key AS TEXT) IS NULL OR run.run_key = :key)
  AND (CAST(:parent AS TEXT) IS NULL OR run.parent = :parent)
  AND (CAST(:code AS TEXT) IS NULL OR run.code = :code)
  AND (CAST(:delivery AS TEXT) IS NULL OR run.delivery = :delivery)
  AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
  AND (
    CAST(:tags AS TEXT) IS NULL
    OR (
      SELECT 1
      FROM (
        SELECT json_extract(member.value, '$.name') AS name,
          json_extract(member.value, '$.value') AS value
        FROM json_each(:tags) AS member
      ) AS wanted
      WHERE (
        SELECT 1
        FROM run_terminal_tags AS its
        WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
      ) IS NULL
      LIMIT 1
    ) IS NULL
  )
ORDER BY run.sealed_at IS NOT NULL;

-- name: signal(open_to_erase)
INSERT INTO run_terminal_history
SELECT given.run_id, COALESCE(run.observed, 0) + 1, given.kind, given.source,
  CASE
    WHEN run.erased_at IS NULL OR given.detail IN ('shutdown', 'owner lost', 'lease lost')
      THEN given.detail
  END,
  :now
FROM (
  SELECT run_id, 'aborted' AS kind, 'external' AS source, CAST(NULL AS TEXT) AS detail,
    CAST(NULL AS TEXT) AS code, CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CAST(NULL AS TEXT) AS passed_to, 0 AS seals, 0 AS is_known
  FROM run_terminal_runs
  WHERE run_id IN (SELECT value FROM json_each(:run_ids))
    AND sealed_at IS NULL
    AND erased_at IS NULL
) AS given
LEFT JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);
INSERT INTO run_terminal_runs AS run (
  run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  created_at, updated_at, observed, sealed_at, sealed_by
)
SELECT run_id, kind, source, detail, code, event_count, usage, retry_after_ms, requests, passed_to,
  :now, :now, 1, CASE WHEN seals = 1 THEN :now END, CASE WHEN seals = 1 THEN 1 END
FROM (
  SELECT run_id, 'aborted' AS kind, 'external' AS source, CAST(NULL AS TEXT) AS detail,
    CAST(NULL AS TEXT) AS code, CAST(NULL AS INTEGER) AS event_count, CAST(NULL AS TEXT) AS usage,
    CAST(NULL AS BIGINT) AS retry_after_ms, CAST(NULL AS TEXT) AS requests,
    CAST(NULL AS TEXT) AS passed_to, 0 AS seals, 0 AS is_known
  FROM run_terminal_runs
  WHERE run_id IN (SELECT value FROM json_each(:run_ids))
    AND sealed_at IS NULL
    AND erased_at IS NULL
) AS given
WHERE TRUE
ON CONFLICT (run_id) DO UPDATE
SET kind = CASE
  WHEN run.sealed_at IS NULL
    AND (
      run.kind IS NULL
      OR CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END = 0
      AND CASE
        excluded.kind
        WHEN 'ok' THEN 0
        WHEN 'failed' THEN 1
        WHEN 'timeout' THEN 2
        WHEN 'aborted' THEN 3
      END + CASE
        excluded.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END > CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END
    )
    THEN excluded.kind
  ELSE run.kind
END,
  source = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN excluded.source
    ELSE run.source
  END,
  detail = CASE
    WHEN run.sealed_at IS NULL
      AND (
        run.kind IS NULL
        OR CASE
          run.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END = 0
        AND CASE
          excluded.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END + CASE
          excluded.source
          WHEN 'completion' THEN 0
          WHEN 'idle' THEN 0
          WHEN 'provider' THEN 0
          WHEN 'run_budget' THEN 1
          WHEN 'external' THEN 1
          WHEN 'superseded' THEN 1
        END > CASE
          run.kind
          WHEN 'ok' THEN 0
          WHEN 'failed' THEN 1
          WHEN 'timeout' THEN 2
          WHEN 'aborted' THEN 3
        END
      )
      THEN CASE
        WHEN run.erased_at IS NULL OR excluded.detail IN ('shutdown', 'owner lost', 'lease lost')
          THEN excluded.detail
      END
    ELSE run.detail
  END,
  updated_at = CASE WHEN run.sealed_at IS NULL THEN excluded.updated_at ELSE run.updated_at END,
  observed = run.observed + 1, sealed_at = COALESCE(run.sealed_at, excluded.sealed_at),
  sealed_by = COALESCE(run.sealed_by, run.observed + excluded.sealed_by),
  lease_expires_at = CASE WHEN excluded.sealed_at IS NULL THEN run.lease_expires_at END,
  event_count = CASE WHEN run.sealed_at IS NULL THEN excluded.event_count ELSE run.event_count END,
  usage = CASE
    WHEN run.sealed_at IS NULL THEN COALESCE(excluded.usage, run.usage) ELSE run.usage
  END,
  code = CASE
    WHEN excluded.code IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.code
    ELSE run.code
  END,
  retry_after_ms = CASE
    WHEN excluded.retry_after_ms IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.retry_after_ms
    ELSE run.retry_after_ms
  END,
  requests = CASE
    WHEN run.erased_at IS NULL
      THEN CASE
        WHEN excluded.requests IS NOT NULL
          AND run.sealed_at IS NULL
          AND (
            run.sealed_at IS NULL
            AND (
              run.kind IS NULL
              OR CASE
                run.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END = 0
              AND CASE
                excluded.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END + CASE
                excluded.source
                WHEN 'completion' THEN 0
                WHEN 'idle' THEN 0
                WHEN 'provider' THEN 0
                WHEN 'run_budget' THEN 1
                WHEN 'external' THEN 1
                WHEN 'superseded' THEN 1
              END > CASE
                run.kind
                WHEN 'ok' THEN 0
                WHEN 'failed' THEN 1
                WHEN 'timeout' THEN 2
                WHEN 'aborted' THEN 3
              END
            )
            OR run.kind = excluded.kind
            AND run.source = excluded.source
            AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
          )
          THEN excluded.requests
        ELSE run.requests
      END
  END,
  passed_to = CASE
    WHEN excluded.passed_to IS NOT NULL
      AND run.sealed_at IS NULL
      AND (
        run.sealed_at IS NULL
        AND (
          run.kind IS NULL
          OR CASE
            run.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END = 0
          AND CASE
            excluded.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END + CASE
            excluded.source
            WHEN 'completion' THEN 0
            WHEN 'idle' THEN 0
            WHEN 'provider' THEN 0
            WHEN 'run_budget' THEN 1
            WHEN 'external' THEN 1
            WHEN 'superseded' THEN 1
          END > CASE
            run.kind
            WHEN 'ok' THEN 0
            WHEN 'failed' THEN 1
            WHEN 'timeout' THEN 2
            WHEN 'aborted' THEN 3
          END
        )
        OR run.kind = excluded.kind
        AND run.source = excluded.source
        AND COALESCE(run.detail, '') = COALESCE(excluded.detail, '')
      )
      THEN excluded.passed_to
    ELSE run.passed_to
  END
WHERE (
  (
    (
      run.kind IS NULL AND run.source IS NULL
      OR CASE
        run.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3
      END + CASE
        run.source
        WHEN 'completion' THEN 0
        WHEN 'idle' THEN 0
        WHEN 'provider' THEN 0
        WHEN 'run_budget' THEN 1
        WHEN 'external' THEN 1
        WHEN 'superseded' THEN 1
      END IS NOT NULL
    )
    AND COALESCE(run.created_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.started_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.updated_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.sealed_at, 0) BETWEEN -62135596800000 AND 253402300799999
    AND COALESCE(run.lease_expires_at, 0) BETWEEN -62135596800000 AND 253402300799999
  )
  OR CAST(:reads_nothing AS INTEGER) = 1
);

-- name: erase
SELECT run_id
FROM run_terminal_runs
WHERE run_id IN (SELECT value FROM json_each(:run_ids)) AND erased_at IS NULL;
UPDATE run_terminal_runs
SET erased_at = COALESCE(erased_at, :now),
  detail = CASE WHEN detail IN ('shutdown', 'owner lost', 'lease lost') THEN detail END,
  event_count = CASE
    WHEN sealed_at IS NOT NULL
      THEN COALESCE(
        event_count,
        (
          SELECT max(last_number)
          FROM run_terminal_events AS stored
          WHERE stored.run_id = run_terminal_runs.run_id
        )
      )
  END,
  claim_token = NULL, delivery_error = NULL, keep_events_ms = NULL, output_is_json = NULL,
  requests = NULL, progress = NULL
WHERE run_id IN (SELECT value FROM json_each(:run_ids));
UPDATE run_terminal_runs
SET delivery = CASE WHEN sealed_at IS NOT NULL THEN 'discarded' END, deliver_at = NULL
WHERE run_id IN (SELECT value FROM json_each(:unshared)) AND delivery || '' IN ('owed', 'parked');
UPDATE run_terminal_history
SET detail = NULL
WHERE run_id IN (SELECT value FROM json_each(:run_ids))
  AND detail NOT IN ('shutdown', 'owner lost', 'lease lost');
DELETE FROM run_terminal_inputs WHERE run_id IN (SELECT value FROM json_each(:run_ids));
DELETE FROM run_terminal_outputs WHERE run_id IN (SELECT value FROM json_each(:run_ids));
DELETE FROM run_terminal_events WHERE run_id IN (SELECT value FROM json_each(:run_ids));

-- name: children
SELECT run.run_id
FROM (
  SELECT run_id, created_at
  FROM run_terminal_runs
  WHERE run_id IN (SELECT value FROM json_each(:run_ids))
) AS given
CROSS JOIN run_terminal_runs AS run ON run.parent = given.run_id
  AND run.created_at >= given.created_at;

-- name: passed_to(undelivered_heirs)
WITH RECURSIVE line (heir, known, run_key, run_id) AS (
  SELECT given.run_id, given.known, run.run_key, run.run_id
  FROM (
    SELECT run_id, run_key, '' AS known
    FROM run_terminal_runs
    WHERE run_id IN (SELECT value FROM json_each(:run_ids))
      AND passed_to IS NULL
      AND delivery || '' IN ('owed', 'parked')
  ) AS given
  CROSS JOIN run_terminal_runs AS run ON run.passed_to = given.run_id
    AND COALESCE(run.run_key, '') = COALESCE(given.run_key, '')
  UNION
  SELECT given.heir, given.known, run.run_key, run.run_id
  FROM line AS given
  CROSS JOIN run_terminal_runs AS run ON run.passed_to = given.run_id
    AND COALESCE(run.run_key, '') = COALESCE(given.run_key, '')
  WHERE given.run_id <> given.known
)
SELECT given.heir, run.run_id,
  CASE
    WHEN run.run_id <> given.known
      THEN (SELECT input FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id)
  END AS input
FROM line AS given
CROSS JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.run_id = given.known
  OR (SELECT 1 FROM run_terminal_inputs AS own WHERE own.run_id = run.run_id) = 1
ORDER BY COALESCE(run.turn, 0), run.started_at, run.run_id || '';
