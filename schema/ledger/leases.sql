-- Leases, recovery, and waiting for runs. common.sql explains the notation.
-- None of these waits for a locked row: it is passed over, and tried again later.
--
-- sent: renew keep_vitals must_stop all_expired signal_and_list(expired_of_listed)
-- sent: look_at_awaited look_ahead mark_awaited signal(expired_ahead)

-- name: renewable
SELECT run_id FROM run_terminal_runs AS run
WHERE {is_listed} AND sealed_at IS NULL AND lease_ms IS NOT NULL AND {is_readable} {unless_locked}

-- name: renew
UPDATE run_terminal_runs SET lease_expires_at = {now} + lease_ms WHERE run_id {among(renewable)};
SELECT run_id FROM run_terminal_runs
WHERE {is_listed} AND lease_expires_at + 0 <> {now} + lease_ms

-- name: keep_vitals
-- Every row is there, and locked. This is an update from a set, which SQLite lacks before 3.33.
INSERT INTO run_terminal_runs AS run (
  run_id, usage, last_active_at, phase, created_at, updated_at, observed
)
SELECT id, usage, {now} - silent_ms, phase, 0, 0, 0
FROM (SELECT {text(id)}, {text(usage)}, {number(silent_ms)}, {text(phase)} FROM {each(vitals)}) AS given
WHERE id {among(renewable)}
ON CONFLICT (run_id) DO UPDATE SET
  usage          = COALESCE(excluded.usage, run.usage),
  last_active_at = COALESCE(excluded.last_active_at, run.last_active_at),
  phase          = CASE WHEN excluded.last_active_at IS NULL THEN run.phase ELSE excluded.phase END

-- name: must_stop
{select_runs} WHERE {is_listed} AND kind IS NOT NULL {by_id}

-- name: owner_lost
SELECT run_id, 'timeout' AS kind, 'idle' AS source, 'owner lost' AS detail,
  {nothing_to_keep}, 1 AS seals, 0 AS is_known
FROM run_terminal_runs AS run WHERE {is_readable}

-- name: long_enough_ago
-- After an outage, a supervisor spares the leases that ran out in it until their owners could be back.
{now} - CAST(:spared_ms AS BIGINT)

-- name: expired_of_listed
-- The sum keeps a planner on the listed runs, and off the index of all leases.
{owner_lost} AND {is_listed} AND lease_expires_at + 0 <= {long_enough_ago} {unless_locked}

-- name: expired_of_keys
{owner_lost} AND run_key {in(keys)} AND sealed_at IS NULL AND lease_expires_at + 0 <= {long_enough_ago}
{unless_locked}

-- name: dead_ahead
SELECT run.run_id FROM (SELECT run_key, turn FROM run_terminal_runs WHERE {is_listed}) AS given
{join_runs(is_open_of_key)}
WHERE {place(run)} < given.turn AND run.lease_expires_at + 0 <= {long_enough_ago} LIMIT 500

-- name: expired_ahead
{owner_lost} AND run_id {among(dead_ahead)} AND lease_expires_at + 0 <= {long_enough_ago}
{unless_locked}

-- name: expired_with_deliveries
{owner_lost} AND lease_expires_at <= {long_enough_ago} AND delivery = 'owed'
ORDER BY lease_expires_at, run_id LIMIT 500 {unless_locked}

-- name: all_expired
SELECT run_id FROM run_terminal_runs AS run WHERE lease_expires_at <= {now} {by_id}

-- name: needs_attention
-- The run's owner is dead, or the run has yet to learn that its seal is awaited.
CASE WHEN run.lease_expires_at <= {now} OR run.lease_expires_at IS NOT NULL AND {is_not_marked}
  THEN 1 ELSE 0 END

-- name: look_at_awaited
SELECT run_id, {needs_attention} AS needs_attention,
  CASE WHEN sealed_at IS NULL AND {is_readable} THEN 0 ELSE 1 END AS has_ended
FROM run_terminal_runs AS run WHERE {is_listed}

-- name: is_the_blocker
run.run_id = given.blocker

-- name: look_ahead
SELECT run.run_id, {needs_attention} AS needs_attention, given.run_id AS waiter
FROM ({blockers}) AS given {join_runs(is_the_blocker)}
