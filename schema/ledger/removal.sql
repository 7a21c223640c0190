-- Pruning, which deletes whole runs, and erasing, which leaves their ids, endings and usage.

-- fragment: is_prunable
(run.sealed_at < :before
  AND COALESCE((SELECT state FROM run_terminal_deliveries WHERE run_id = run.run_id), '') NOT IN ('owed', 'parked')
  OR :unstarted = 1 AND run.started_at IS NULL AND run.updated_at < :before)

-- name: page_of_prunable
SELECT run_id FROM run_terminal_runs AS run WHERE run_id > :after AND {is_prunable}
ORDER BY run_id LIMIT 500

-- name: lock_prunable
SELECT run_id FROM run_terminal_runs AS run WHERE run_id = ANY (:run_ids) AND {is_prunable}
FOR UPDATE SKIP LOCKED

-- fragment: next_run_and_children
SELECT later.next_run UNION ALL SELECT run_id FROM run_terminal_runs WHERE parent = later.run_id

-- name: what_follows
-- The listed runs, and in turn those that need them: a `next_run` that has a run's inputs or resumes it,
-- and a child, which an erasure finds through its parent.
WITH RECURSIVE later AS (
  SELECT run.run_id, COALESCE(pass.passed_to, {resumer}) AS next_run FROM run_terminal_runs AS run
  LEFT JOIN run_terminal_passes AS pass ON pass.run_id = run.run_id
  WHERE run.run_id = ANY (:run_ids)
  UNION
  SELECT run.run_id, COALESCE(pass.passed_to, {resumer}) FROM later
  JOIN run_terminal_runs AS run ON run.run_id = ANY (ARRAY({next_run_and_children}))
  LEFT JOIN run_terminal_passes AS pass ON pass.run_id = run.run_id
)
-- A resumer stays for a paused run's delivery, which would otherwise say that its request has lapsed.
SELECT later.run_id, later.next_run, run.parent,
  CASE WHEN {is_prunable} AND COALESCE(paused.state, '') NOT IN ('owed', 'parked') THEN 0 ELSE 1 END AS stays
FROM later
JOIN run_terminal_runs AS run ON run.run_id = later.run_id
LEFT JOIN run_terminal_deliveries AS paused ON paused.run_id = run.resumes

-- name: delete_listed
-- The database deletes a run's rows of the other tables with it.
DELETE FROM run_terminal_history WHERE run_id = ANY (:run_ids);
DELETE FROM run_terminal_leases WHERE run_id = ANY (:run_ids);
DELETE FROM run_terminal_runs WHERE run_id = ANY (:run_ids)

-- name: to_erase
SELECT run_id FROM run_terminal_runs AS run WHERE {filters} ORDER BY sealed_at IS NOT NULL

-- signal: stop_to_erase
SELECT run_id, 'aborted' AS kind, 'external' AS source, CAST(NULL AS TEXT) AS detail, 0 AS seals, 0 AS is_known
FROM run_terminal_runs WHERE run_id = ANY (:run_ids) AND sealed_at IS NULL AND erased_at IS NULL

-- name: erase
-- The owner of an open run still seals it, with its usage. `erased_at` keeps its texts out then.
SELECT run_id FROM run_terminal_runs WHERE run_id = ANY (:run_ids) AND erased_at IS NULL;
UPDATE run_terminal_runs SET
  erased_at      = COALESCE(erased_at, :now),
  detail         = CASE WHEN detail IN {our_details} THEN detail END,
  keep_events_ms = NULL,
  event_count    = CASE WHEN sealed_at IS NOT NULL THEN COALESCE(
    event_count, (SELECT max(last_number) FROM run_terminal_events WHERE run_id = run_terminal_runs.run_id)
  ) END
WHERE run_id = ANY (:run_ids);
UPDATE run_terminal_history SET detail = NULL WHERE run_id = ANY (:run_ids) AND detail NOT IN {our_details};
UPDATE run_terminal_deliveries SET claim_token = NULL, error = NULL WHERE run_id = ANY (:run_ids);
-- A run keeps its delivery if it must still answer an input that is not erased.
DELETE FROM run_terminal_deliveries WHERE run_id = ANY (:unshared) AND is_sealed = 0;
UPDATE run_terminal_deliveries SET state = 'discarded', due_at = NULL, aside = NULL
WHERE run_id = ANY (:unshared) AND state IN ('owed', 'parked');
DELETE FROM run_terminal_inputs WHERE run_id = ANY (:run_ids);
DELETE FROM run_terminal_outputs WHERE run_id = ANY (:run_ids);
DELETE FROM run_terminal_events WHERE run_id = ANY (:run_ids);
DELETE FROM run_terminal_requests WHERE run_id = ANY (:run_ids);
DELETE FROM run_terminal_journal WHERE run_id = ANY (:run_ids);
DELETE FROM run_terminal_progress WHERE run_id = ANY (:run_ids)

-- name: children
-- An older run is the child of a pruned one that had the same id.
SELECT child.run_id FROM run_terminal_runs AS run
JOIN run_terminal_runs AS child ON child.parent = run.run_id AND child.created_at >= run.created_at
WHERE run.run_id = ANY (:run_ids)
