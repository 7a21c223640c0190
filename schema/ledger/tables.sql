-- The ledger's tables. common.sql explains the notation.
--
-- Each block takes a ledger from one released version to the next, and a new ledger takes them all.
--
-- sent: columns_of_format format revision create_tables revision_1 revision_2 format_2
-- sent: live_lease lock_tables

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

-- name: revision_1
ALTER TABLE run_terminal_format ADD COLUMN revision INTEGER;
ALTER TABLE run_terminal_runs ADD COLUMN code {id_type};
ALTER TABLE run_terminal_runs ADD COLUMN parent {id_type};
ALTER TABLE run_terminal_runs ADD COLUMN tags TEXT;            -- a JSON object
ALTER TABLE run_terminal_runs ADD COLUMN turn BIGINT;          -- orders the starts of one key
ALTER TABLE run_terminal_runs ADD COLUMN start_token BIGINT;   -- tells a starter that it won
ALTER TABLE run_terminal_runs ADD COLUMN is_awaited INTEGER;   -- someone wants word of the seal
ALTER TABLE run_terminal_runs ADD COLUMN delivery TEXT;        -- owed, parked, delivered, discarded
ALTER TABLE run_terminal_runs ADD COLUMN deliver_at BIGINT;    -- while owed: no claim before then
ALTER TABLE run_terminal_runs ADD COLUMN attempts INTEGER;
ALTER TABLE run_terminal_runs ADD COLUMN claim_token TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN delivery_error TEXT;

CREATE TABLE run_terminal_outputs (
  run_id {id_type} PRIMARY KEY {goes_with_its_run},
  output TEXT NOT NULL,
  is_cut INTEGER NOT NULL
);

-- The runs' tags again, in a form that can be indexed.
CREATE TABLE run_terminal_tags (
  run_id     {id_type} NOT NULL {goes_with_its_run},
  name       {id_type} NOT NULL,
  value      {id_type} NOT NULL,
  created_at BIGINT NOT NULL,
  PRIMARY KEY (run_id, name)
) {table_options};

{delete_with_runs};

CREATE INDEX run_terminal_tags_by_value ON run_terminal_tags (name, value, created_at);

-- The one index that grows with the old runs. An operator may have built it ahead of time.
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

UPDATE run_terminal_format SET revision = 1

-- name: revision_2
ALTER TABLE run_terminal_runs ADD COLUMN keep_events_ms BIGINT; -- while it has a stored log
ALTER TABLE run_terminal_runs ADD COLUMN event_count INTEGER;   -- numbers the end without the log
ALTER TABLE run_terminal_runs ADD COLUMN output_is_json INTEGER;
ALTER TABLE run_terminal_runs ADD COLUMN owner TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN phase TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN usage TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN input TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN requests TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN progress TEXT;
ALTER TABLE run_terminal_runs ADD COLUMN last_active_at BIGINT;
ALTER TABLE run_terminal_runs ADD COLUMN retry_after_ms BIGINT;
ALTER TABLE run_terminal_runs ADD COLUMN resumes {id_type};
ALTER TABLE run_terminal_runs ADD COLUMN passed_to {id_type};

CREATE TABLE run_terminal_events (
  run_id      {id_type} NOT NULL {goes_with_its_run},
  last_number INTEGER NOT NULL,
  events      TEXT NOT NULL,         -- a JSON array, of which the last has that number
  PRIMARY KEY (run_id, last_number)
);

-- Apart from the runs, so that a reader's mark never keeps an owner from its row.
CREATE TABLE run_terminal_readers (
  run_id     {id_type} PRIMARY KEY {goes_with_its_run},
  read_until BIGINT NOT NULL
) {table_options};

{delete_logs_with_runs};

CREATE INDEX run_terminal_runs_by_expiry ON run_terminal_runs ((sealed_at + keep_events_ms))
WHERE keep_events_ms IS NOT NULL AND sealed_at IS NOT NULL;

CREATE INDEX run_terminal_runs_by_resumes ON run_terminal_runs (resumes) WHERE resumes IS NOT NULL;

CREATE INDEX run_terminal_runs_by_passed_to ON run_terminal_runs (passed_to)
WHERE passed_to IS NOT NULL;

UPDATE run_terminal_format SET revision = 2

-- name: format_2
CREATE TABLE run_terminal_inputs (
  run_id {id_type} PRIMARY KEY {goes_with_its_run},
  input  TEXT NOT NULL
);

{delete_inputs_with_runs};

INSERT INTO run_terminal_inputs SELECT run_id, input FROM run_terminal_runs WHERE input IS NOT NULL;
UPDATE run_terminal_runs SET input = NULL WHERE input IS NOT NULL;

-- The emptied column is put to another use, since SQLite cannot drop one before 3.35.
ALTER TABLE run_terminal_runs RENAME COLUMN input TO closed_by;
ALTER TABLE run_terminal_runs ADD COLUMN input_count INTEGER;  -- with those that pass to it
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

UPDATE run_terminal_format SET format = 2, revision = 0

-- name: live_lease
SELECT run_id FROM run_terminal_runs WHERE lease_expires_at > {now} LIMIT 1

-- name: format
SELECT format FROM run_terminal_format

-- name: revision
SELECT revision FROM run_terminal_format
