-- What also replaces the tables, after revision-1.sql, for a ledger from before revision 1.

-- name: runs
(SELECT {columns_of_revision_0}, {no_text} AS code, {no_text} AS parent,
  {no_text} AS tags, {no_text} AS delivery, {no_text} AS delivery_error,
  CAST(NULL AS INTEGER) AS attempts, CAST(NULL AS BIGINT) AS turn,
  CAST(NULL AS BIGINT) AS deliver_at, {nothing_of_revision_2}
FROM run_terminal_runs)

-- name: tags
(SELECT {no_text} AS run_id, {no_text} AS name, {no_text} AS value, 0 AS created_at WHERE FALSE)

-- name: outputs
(SELECT {no_text} AS run_id, {no_text} AS output, 0 AS is_cut WHERE FALSE)

-- name: is_not_marked
FALSE
