-- Erasing runs: their texts go, and their ids, endings and usage stay. common.sql explains the notation.
--
-- sent: to_erase(by_key) to_erase(by_tag) signal(open_to_erase) erase children
-- sent: passed_to(undelivered_heirs)

-- name: to_erase
SELECT run.run_id FROM {@} ORDER BY run.sealed_at IS NOT NULL

-- name: open_to_erase
SELECT run_id, 'aborted' AS kind, 'external' AS source, CAST(NULL AS TEXT) AS detail,
  {nothing_to_keep}, 0 AS seals, 0 AS is_known
FROM run_terminal_runs WHERE {is_listed} AND sealed_at IS NULL AND erased_at IS NULL

-- name: telling_details
-- They are ours, and are part of the ending.
('shutdown', 'owner lost', 'lease lost')

-- name: detail_to_keep
CASE WHEN run.erased_at IS NULL OR @.detail IN {telling_details} THEN @.detail END

-- name: undelivered_heirs
SELECT run_id, run_key, '' AS known FROM run_terminal_runs
WHERE {is_listed} AND passed_to IS NULL AND delivery || '' IN ('owed', 'parked')

-- name: erase
-- The owner of an open run still seals it, with its usage. `erased_at` keeps its texts out then.
-- A run keeps its delivery if it must still answer an input that is not erased.
SELECT run_id FROM run_terminal_runs WHERE {is_listed} AND erased_at IS NULL;
UPDATE run_terminal_runs SET
  erased_at      = COALESCE(erased_at, {now}),
  detail         = CASE WHEN detail IN {telling_details} THEN detail END,
  event_count    = CASE WHEN sealed_at IS NOT NULL
                   THEN COALESCE(event_count, {last_stored(run_terminal_runs)}) END,
  claim_token    = NULL,
  delivery_error = NULL,
  keep_events_ms = NULL,
  output_is_json = NULL,
  requests       = NULL,
  progress       = NULL
WHERE {is_listed};
UPDATE run_terminal_runs SET delivery = CASE WHEN sealed_at IS NOT NULL THEN 'discarded' END, deliver_at = NULL
WHERE run_id {in(unshared)} AND delivery || '' IN ('owed', 'parked');
UPDATE run_terminal_history SET detail = NULL WHERE {is_listed} AND detail NOT IN {telling_details};
DELETE FROM run_terminal_inputs WHERE {is_listed};
DELETE FROM run_terminal_outputs WHERE {is_listed};
DELETE FROM run_terminal_events WHERE {is_listed}

-- name: is_its_child
-- An older run is the child of a pruned one that had the same id.
run.parent = given.run_id AND run.created_at >= given.created_at

-- name: children
SELECT run.run_id FROM (SELECT run_id, created_at FROM run_terminal_runs WHERE {is_listed}) AS given
{join_runs(is_its_child)}
