-- What replaces the tables when a ledger from before revision 2 is opened only for reading.

-- name: runs
(SELECT {columns_of_revision_0}, code, parent, tags, turn, start_token, is_awaited, delivery,
  deliver_at, delivery_error, attempts, {nothing_of_revision_2}
FROM run_terminal_runs)

-- name: events
(SELECT {no_text} AS run_id, 0 AS last_number, {no_text} AS events WHERE FALSE)

-- name: readers
(SELECT {no_text} AS run_id, 0 AS read_until WHERE FALSE)

-- name: columns_of_revision_0
run_id, run_key, kind, source, detail, created_at, started_at, updated_at, sealed_at, lease_ms,
lease_expires_at, observed, sealed_by

-- name: nothing_of_revision_2
CAST(NULL AS BIGINT) AS keep_events_ms, CAST(NULL AS INTEGER) AS event_count,
CAST(NULL AS INTEGER) AS output_is_json, CAST(NULL AS BIGINT) AS retry_after_ms,
CAST(NULL AS BIGINT) AS last_active_at, {no_text} AS owner, {no_text} AS phase, {no_text} AS usage,
{no_text} AS input, {no_text} AS requests, {no_text} AS progress, {no_text} AS resumes,
{no_text} AS passed_to

-- name: no_text
CAST(NULL AS TEXT)
