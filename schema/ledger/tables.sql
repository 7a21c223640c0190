-- The tables of format 2. Every ledger has them all, but a run has rows only in those that it uses.

-- fragment: runs_table
CREATE TABLE run_terminal_runs (
  run_id            TEXT COLLATE "C" PRIMARY KEY,
  run_key           TEXT COLLATE "C",
  parent            TEXT COLLATE "C",
  resumes           TEXT COLLATE "C",
  tags              TEXT,             -- a JSON object
  owner             TEXT,
  turn              BIGINT,           -- orders the starts of one key
  start_token       BIGINT,           -- tells its owner that the run is its own
  lease_ms          BIGINT,
  keep_events_ms    BIGINT,           -- while it has a stored log
  kind              TEXT,
  source            TEXT,
  detail            TEXT,
  code              TEXT COLLATE "C",
  retry_after_ms    BIGINT,
  usage             TEXT,             -- JSON: the total with its descendants, as its owner knew it
  reported_usage    TEXT,             -- JSON: its own calls, unless only that total was given
  event_count       INTEGER,          -- numbers the end without the log
  is_abandoned      INTEGER,
  output_is_missing INTEGER,
  closed_by         TEXT,             -- a run that resumed or overtook it, and may be pruned
  replaced_by       TEXT,             -- a run that took it out of its key's history
  work              TEXT,             -- the name under which its work is registered
  attempt           INTEGER,          -- once it has changed owners
  tools_begun       INTEGER,
  unfinished_tools  TEXT,             -- a JSON array of the calls that began and have no result
  created_at        BIGINT NOT NULL,
  started_at        BIGINT,
  updated_at        BIGINT NOT NULL,
  sealed_at         BIGINT,
  erased_at         BIGINT,
  observed          INTEGER NOT NULL, -- how many entries the history has
  sealed_by         INTEGER           -- the entry that sealed the run: those after it are late
) WITHOUT ROWID

-- name: create_first_tables
-- Format 1 had these too.
CREATE TABLE run_terminal_format (format INTEGER NOT NULL, revision INTEGER);
INSERT INTO run_terminal_format VALUES (2, 0);

{runs_table};

CREATE TABLE run_terminal_history (
  run_id      TEXT COLLATE "C" NOT NULL,
  entry       INTEGER NOT NULL,       -- counts from 1 within a run
  kind        TEXT NOT NULL,
  source      TEXT NOT NULL,
  detail      TEXT,
  observed_at BIGINT NOT NULL,
  PRIMARY KEY (run_id, entry)
) WITHOUT ROWID;

CREATE TABLE run_terminal_outputs (
  run_id  TEXT COLLATE "C" PRIMARY KEY REFERENCES run_terminal_runs ON DELETE CASCADE,
  output  TEXT NOT NULL,
  is_cut  INTEGER NOT NULL,
  is_json INTEGER
);

-- The runs' tags again, in a form that can be indexed.
CREATE TABLE run_terminal_tags (
  run_id     TEXT COLLATE "C" NOT NULL REFERENCES run_terminal_runs ON DELETE CASCADE,
  name       TEXT COLLATE "C" NOT NULL,
  value      TEXT COLLATE "C" NOT NULL,
  created_at BIGINT NOT NULL,
  PRIMARY KEY (run_id, name)
) WITHOUT ROWID;

CREATE TABLE run_terminal_events (
  run_id      TEXT COLLATE "C" NOT NULL REFERENCES run_terminal_runs ON DELETE CASCADE,
  last_number INTEGER NOT NULL,
  events      TEXT NOT NULL,          -- a JSON array, of which the last has that number
  PRIMARY KEY (run_id, last_number)
);

CREATE TABLE run_terminal_readers (
  run_id     TEXT COLLATE "C" PRIMARY KEY REFERENCES run_terminal_runs ON DELETE CASCADE,
  read_until BIGINT NOT NULL
) WITHOUT ROWID

-- name: create_other_tables
-- The runs that have started and are open. A trigger deletes the row when its run is sealed.
CREATE TABLE run_terminal_leases (
  run_id         TEXT COLLATE "C" PRIMARY KEY,
  run_key        TEXT COLLATE "C",
  turn           BIGINT NOT NULL,
  resumes        TEXT,
  lease_ms       BIGINT,
  expires_at     BIGINT NOT NULL,
  phase          TEXT,                -- queued, paused or null
  last_active_at BIGINT,
  is_awaited     INTEGER,             -- someone wants word of the seal
  input_count    INTEGER,             -- with those that have passed to it
  input_size     BIGINT
) WITHOUT ROWID;

CREATE TABLE run_terminal_deliveries (
  run_id      TEXT COLLATE "C" PRIMARY KEY REFERENCES run_terminal_runs ON DELETE CASCADE,
  run_key     TEXT COLLATE "C",
  turn        BIGINT NOT NULL,
  state       TEXT NOT NULL,          -- owed, parked, delivered, discarded or passed
  is_sealed   INTEGER NOT NULL,       -- the same trigger sets this
  due_at      BIGINT,                 -- while it is owed: no claim before then
  aside       TEXT,                   -- see deliveries.sql
  attempts    INTEGER NOT NULL,
  claim_token TEXT,
  error       TEXT
) WITHOUT ROWID;

-- Which run has taken a superseded run's inputs.
CREATE TABLE run_terminal_passes (
  run_id    TEXT COLLATE "C" PRIMARY KEY REFERENCES run_terminal_runs ON DELETE CASCADE,
  passed_to TEXT COLLATE "C" NOT NULL
) WITHOUT ROWID;

-- What the run's later owners and its key's later runs must know of it. journal.sql has the types.
CREATE TABLE run_terminal_journal (
  run_id     TEXT COLLATE "C" NOT NULL REFERENCES run_terminal_runs ON DELETE CASCADE,
  number     INTEGER NOT NULL,        -- orders a run's entries
  type       TEXT NOT NULL,
  events     INTEGER NOT NULL,        -- how many events the run had by then
  written_at BIGINT NOT NULL,
  value      TEXT NOT NULL,           -- JSON
  PRIMARY KEY (run_id, number)
);

-- Each of these three has one JSON value of a run, which may be large.
CREATE TABLE run_terminal_inputs (
  run_id TEXT COLLATE "C" PRIMARY KEY REFERENCES run_terminal_runs ON DELETE CASCADE,
  input  TEXT NOT NULL
);

CREATE TABLE run_terminal_requests (
  run_id   TEXT COLLATE "C" PRIMARY KEY REFERENCES run_terminal_runs ON DELETE CASCADE,
  requests TEXT NOT NULL
);

CREATE TABLE run_terminal_progress (
  run_id   TEXT COLLATE "C" PRIMARY KEY REFERENCES run_terminal_runs ON DELETE CASCADE,
  progress TEXT NOT NULL
)

-- name: create_indexes
CREATE INDEX IF NOT EXISTS run_terminal_runs_by_time ON run_terminal_runs (created_at, run_id);
-- A start writes to only the first of these two, and a seal to only the second.
CREATE INDEX run_terminal_runs_by_turn ON run_terminal_runs (run_key, turn) WHERE run_key IS NOT NULL;
CREATE INDEX run_terminal_runs_by_seal ON run_terminal_runs (run_key, sealed_at)
  WHERE run_key IS NOT NULL AND sealed_at IS NOT NULL;
CREATE INDEX IF NOT EXISTS run_terminal_runs_by_code ON run_terminal_runs (code, created_at)
  WHERE code IS NOT NULL;
CREATE INDEX IF NOT EXISTS run_terminal_runs_by_parent ON run_terminal_runs (parent, created_at)
  WHERE parent IS NOT NULL;
CREATE INDEX run_terminal_runs_children ON run_terminal_runs (created_at) WHERE parent IS NOT NULL;
CREATE INDEX IF NOT EXISTS run_terminal_runs_by_resumes ON run_terminal_runs (resumes)
  WHERE resumes IS NOT NULL;
CREATE INDEX IF NOT EXISTS run_terminal_runs_by_expiry ON run_terminal_runs ((sealed_at + keep_events_ms))
  WHERE keep_events_ms IS NOT NULL AND sealed_at IS NOT NULL;
CREATE INDEX run_terminal_runs_paused ON run_terminal_runs (run_key, code)
  WHERE code = 'input_required' AND closed_by IS NULL;
CREATE INDEX run_terminal_runs_unfinished ON run_terminal_runs (created_at, run_id)
  WHERE sealed_at IS NOT NULL AND unfinished_tools <> '[]';
CREATE INDEX run_terminal_runs_erased_rivals ON run_terminal_runs (run_key)
  WHERE erased_at IS NOT NULL AND source = 'superseded';
CREATE INDEX IF NOT EXISTS run_terminal_tags_by_value ON run_terminal_tags (name, value, created_at);
CREATE INDEX run_terminal_leases_by_expiry ON run_terminal_leases (expires_at);
CREATE INDEX run_terminal_leases_in_line ON run_terminal_leases (run_key, turn)
  WHERE run_key IS NOT NULL;
CREATE INDEX run_terminal_leases_resuming ON run_terminal_leases (run_key, turn)
  WHERE resumes IS NOT NULL;
CREATE INDEX run_terminal_deliveries_in_line ON run_terminal_deliveries (run_key, turn)
  WHERE state = 'owed';
CREATE INDEX run_terminal_deliveries_due ON run_terminal_deliveries (due_at, run_id)
  WHERE due_at IS NOT NULL AND is_sealed = 1 AND aside IS NULL;
CREATE INDEX run_terminal_deliveries_aside ON run_terminal_deliveries (aside) WHERE aside = 'last';
CREATE INDEX run_terminal_deliveries_parked ON run_terminal_deliveries (state) WHERE state = 'parked';
CREATE INDEX run_terminal_passes_by_successor ON run_terminal_passes (passed_to)

-- name: create_views
{create_usage_views};

-- A run as a `RunRecord` has it.
CREATE VIEW run_terminal_records AS
SELECT run.*, lease.expires_at AS lease_expires_at, lease.last_active_at,
  CASE WHEN lease.run_id IS NULL OR run.owner IS NULL THEN NULL
    WHEN run.kind IS NOT NULL THEN 'ending' ELSE COALESCE(lease.phase, 'working') END AS phase,
  delivery.state AS delivery, delivery.attempts, delivery.error AS delivery_error
FROM run_terminal_totals AS run
LEFT JOIN run_terminal_leases AS lease ON lease.run_id = run.run_id
LEFT JOIN run_terminal_deliveries AS delivery ON delivery.run_id = run.run_id;

-- A record with what its outcome needs. If its owner did not seal it, its output may be only in its
-- events: `log` then has the members of a JSON array, each a row's last number and its events.
CREATE VIEW run_terminal_outcomes AS
SELECT run.*, kept.output, kept.is_cut, kept.is_json, asked.requests,
  CASE WHEN run.keep_events_ms IS NOT NULL AND run.sealed_at IS NOT NULL AND run.event_count IS NULL THEN (
    SELECT string_agg('[' || last_number || ',' || events || ']', ',')
    FROM run_terminal_events WHERE run_id = run.run_id
  ) END AS log
FROM run_terminal_records AS run
LEFT JOIN run_terminal_outputs AS kept ON kept.run_id = run.run_id
LEFT JOIN run_terminal_requests AS asked ON asked.run_id = run.run_id;

-- A run with the three words for how it ended: TERMINAL-7, OUTCOME-4 and PROJECT-1.
CREATE VIEW run_terminal_endings AS
SELECT run.*,
  CASE COALESCE(kind, '') WHEN '' THEN 'running' WHEN 'ok' THEN 'success'
    WHEN 'failed' THEN 'failure' WHEN 'timeout' THEN 'timeout' WHEN 'aborted' THEN 'cancelled' END AS status,
  CASE reason
    WHEN 'completed' THEN CASE WHEN code IN ('input_required', 'input_lapsed') THEN code ELSE reason END
    WHEN 'cancelled' THEN CASE WHEN source = 'superseded' THEN source ELSE 'stopped' END
    WHEN 'failed' THEN CASE
      WHEN code NOT IN ('completed', 'input_required', 'input_lapsed', 'stopped', 'superseded') THEN code
      WHEN kind = 'timeout' AND source = 'idle' THEN 'idle_timeout' ELSE reason END
    ELSE reason END AS ending
FROM (
  SELECT *, CASE WHEN kind = 'ok' THEN 'completed'
    WHEN kind = 'aborted' AND source = 'external' AND detail = 'shutdown' THEN 'aborted'
    WHEN kind = 'aborted' THEN 'cancelled'
    WHEN kind = 'timeout' AND source = 'run_budget' THEN 'hard_timeout'
    WHEN kind IS NOT NULL THEN 'failed' END AS reason
  FROM run_terminal_usage
) AS run

-- name: format
-- The oldest table has no `revision`, so that name then finds the outer 0. With `*`, PostgreSQL would
-- refuse this prepared statement once another process had added the column.
SELECT format, (SELECT revision FROM run_terminal_format LIMIT 1) AS revision
FROM (SELECT format, 0 AS revision FROM run_terminal_format) AS oldest
