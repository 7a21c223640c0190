-- What replaces the tables when a ledger from before revision 1 is opened only for reading.

-- name: runs
(SELECT run_id, run_key, kind, source, detail, created_at, started_at, updated_at, sealed_at,
  lease_ms, lease_expires_at, observed, sealed_by, {no_text} AS code, {no_text} AS parent,
  {no_text} AS tags, {no_text} AS delivery, {no_text} AS delivery_error,
  CAST(NULL AS INTEGER) AS attempts, CAST(NULL AS BIGINT) AS turn
FROM run_terminal_runs)

-- name: tags
(SELECT {no_text} AS run_id, {no_text} AS name, {no_text} AS value, 0 AS created_at WHERE FALSE)

-- name: outputs
(SELECT {no_text} AS run_id, {no_text} AS output, 0 AS is_cut WHERE FALSE)

-- name: no_text
CAST(NULL AS TEXT)

-- name: is_not_marked
FALSE
