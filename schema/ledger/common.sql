-- Both SDKs run the statements of this folder, on both stores. This file has their shared parts.
--
-- "-- name:" opens a block. A block's name in braces includes that block, from any file but the
-- other store's. In {name(word)}, the word replaces each @ in the block, and may have one of
-- its own. A word after a colon is a
-- parameter. It must be given, unless a question mark follows it or the store supplies it. Times are
-- milliseconds since 1970, in UTC.
--
-- "-- sent:" lists the blocks that an SDK may send. docs/generated has them in full.
--
-- Statements work on sets of runs, which come as JSON. No statement needs another's answer, so a
-- whole transaction is sent at once, and holds no lock while it waits for its client.
--
-- sent: begin_read end_read begin_scan end_scan begin_write end_write
-- sent: lock_keys lock_runs lock_listed written version

-- name: runs
run_terminal_runs

-- name: tags
run_terminal_tags

-- name: outputs
run_terminal_outputs

-- name: record_columns
run.run_id, run.run_key, run.kind, run.source, run.detail, run.created_at, run.started_at,
run.updated_at, run.sealed_at, run.lease_ms, run.lease_expires_at, run.code, run.parent, run.tags,
run.delivery, run.attempts, run.delivery_error, run.usage, run.retry_after_ms, run.resumes,
run.is_abandoned, run.erased_at, run.owner, {phase} AS phase,
CASE WHEN run.sealed_at IS NULL AND {is_time(last_active_at)} THEN run.last_active_at END AS last_active_at

-- name: phase
-- The column may be stale, since a process that knows nothing of it can signal or seal the run.
CASE WHEN run.sealed_at IS NOT NULL OR run.owner IS NULL THEN NULL WHEN run.kind IS NOT NULL THEN 'ending'
  WHEN run.phase IN ('queued', 'paused') THEN run.phase ELSE 'working' END

-- name: select_runs
SELECT {record_columns} FROM {runs} AS run

-- name: is_listed
run_id {in(run_ids)}

-- name: same_id
run.run_id = given.run_id

-- name: same_key
COALESCE(run.run_key, '') = COALESCE(given.run_key, '')

-- name: by_id
-- The concatenation keeps a planner from walking the whole primary key to save itself a sort.
ORDER BY run.run_id || ''

-- name: strength
CASE @.kind WHEN 'ok' THEN 0 WHEN 'failed' THEN 1 WHEN 'timeout' THEN 2 WHEN 'aborted' THEN 3 END

-- name: stickiness
CASE @.source WHEN 'completion' THEN 0 WHEN 'idle' THEN 0 WHEN 'provider' THEN 0
  WHEN 'run_budget' THEN 1 WHEN 'external' THEN 1 WHEN 'superseded' THEN 1 END

-- name: is_time
COALESCE(run.@, 0) BETWEEN -62135596800000 AND 253402300799999

-- name: is_readable
-- A row that could not be given back is not changed either.
((run.kind IS NULL AND run.source IS NULL OR {strength(run)} + {stickiness(run)} IS NOT NULL)
  AND {is_time(created_at)} AND {is_time(started_at)} AND {is_time(updated_at)}
  AND {is_time(sealed_at)} AND {is_time(lease_expires_at)})

-- name: is_in_line
-- A run has a place in its key's line until it is sealed and owes no delivery.
@.run_key IS NOT NULL AND (@.sealed_at IS NULL OR @.deliver_at IS NOT NULL)

-- name: place
-- A run that an older release started has no turn, and comes first.
-- SQLite searches its index only for a comparison with another expression, hence the sums.
COALESCE(@.turn, 0)

-- name: is_ahead
other.run_key = run.run_key AND {is_in_line(other)} AND {place(other)} < run.turn + 0
