-- Deliveries. common.sql explains the notation.
-- A start marks its run as `owed`, and the delivery falls due when the run is sealed. So no crash
-- can come between an ending and its delivery.
--
-- sent: held_before settle held signal(expired_with_deliveries) claim_deliveries unpark
-- sent: save_progress

-- name: first_ahead
-- The order keeps a planner on the key's line, and off the index of all its past runs.
(SELECT other.run_id FROM run_terminal_runs AS other WHERE {is_ahead} AND other.delivery = 'owed'
  ORDER BY {place(other)} LIMIT 1)

-- name: claimable
run_terminal_runs AS run
WHERE deliver_at > {last_aside} AND deliver_at <= {now} AND sealed_at IS NOT NULL AND {is_readable}
  AND {first_ahead} IS NULL

-- name: due
SELECT run_id FROM {claimable} ORDER BY deliver_at, run_id LIMIT CAST(:limit AS BIGINT) {unless_locked}

-- A claim walks past the deliveries that wait behind their key. So that it does so only once, it
-- sets them aside, at two times before all real ones: the last of each key at `last_aside`, and the
-- others at `aside`. Each claim asks the last ones who is first in their line, and brings that back.
-- Whoever knows nothing of this finds them all due, as they are, and need not tidy up.

-- name: last_aside
-100000000000001

-- name: aside
-100000000000002

-- name: last_ones_aside
run_terminal_runs AS run WHERE deliver_at = {last_aside} AND sealed_at IS NOT NULL

-- name: first_of_those_aside
SELECT COALESCE({first_ahead}, run.run_id) FROM {last_ones_aside}

-- name: next_in_line
SELECT run_id FROM run_terminal_runs
WHERE run_id {among(first_of_those_aside)} AND deliver_at + 0 <= {last_aside} {unless_locked}

-- name: bring_back
UPDATE run_terminal_runs SET deliver_at = started_at WHERE run_id {among(next_in_line)}

-- name: walked_past
-- One that has been claimed before has a time of its own, which it keeps.
SELECT run_id FROM run_terminal_runs AS run
WHERE deliver_at > {last_aside} AND sealed_at IS NOT NULL
  AND deliver_at <= COALESCE((SELECT deliver_at FROM {claimable} ORDER BY 1 LIMIT 1), {now})
  AND deliver_at + 0 = started_at AND {first_ahead} IS NOT NULL
ORDER BY deliver_at LIMIT 5000 {unless_locked}

-- name: no_longer_last
SELECT run_id FROM (
  SELECT run_id, turn, max(turn) OVER (PARTITION BY run_key || '') AS last FROM {last_ones_aside}
) AS ranked WHERE turn < last

-- name: free_to_move
SELECT run_id FROM run_terminal_runs
WHERE run_id {among(no_longer_last)} AND deliver_at + 0 = {last_aside} {unless_locked}

-- name: set_aside
UPDATE run_terminal_runs SET deliver_at = {last_aside} WHERE run_id {among(walked_past)};
UPDATE run_terminal_runs SET deliver_at = {aside} WHERE run_id {among(free_to_move)}

-- name: keys_of_listed
SELECT run_key FROM run_terminal_runs WHERE {is_listed} AND deliver_at + 0 = {last_aside}

-- name: bring_back_keys
-- For an import or an erasure that takes the last one of a key, by which the others are found.
UPDATE run_terminal_runs SET deliver_at = started_at
WHERE run_key {among(keys_of_listed)} AND deliver_at + 0 <= {last_aside}

-- name: is_spent
attempts >= CAST(:max_attempts AS BIGINT)

-- name: is_claimed
deliver_at = {now} + CAST(:claim_ms AS BIGINT) AND sealed_at IS NOT NULL
AND claim_token = CAST(:token AS TEXT)

-- name: claim_deliveries
-- A claim counts as an attempt, so a delivery that kills its consumers is parked too.
{bring_back};
UPDATE run_terminal_runs SET
  delivery       = CASE WHEN {is_spent} THEN 'parked' ELSE 'owed' END,
  delivery_error = CASE WHEN {is_spent} AND claim_token IS NOT NULL
                   THEN 'its last claim ran out' ELSE delivery_error END,
  deliver_at     = CASE WHEN NOT {is_spent} THEN {now} + CAST(:claim_ms AS BIGINT) END,
  claim_token    = CASE WHEN NOT {is_spent} THEN CAST(:token AS TEXT) END,
  attempts       = CASE WHEN {is_spent} THEN attempts ELSE attempts + 1 END
WHERE run_id {among(due)};
SELECT {outcome_columns(always)}, run.progress,
  CASE WHEN run.passed_to IS NULL THEN {input} END AS input,
  CASE WHEN {has_lapsed} THEN 1 END AS has_lapsed
FROM {runs} AS run WHERE {is_claimed} {by_id};
{set_aside}

-- name: held
-- A claim is written as its token, a space and its run's id.
SELECT run_id FROM run_terminal_runs WHERE {is_listed} AND claim_token || ' ' || run_id {in(claims)}

-- name: held_before
{held}

-- name: held_and_free
{held} {unless_locked}

-- name: settle
UPDATE run_terminal_runs SET
  delivery       = CAST(:state AS TEXT),
  deliver_at     = {now} + CAST(:delay_ms? AS BIGINT),
  delivery_error = CAST(:error? AS TEXT),
  attempts       = attempts - COALESCE(CAST(:unspent? AS INTEGER), 0),
  progress       = CASE WHEN CAST(:state AS TEXT) <> 'delivered' THEN progress END,
  claim_token    = NULL
WHERE run_id {among(held_and_free)}

-- name: save_progress
UPDATE run_terminal_runs SET progress = CAST(:progress AS TEXT) WHERE run_id {among(held)}

-- name: unpark
SELECT run_id FROM run_terminal_runs WHERE {is_listed} AND delivery || '' = 'parked';
UPDATE run_terminal_runs SET
  delivery   = CAST(:state AS TEXT),
  deliver_at = CASE WHEN CAST(:state AS TEXT) = 'owed' THEN {now} END,
  attempts   = CASE WHEN CAST(:state AS TEXT) = 'owed' THEN 0 ELSE attempts END
WHERE {is_listed} AND delivery || '' = 'parked'
