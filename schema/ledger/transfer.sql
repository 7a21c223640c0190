-- Whole runs: history, export, import and pruning. common.sql explains the notation.
--
-- sent: get_whole page_of_whole get_values get_log bring_back_keys delete_listed insert_whole
-- sent: page_of_prunable lock_prunable what_follows

-- name: select_whole
SELECT {record_columns}, run.turn, run.observed, run.sealed_by,
  run.output_is_json, run.keep_events_ms, run.event_count,
  run.output_is_missing, run.passed_to, run.closed_by, run.requests, run.progress,
  CASE WHEN {has_an_input} THEN 1
    ELSE (SELECT 1 FROM {outputs} AS kept WHERE kept.run_id = run.run_id) END AS has_values
FROM {runs} AS run

-- name: with_history
-- Reads `run` and its history in one statement, and so from one snapshot. Without the range,
-- PostgreSQL may walk the history from its first row for every page.
SELECT run.*, history.kind AS entry_kind, history.source AS entry_source,
  history.detail AS entry_detail, history.observed_at
FROM run LEFT JOIN run_terminal_history AS history ON history.run_id = run.run_id
  AND history.run_id BETWEEN (SELECT min(run_id) FROM run) AND (SELECT max(run_id) FROM run)
ORDER BY run.run_id, history.entry

-- name: get_whole
WITH run AS ({select_whole} WHERE run_id = :run_id) {with_history}

-- name: page_of_whole
WITH run AS ({select_whole} WHERE run_id > :after ORDER BY run_id LIMIT 500) {with_history}

-- name: get_values
SELECT run.run_id, {input} AS input, {kept_output} AS output, {kept_is_cut} AS is_cut
FROM {listed_runs}

-- name: get_log
SELECT last_number, events FROM {events} AS stored WHERE run_id = :run_id ORDER BY last_number

-- name: lock_listed
SELECT run_id FROM run_terminal_runs AS run WHERE {is_listed} {by_id} {for_update}

-- name: is_prunable
(sealed_at < CAST(:before AS BIGINT) AND COALESCE(delivery, '') NOT IN ('owed', 'parked')
  OR CAST(:unstarted AS INTEGER) = 1 AND started_at IS NULL AND updated_at < :before)

-- name: page_of_prunable
SELECT run_id FROM run_terminal_runs WHERE run_id > :after AND {is_prunable}
ORDER BY run_id LIMIT 500

-- name: lock_prunable
SELECT run_id FROM run_terminal_runs WHERE {is_listed} AND {is_prunable} {unless_locked}

-- name: next_run
-- The run that needs this one: for the inputs that it has passed on, or to resume it.
COALESCE(run.passed_to, {resumer})

-- name: answers_an_undelivered_run
-- Without its resumer, that run's delivery would say that its request has lapsed.
(SELECT 1 FROM run_terminal_runs AS paused
  WHERE paused.run_id = run.resumes AND paused.delivery || '' IN ('owed', 'parked'))

-- name: needs_it
-- A child needs its parent, through which an erasure finds it.
run.run_id = given.next_run OR run.parent = given.run_id

-- name: link
run.run_id, {next_run} AS next_run, run.parent,
CASE WHEN {is_prunable} AND {answers_an_undelivered_run} IS NULL THEN 0 ELSE 1 END AS stays

-- name: what_follows
WITH RECURSIVE later AS (
  SELECT {link} FROM run_terminal_runs AS run WHERE {is_listed}
  UNION
  SELECT {link} FROM later AS given {join_runs(needs_it)}
)
SELECT * FROM later

-- name: delete_listed
DELETE FROM run_terminal_history WHERE {is_listed};
DELETE FROM run_terminal_runs WHERE {is_listed}

-- name: insert_whole
INSERT INTO run_terminal_runs (
  run_id, run_key, kind, source, detail, created_at, started_at, updated_at, sealed_at, lease_ms,
  lease_expires_at, observed, sealed_by, code, parent, tags, turn, delivery, deliver_at, attempts,
  delivery_error, output_is_json, keep_events_ms, event_count, usage, retry_after_ms,
  resumes, closed_by, passed_to, requests, progress, owner, phase, last_active_at,
  is_abandoned, output_is_missing, erased_at
)
SELECT {text(run_id)}, {text(run_key)}, {text(kind)}, {text(source)}, {text(detail)},
  {number(created_at)}, {number(started_at)}, {number(updated_at)}, {number(sealed_at)},
  {number(lease_ms)}, {number(lease_expires_at)}, {number(observed)}, {number(sealed_by)},
  {text(code)}, {text(parent)}, {text(tags)}, {number(turn)}, {text(delivery)},
  {number(deliver_at)}, {number(attempts)}, {text(delivery_error)},
  {number(output_is_json)}, {number(keep_events_ms)}, {number(event_count)}, {text(usage)},
  {number(retry_after_ms)}, {text(resumes)}, {text(closed_by)}, {text(passed_to)}, {text(requests)},
  {text(progress)}, {text(owner)}, {text(phase)}, {number(last_active_at)},
  {number(is_abandoned)}, {number(output_is_missing)}, {number(erased_at)}
FROM {each(runs)};
INSERT INTO run_terminal_history
SELECT {text(run_id)}, {number(entry)}, {text(kind)}, {text(source)}, {text(detail)}, {number(at)}
FROM {each(entries)};
INSERT INTO run_terminal_inputs SELECT {text(run_id)}, {text(input)} FROM {each(inputs)};
INSERT INTO run_terminal_outputs
SELECT {text(run_id)}, {text(output)}, {number(is_cut)} FROM {each(outputs)};
INSERT INTO run_terminal_events
SELECT {text(run_id)}, {number(last_number)}, {text(events)} FROM {each(events)};
{index_tags}
