-- From format 1, whose revisions 1 and 2 each added to it. opening has the order of the steps.

-- name: live_lease
SELECT run_id, CAST(lease_expires_at - :now + 999 AS BIGINT) / 1000 AS seconds_left FROM run_terminal_runs
WHERE lease_expires_at > :now ORDER BY lease_expires_at DESC LIMIT 1

-- name: revision_1
ALTER TABLE run_terminal_format ADD COLUMN revision INTEGER;
ALTER TABLE run_terminal_runs ADD COLUMN code TEXT COLLATE "C";
ALTER TABLE run_terminal_runs ADD COLUMN parent TEXT COLLATE "C";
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
  run_id TEXT COLLATE "C" PRIMARY KEY REFERENCES run_terminal_runs ON DELETE CASCADE,
  output TEXT NOT NULL, is_cut INTEGER NOT NULL
);
CREATE TABLE run_terminal_tags (
  run_id TEXT COLLATE "C" NOT NULL REFERENCES run_terminal_runs ON DELETE CASCADE,
  name TEXT COLLATE "C" NOT NULL, value TEXT COLLATE "C" NOT NULL, created_at BIGINT NOT NULL,
  PRIMARY KEY (run_id, name)
) WITHOUT ROWID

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
ALTER TABLE run_terminal_runs ADD COLUMN resumes TEXT COLLATE "C";
ALTER TABLE run_terminal_runs ADD COLUMN passed_to TEXT COLLATE "C";
CREATE TABLE run_terminal_events (
  run_id TEXT COLLATE "C" NOT NULL REFERENCES run_terminal_runs ON DELETE CASCADE,
  last_number INTEGER NOT NULL, events TEXT NOT NULL, PRIMARY KEY (run_id, last_number)
);
CREATE TABLE run_terminal_readers (
  run_id TEXT COLLATE "C" PRIMARY KEY REFERENCES run_terminal_runs ON DELETE CASCADE,
  read_until BIGINT NOT NULL
) WITHOUT ROWID

-- name: move_to_other_tables
INSERT INTO run_terminal_leases (run_id, run_key, turn, resumes, lease_ms, expires_at, phase, last_active_at)
SELECT run_id, run_key, COALESCE(turn, 0), resumes, lease_ms, lease_expires_at,
  CASE WHEN phase IN ('queued', 'paused') THEN phase END, last_active_at
FROM run_terminal_runs WHERE lease_expires_at IS NOT NULL AND sealed_at IS NULL;

-- Format 1 set a delivery aside by giving it a time before all real ones.
INSERT INTO run_terminal_deliveries (
  run_id, run_key, turn, state, is_sealed, due_at, attempts, claim_token, error
)
SELECT run_id, run_key, COALESCE(turn, 0), delivery, CASE WHEN sealed_at IS NULL THEN 0 ELSE 1 END,
  CASE WHEN deliver_at < -100000000000000 THEN started_at ELSE deliver_at END,
  COALESCE(attempts, 0), claim_token, delivery_error
FROM run_terminal_runs WHERE delivery IS NOT NULL;

INSERT INTO run_terminal_passes SELECT run_id, passed_to FROM run_terminal_runs WHERE passed_to IS NOT NULL;
INSERT INTO run_terminal_inputs SELECT run_id, input FROM run_terminal_runs WHERE input IS NOT NULL;
INSERT INTO run_terminal_requests SELECT run_id, requests FROM run_terminal_runs WHERE requests IS NOT NULL;
INSERT INTO run_terminal_progress SELECT run_id, progress FROM run_terminal_runs WHERE progress IS NOT NULL;

ALTER TABLE run_terminal_outputs ADD COLUMN is_json INTEGER;
UPDATE run_terminal_outputs SET is_json = 1
WHERE run_id = ANY (ARRAY(SELECT run_id FROM run_terminal_runs WHERE output_is_json = 1));

DROP INDEX IF EXISTS run_terminal_runs_by_key;
UPDATE run_terminal_format SET format = 2, revision = 0
