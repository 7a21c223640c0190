-- Stored logs of events: writing, reading and expiry. common.sql explains the notation.
--
-- sent: append_events tell_readers look_at_read read_events mark_read
-- sent: started_run reply_of_key expired_logs expire_logs

-- name: events
run_terminal_events

-- name: readers
run_terminal_readers

-- name: last_stored
(SELECT max(last_number) FROM {events} AS stored WHERE stored.run_id = @.run_id)

-- name: read_until
COALESCE((SELECT read_until FROM {readers} AS reader WHERE reader.run_id = run.run_id), 0)

-- name: takes_events
run.sealed_at IS NULL AND run.keep_events_ms IS NOT NULL

-- name: append_events
-- The lock keeps a seal from coming between the check and the insert. A locked run is passed over,
-- which the answer shows. `follows` is the number of events that the writer takes to be stored.
INSERT INTO run_terminal_events
SELECT run_id, last_number, events FROM (
  SELECT {text(run_id)}, {number(follows)}, {number(last_number)}, {text(events)} FROM {each(rows)}
) AS given
WHERE follows <= COALESCE({last_stored(given)}, 0) AND (
  SELECT 1 FROM run_terminal_runs AS run WHERE {same_id} AND {takes_events} {shared_unless_locked}
) = 1
ON CONFLICT DO NOTHING;
SELECT run.run_id, COALESCE({last_stored(run)}, 0) AS stored,
  CASE WHEN {read_until} > {now} THEN 1 ELSE 0 END AS is_read
FROM {listed_runs} AND {takes_events}

-- name: can_be_read
-- A signal for the id of a pruned run leaves a row that has neither.
COALESCE(run.started_at, run.sealed_at) IS NOT NULL

-- name: look_at_read
-- It comes before `read_events`, so whoever sees the seal here finds every event there.
SELECT run.run_id, run.run_key,
  CASE WHEN run.sealed_at IS NOT NULL OR NOT {is_readable}
    THEN 1 + COALESCE(run.event_count, {last_stored(run)}, 0) END AS end_number,
  CASE WHEN run.sealed_at + run.keep_events_ms <= {now} THEN 1 ELSE 0 END AS has_expired,
  CASE WHEN {takes_events} AND {read_until} < {now} + 5000 THEN 1
    ELSE {needs_attention} END AS needs_attention
FROM {listed_runs} AND {can_be_read}

-- name: is_within_window
stored.run_id = given.run_id AND stored.last_number > given.seen
  AND stored.last_number <= given.seen + CAST(:window AS BIGINT)

-- name: read_events
SELECT given.place, stored.last_number, stored.events
FROM (SELECT {number(place)}, {text(run_id)}, {number(seen)} FROM {each(positions)}) AS given
{join_events(is_within_window)}

-- name: mark_read
-- Readers take their rows in one order, so that no two of them wait for each other.
INSERT INTO run_terminal_readers
SELECT run_id, {now} + 10000 FROM (
  SELECT run_id FROM run_terminal_runs AS run WHERE {is_listed} AND {takes_events}
  {by_id} {shared_unless_locked}
) AS listed WHERE TRUE
ON CONFLICT (run_id) DO UPDATE SET read_until = excluded.read_until

-- name: whole_log
-- A JSON array's members, each of which is a row's last number and its events.
(SELECT {joined}('[' || last_number || ',' || events || ']', ',')
  FROM {events} AS stored WHERE stored.run_id = run.run_id)

-- name: started_run
SELECT run_id, run_key FROM {runs} AS run WHERE run_id = :run_id AND {can_be_read}

-- name: reply_of_key
SELECT run_id, run_key FROM (
  SELECT run_id, run_key, kind, turn, started_at FROM {runs} AS run
  WHERE run_key = :key AND sealed_at IS NULL
  UNION ALL
  SELECT run_id, run_key, kind, turn, started_at FROM {runs} AS run
  WHERE run_key = :key AND sealed_at >= {now} - CAST(:ended_within_ms AS BIGINT)
) AS run
ORDER BY kind IS NOT NULL, CASE WHEN kind IS NULL THEN {place(run)} ELSE -{place(run)} END,
  started_at DESC, run_id
LIMIT 1

-- name: has_expired
keep_events_ms IS NOT NULL AND sealed_at IS NOT NULL AND sealed_at + keep_events_ms <= {now}

-- name: expired_logs
SELECT run_id, event_count, {last_stored(run)} AS stored FROM run_terminal_runs AS run
WHERE {has_expired} ORDER BY sealed_at + keep_events_ms LIMIT 500

-- name: listed_and_expired
-- The sum keeps a planner on the listed runs.
SELECT run_id FROM run_terminal_runs
WHERE {is_listed} AND sealed_at + keep_events_ms + 0 <= {now} {unless_locked}

-- name: without_a_log
SELECT run_id FROM run_terminal_runs WHERE {is_listed} AND keep_events_ms IS NULL

-- name: listed_and_erased
SELECT run_id FROM run_terminal_runs WHERE {is_listed} AND erased_at IS NOT NULL

-- name: expire_logs
{listed_and_expired};
UPDATE run_terminal_runs SET
  keep_events_ms = NULL, event_count = COALESCE(event_count, {last_stored(run_terminal_runs)})
WHERE run_id {among(listed_and_expired)};
INSERT INTO run_terminal_outputs
SELECT * FROM (SELECT {text(run_id)}, {text(output)}, {number(is_cut)} FROM {each(outputs)}) AS given
WHERE run_id {among(without_a_log)} AND NOT (run_id {among(listed_and_erased)}) ON CONFLICT DO NOTHING;
DELETE FROM run_terminal_events WHERE run_id {among(without_a_log)};
DELETE FROM run_terminal_readers WHERE run_id {among(without_a_log)}
