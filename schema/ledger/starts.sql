-- Starts, and the line of runs that share a key. common.sql explains the notation.
-- The transaction holds the lock of each key. A start leaves its `token` in the run, so that it can
-- be sent again when its answer was lost, and still know the run for its own.
--
-- sent: renew_repeated signal(expired_of_keys) start index_tags holders blockers
-- sent: signal(rivals(any_run)) signal_and_list(rivals(is_waiting)) set_tags
-- sent: mark_waiting(any_run) mark_waiting(is_behind) mark_begun

-- name: started_by
(SELECT {text(run_id)}, {number(token)} FROM {each(@)}) AS given {join_runs(same_id)}
WHERE run.start_token = given.token

-- name: holds_the_key
-- A dead run that cannot be read cannot be recovered either, and must not hold its key for ever.
run.sealed_at IS NULL AND ({is_readable} OR run.lease_expires_at > {now})

-- name: last_turn
-- A run that has left the line counts within its millisecond, so that no two runs tie.
{greatest}(COALESCE((
  SELECT {place(other)} FROM run_terminal_runs AS other
  WHERE other.run_key = given.run_key AND {is_in_line(other)} ORDER BY 1 DESC LIMIT 1
), 0), COALESCE((
  SELECT max(other.turn + 0) FROM run_terminal_runs AS other
  WHERE other.run_key = given.run_key AND other.sealed_at >= {now}
), 0))

-- name: held_by_rivals
-- For each key, how many inputs would pass to a start that supersedes, and to one that collects.
SELECT run.run_key AS held_key, sum(run.input_count) AS all_count, sum(run.input_size) AS all_size,
  sum(CASE WHEN {is_waiting} THEN run.input_count END) AS waiting_count,
  sum(CASE WHEN {is_waiting} THEN run.input_size END) AS waiting_size
FROM run_terminal_runs AS run
WHERE run.run_key {in(keys_of_rivals)} AND run.sealed_at IS NULL AND run.kind IS NULL
  AND run.resumes IS NULL
GROUP BY run.run_key

-- name: with_what_passes
-- An answer to a request is never refused, and never passes on.
CASE WHEN takes IS NULL THEN own_@ ELSE COALESCE(CASE takes WHEN 'all' THEN all_@ ELSE waiting_@ END, 0)
  + sum(CASE WHEN resumes IS NULL THEN own_@ ELSE 0 END) OVER (PARTITION BY run_key ORDER BY behind)
END AS input_@

-- name: delivers
delivers = 1 AND erased_at IS NULL

-- name: may_start
(SELECT started_at FROM run_terminal_runs WHERE run_id = given.run_id) IS NULL
AND (resumes IS NULL OR {is_resumable} = 1) AND (rejects = 0 OR (
  SELECT 1 FROM run_terminal_runs AS run WHERE run.run_key = given.run_key AND {holds_the_key} LIMIT 1
) IS NULL)

-- name: start
INSERT INTO run_terminal_runs AS run (
  run_id, run_key, created_at, started_at, updated_at, lease_ms, lease_expires_at, observed,
  parent, tags, start_token, delivery, deliver_at, attempts, keep_events_ms, input_count,
  input_size, erased_at, resumes, owner, last_active_at, turn
)
SELECT run_id, run_key, {now}, {now}, {now}, lease_ms, {now} + lease_ms, 0,
  parent, tags, token, CASE WHEN {delivers} THEN 'owed' END,
  CASE WHEN {delivers} THEN {now} END, CASE WHEN {delivers} THEN 0 END,
  CASE WHEN erased_at IS NULL THEN keep_events_ms END, input_count,
  input_size, erased_at, resumes, owner, CASE WHEN owner IS NOT NULL THEN {now} END,
  -- The clock keeps turns rising when the line has been empty.
  CASE WHEN run_key IS NOT NULL THEN behind + {greatest}({now}, 1 + {last_turn}) END
FROM (
  SELECT given.*, {with_what_passes(count)}, {with_what_passes(size)},
    -- The work of an erased run may start a child before it has heard of its stop.
    (SELECT erased_at FROM run_terminal_runs WHERE run_id = given.parent) AS erased_at
  FROM (
    -- `behind` counts the earlier starts of this set that have the same key.
    SELECT {text(run_id)}, {text(run_key)}, {number(lease_ms)}, {text(parent)}, {text(tags)},
      {number(delivers)}, {number(rejects)}, {number(behind)}, {number(token)},
      {number(keep_events_ms)}, {text(resumes)}, {text(owner)},
      {text(takes)}, {number(own_count)}, {number(own_size)}
    FROM {each(starts)}
  ) AS given LEFT JOIN ({held_by_rivals}) AS held ON held_key = given.run_key
  WHERE {may_start}
) AS given
WHERE input_count <= CAST(:max_count AS BIGINT) AND input_size <= CAST(:max_size AS BIGINT)
ORDER BY run_id -- So that no two writers wait for each other's new rows.
ON CONFLICT (run_id) DO UPDATE SET
  run_key          = excluded.run_key,
  started_at       = excluded.started_at,
  updated_at       = excluded.updated_at,
  lease_ms         = excluded.lease_ms,
  lease_expires_at = CASE WHEN run.sealed_at IS NULL THEN excluded.lease_expires_at END,
  parent           = excluded.parent,
  tags             = excluded.tags,
  start_token      = excluded.start_token,
  delivery         = excluded.delivery,
  deliver_at       = excluded.deliver_at,
  attempts         = excluded.attempts,
  keep_events_ms   = excluded.keep_events_ms,
  input_count      = excluded.input_count,
  input_size       = excluded.input_size,
  erased_at        = excluded.erased_at,
  resumes          = excluded.resumes,
  owner            = excluded.owner,
  last_active_at   = excluded.last_active_at,
  turn             = excluded.turn
WHERE run.started_at IS NULL AND {is_readable}

-- name: index_tags_where
INSERT INTO run_terminal_tags
SELECT given.run_id, given.name, given.value, run.created_at
FROM (SELECT {text(run_id)}, {text(name)}, {text(value)}, {number(token)} FROM {each(tags)}) AS given
{join_runs(same_id)}
WHERE {@}
ON CONFLICT DO NOTHING

-- name: has_the_token
given.token IS NULL OR run.start_token = given.token

-- name: is_open
run.sealed_at IS NULL

-- name: index_tags
{index_tags_where(has_the_token)}

-- name: set_tags
UPDATE run_terminal_runs SET tags = CAST(:column AS TEXT) WHERE run_id = :run_id AND sealed_at IS NULL;
DELETE FROM run_terminal_tags WHERE run_id = :run_id AND (
  SELECT 1 FROM run_terminal_runs WHERE run_id = :run_id AND sealed_at IS NULL
) = 1;
{index_tags_where(is_open)}

-- name: still_open
SELECT run.run_id FROM {started_by(starts)} AND run.sealed_at IS NULL

-- name: renew_repeated
UPDATE run_terminal_runs SET lease_expires_at = {now} + lease_ms, phase = NULL
WHERE run_id {among(still_open)}

-- name: is_not_superseded
COALESCE(run.source, '') <> 'superseded'

-- name: any_run
TRUE

-- name: is_waiting
run.phase = 'queued'

-- name: has_inputs
({has_an_input}
  OR (SELECT 1 FROM run_terminal_runs AS other WHERE other.passed_to = run.run_id LIMIT 1) = 1)

-- name: rivals
-- The last start of a key supersedes them all, and their inputs pass to it. A run that resumes
-- another is spared, since its approval has been acknowledged.
SELECT run.run_id, 'aborted' AS kind, 'superseded' AS source, CAST(NULL AS TEXT) AS detail,
  {no_ending_to_keep}, CASE WHEN {has_inputs} THEN given.heir END AS passed_to,
  0 AS seals, 0 AS is_known
FROM (
  SELECT * FROM (
    SELECT run.run_id AS heir, run.run_key, run.turn, max(run.turn) OVER (PARTITION BY run.run_key) AS last
    FROM {started_by(starts)}
  ) AS started WHERE turn = last
) AS given {join_runs(is_open_of_key)}
WHERE {place(run)} < given.turn AND {is_not_superseded} AND run.resumes IS NULL AND {@}

-- name: is_behind
(SELECT 1 FROM run_terminal_runs AS other
  WHERE other.run_key = run.run_key AND other.sealed_at IS NULL AND {place(other)} + 0 < run.turn
  LIMIT 1) = 1

-- name: waiting_runs
SELECT run.run_id FROM {started_by(starts)} AND {@}

-- name: mark_waiting
UPDATE run_terminal_runs SET phase = 'queued' WHERE run_id {among(waiting_runs(@))}

-- name: mark_begun
UPDATE run_terminal_runs SET phase = NULL, last_active_at = CASE WHEN owner IS NOT NULL THEN {now} END
WHERE {is_listed} AND kind IS NULL

-- name: holders
SELECT run_key, run_id FROM run_terminal_runs AS run
WHERE run_key {in(keys)} AND {holds_the_key}
  AND NOT (CAST(COALESCE(start_token, 0) AS TEXT) {in(tokens)})
ORDER BY {place(run)}, started_at, run_id

-- name: blockers
-- For each listed run, one of the open runs that are ahead of it, if there is any.
-- The first look spares a run that has its key to itself a walk past the key's owed deliveries.
SELECT given.run_id, CASE WHEN (
  SELECT 1 FROM run_terminal_runs AS run WHERE {is_open_of_key} AND run.run_id <> given.run_id LIMIT 1
) = 1 THEN (
  SELECT run.run_id FROM run_terminal_runs AS run
  WHERE run.run_key = given.run_key AND {is_in_line(run)} AND {place(run)} < given.turn + 0
    AND {holds_the_key}
  ORDER BY {place(run)} DESC LIMIT 1
) END AS blocker
FROM run_terminal_runs AS given WHERE given.{is_listed}
