-- The tables of format 1, as its last release left them. `format: 1` in a case's SQL stands for these statements.
-- SQLite had no collations and no foreign keys, and PostgreSQL had no triggers and no WITHOUT ROWID.

CREATE TABLE run_terminal_format (format INTEGER NOT NULL, revision INTEGER);
INSERT INTO run_terminal_format VALUES (1, 2);

CREATE TABLE run_terminal_runs (
  run_id TEXT COLLATE "C" PRIMARY KEY, run_key TEXT COLLATE "C", kind TEXT, source TEXT, detail TEXT,
  created_at BIGINT NOT NULL, started_at BIGINT, updated_at BIGINT NOT NULL, sealed_at BIGINT,
  lease_ms BIGINT, lease_expires_at BIGINT, observed INTEGER NOT NULL, sealed_by INTEGER,
  -- Since revision 1:
  code TEXT COLLATE "C", parent TEXT COLLATE "C", tags TEXT, turn BIGINT, start_token BIGINT, is_awaited INTEGER,
  delivery TEXT, deliver_at BIGINT, attempts INTEGER, claim_token TEXT, delivery_error TEXT,
  -- Since revision 2:
  keep_events_ms BIGINT, event_count INTEGER, output_is_json INTEGER, owner TEXT, phase TEXT, usage TEXT,
  input TEXT, requests TEXT, progress TEXT, last_active_at BIGINT, retry_after_ms BIGINT,
  resumes TEXT COLLATE "C", passed_to TEXT COLLATE "C"
) WITHOUT ROWID;
CREATE TABLE run_terminal_history (
  run_id TEXT COLLATE "C" NOT NULL, entry INTEGER NOT NULL, kind TEXT NOT NULL, source TEXT NOT NULL,
  detail TEXT, observed_at BIGINT NOT NULL, PRIMARY KEY (run_id, entry)
) WITHOUT ROWID;
CREATE INDEX run_terminal_runs_by_key ON run_terminal_runs (run_key, sealed_at) WHERE run_key IS NOT NULL;
CREATE INDEX run_terminal_runs_by_lease ON run_terminal_runs (lease_expires_at) WHERE lease_expires_at IS NOT NULL;

-- Since revision 1, which also added the column `revision`:
CREATE TABLE run_terminal_outputs (
  run_id TEXT COLLATE "C" PRIMARY KEY REFERENCES run_terminal_runs ON DELETE CASCADE,
  output TEXT NOT NULL, is_cut INTEGER NOT NULL
);
CREATE TABLE run_terminal_tags (
  run_id TEXT COLLATE "C" NOT NULL REFERENCES run_terminal_runs ON DELETE CASCADE,
  name TEXT COLLATE "C" NOT NULL, value TEXT COLLATE "C" NOT NULL, created_at BIGINT NOT NULL,
  PRIMARY KEY (run_id, name)
) WITHOUT ROWID;
CREATE TRIGGER run_terminal_runs_deleted AFTER DELETE ON run_terminal_runs BEGIN
  DELETE FROM run_terminal_outputs WHERE run_id = old.run_id; DELETE FROM run_terminal_tags WHERE run_id = old.run_id; END;
CREATE INDEX run_terminal_tags_by_value ON run_terminal_tags (name, value, created_at);
CREATE INDEX run_terminal_runs_by_time ON run_terminal_runs (created_at, run_id);
CREATE INDEX run_terminal_runs_in_line ON run_terminal_runs (run_key, COALESCE(turn, 0))
  WHERE run_key IS NOT NULL AND (sealed_at IS NULL OR deliver_at IS NOT NULL);
CREATE INDEX run_terminal_runs_by_code ON run_terminal_runs (code, created_at) WHERE code IS NOT NULL;
CREATE INDEX run_terminal_runs_by_parent ON run_terminal_runs (parent, created_at) WHERE parent IS NOT NULL;
CREATE INDEX run_terminal_runs_to_deliver ON run_terminal_runs (deliver_at)
  WHERE deliver_at IS NOT NULL AND sealed_at IS NOT NULL;
CREATE INDEX run_terminal_runs_parked ON run_terminal_runs (created_at, run_id) WHERE delivery = 'parked';

-- Since revision 2:
CREATE TABLE run_terminal_events (
  run_id TEXT COLLATE "C" NOT NULL REFERENCES run_terminal_runs ON DELETE CASCADE,
  last_number INTEGER NOT NULL, events TEXT NOT NULL, PRIMARY KEY (run_id, last_number)
);
CREATE TABLE run_terminal_readers (
  run_id TEXT COLLATE "C" PRIMARY KEY REFERENCES run_terminal_runs ON DELETE CASCADE, read_until BIGINT NOT NULL
) WITHOUT ROWID;
CREATE TRIGGER run_terminal_logs_deleted AFTER DELETE ON run_terminal_runs BEGIN
  DELETE FROM run_terminal_events WHERE run_id = old.run_id; DELETE FROM run_terminal_readers WHERE run_id = old.run_id; END;
CREATE INDEX run_terminal_runs_by_expiry ON run_terminal_runs ((sealed_at + keep_events_ms))
  WHERE keep_events_ms IS NOT NULL AND sealed_at IS NOT NULL;
CREATE INDEX run_terminal_runs_by_resumes ON run_terminal_runs (resumes) WHERE resumes IS NOT NULL;
CREATE INDEX run_terminal_runs_by_passed_to ON run_terminal_runs (passed_to) WHERE passed_to IS NOT NULL;
