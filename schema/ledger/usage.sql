-- Each run stores what its own calls used, and totals add that up. The first fragments make two views,
-- which each store's own file creates: `usage` gives a run its `own_usage` and says whether it has
-- `lost_an_owner`, and `totals` adds `usage_below`.

-- fragment: has_only_a_total
-- As in format 1, and from `finish` and `heartbeat`.
run.reported_usage IS NULL AND run.usage IS NOT NULL
  AND (SELECT 1 FROM run_terminal_runs WHERE parent = run.run_id LIMIT 1) = 1

-- fragment: total_less_descendants
-- Those that count are the nearest that have a total.
WITH RECURSIVE below AS (
  SELECT run.run_id AS run_id, run.created_at AS created_at, CAST(NULL AS TEXT) AS usage
  UNION
  SELECT child.run_id, child.created_at, child.usage FROM below
  JOIN run_terminal_runs AS child ON child.parent = below.run_id AND child.created_at >= below.created_at
  WHERE below.usage IS NULL AND child.run_id <> run.run_id
), totals AS (
  SELECT 1 AS sign, CAST(run.usage AS JSONB) AS whole
  UNION ALL
  SELECT -1, CAST(below.usage AS JSONB) FROM below WHERE below.usage IS NOT NULL
), models AS (
  SELECT model.key AS name, min(sign) AS least_sign,
    CAST(GREATEST(sum(sign * CAST(value ->> 'input_tokens' AS BIGINT)), 0) AS BIGINT) AS input,
    CAST(GREATEST(sum(sign * CAST(value ->> 'output_tokens' AS BIGINT)), 0) AS BIGINT) AS output,
    CAST(GREATEST(sum(sign * CAST(value ->> 'cache_read_tokens' AS BIGINT)), 0) AS BIGINT) AS cache_read,
    CAST(GREATEST(sum(sign * CAST(value ->> 'cache_write_tokens' AS BIGINT)), 0) AS BIGINT) AS cache_write,
    CAST(GREATEST(sum(sign * CAST(value ->> 'reasoning_tokens' AS BIGINT)), 0) AS BIGINT) AS reasoning,
    CAST(GREATEST(sum(sign * CAST(value ->> 'failed_calls' AS BIGINT)), 0) AS BIGINT) AS failed
  FROM totals, jsonb_each(CAST(whole AS JSONB) -> 'by_model') AS model GROUP BY model.key
)
SELECT CAST(json_build_object(
  'input_tokens', sum(input), 'output_tokens', sum(output), 'cache_read_tokens', sum(cache_read),
  'cache_write_tokens', sum(cache_write), 'reasoning_tokens', sum(reasoning), 'failed_calls', sum(failed),
  'unmeasured', (SELECT CAST(GREATEST(sum(sign * CAST(whole ->> 'unmeasured' AS BIGINT)), 0) AS BIGINT) FROM totals),
  'by_model', COALESCE(json_object_agg(name, json_build_object(
    'input_tokens', input, 'output_tokens', output, 'cache_read_tokens', cache_read,
    'cache_write_tokens', cache_write, 'reasoning_tokens', reasoning, 'failed_calls', failed
  )), json_build_object())
) AS TEXT)
FROM models WHERE least_sign = 1 OR input + output + cache_read + cache_write + reasoning + failed > 0

-- fragment: may_have_lost_an_owner
-- A recovery leaves a terminal that is as strong as its own, or sticky.
(run.kind IN ('timeout', 'aborted') OR run.source IN ('external', 'run_budget', 'superseded') OR run.attempt > 1)

-- fragment: lost_an_owner
CASE WHEN (SELECT detail FROM run_terminal_history WHERE run_id = run.run_id AND entry = run.sealed_by) = 'owner lost'
  OR run.attempt > 1
  AND (SELECT 1 FROM run_terminal_journal WHERE run_id = run.run_id AND type = 'taken_over' LIMIT 1) = 1
THEN 1 ELSE 0 END

-- fragment: needs_adding_up
-- No one owner has seen it to its end.
(run.sealed_at IS NULL OR run.lost_an_owner = 1)
  AND (SELECT 1 FROM run_terminal_runs WHERE parent = run.run_id LIMIT 1) = 1

-- fragment: usage_below
-- The members of a JSON array, each a descendant's own usage.
WITH RECURSIVE below AS (
  SELECT run.run_id AS run_id, run.created_at AS created_at, CAST(NULL AS TEXT) COLLATE "C" AS own_usage
  UNION
  SELECT child.run_id, child.created_at,
    CASE WHEN child.lost_an_owner = 1 AND COALESCE(child.own_usage, child.owner) IS NOT NULL
      THEN COALESCE(child.own_usage || ',', '') || '{"unmeasured": 1, "by_model": {}}' ELSE child.own_usage END
  FROM below
  JOIN run_terminal_usage AS child ON child.parent = below.run_id AND child.created_at >= below.created_at
  WHERE child.run_id <> run.run_id
)
SELECT string_agg(below.own_usage, ',') FROM below

-- name: lock_unlocked
SELECT run_id FROM run_terminal_runs WHERE run_id = ANY (:run_ids) FOR UPDATE SKIP LOCKED

-- name: report_usage
-- A call may end after its run was sealed, and must still be paid for. The total stays the outcome's.
-- A locked run is passed over. This is an update from a set, which SQLite lacks before 3.33.
INSERT INTO run_terminal_runs (run_id, usage, reported_usage, created_at, updated_at, observed)
SELECT run.run_id, CASE WHEN run.sealed_at IS NULL THEN given.usage ELSE run.usage END, given.own_usage, 0, 0, 0
FROM json_to_recordset(:reports) AS given (run_id TEXT, token BIGINT, usage TEXT, own_usage TEXT)
JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE (
  SELECT 1 FROM run_terminal_runs WHERE run_id = given.run_id AND start_token = given.token FOR UPDATE SKIP LOCKED
) = 1 AND CASE WHEN run.sealed_at IS NULL THEN 0 ELSE ({growth}) END >= 0
ON CONFLICT (run_id) DO UPDATE SET usage = excluded.usage, reported_usage = excluded.reported_usage

-- fragment: growth
-- A report whose connection was cut may land after the seal, when no other would put it right.
SELECT sum(sign * CAST(whole ->> 'input_tokens' AS BIGINT)) + sum(sign * CAST(whole ->> 'output_tokens' AS BIGINT))
  + COALESCE(sum(sign * CAST(whole ->> 'failed_calls' AS BIGINT)), 0)
FROM (
  SELECT 1 AS sign, CAST(given.own_usage AS JSONB) AS whole
  UNION ALL
  SELECT -1, CAST(run.reported_usage AS JSONB)
) AS reports

-- name: tokens
-- The tokens of a summary's groups. Here a run has each tag of its nearest ancestor that has it.
SELECT by1, by2, by3,
  CAST(LEAST(COALESCE(sum(CAST(tokens ->> 'input_tokens' AS BIGINT)), 0), 9007199254740991) AS BIGINT) AS input_tokens,
  CAST(LEAST(COALESCE(sum(CAST(tokens ->> 'output_tokens' AS BIGINT)), 0), 9007199254740991) AS BIGINT) AS output_tokens,
  CAST(LEAST(COALESCE(sum(CAST(tokens ->> 'cache_read_tokens' AS BIGINT)), 0), 9007199254740991) AS BIGINT) AS cache_read_tokens,
  CAST(LEAST(COALESCE(sum(CAST(tokens ->> 'cache_write_tokens' AS BIGINT)), 0), 9007199254740991) AS BIGINT) AS cache_write_tokens,
  CAST(LEAST(COALESCE(sum(CAST(tokens ->> 'reasoning_tokens' AS BIGINT)), 0), 9007199254740991) AS BIGINT) AS reasoning_tokens,
  CAST(LEAST(COALESCE(sum(CAST(tokens ->> 'failed_calls' AS BIGINT)), 0), 9007199254740991) AS BIGINT) AS failed_calls,
  CAST(sum(GREATEST(COALESCE(CAST(whole ->> 'unmeasured' AS BIGINT), 0), is_cut_short)) AS BIGINT) AS unmeasured,
  max(is_cut_short) AS is_cut_short
FROM (
  SELECT {by1} AS by1, {by2} AS by2, {by3} AS by3, run.is_cut_short,
    CAST(run.own_usage AS JSONB) AS whole, COALESCE(model.value, CAST(run.own_usage AS JSONB)) AS tokens
  FROM (
    SELECT *, CASE WHEN :by_model = 1 THEN own_usage END AS usage_to_split,
      CASE WHEN {is_cut_short} THEN 1 ELSE 0 END AS is_cut_short,
      (SELECT {nearest_tag} FROM (SELECT CAST(:tag_1 AS TEXT) AS name) AS wanted) AS tag_1,
      (SELECT {nearest_tag} FROM (SELECT CAST(:tag_2 AS TEXT) AS name) AS wanted) AS tag_2,
      (SELECT {nearest_tag} FROM (SELECT CAST(:tag_3 AS TEXT) AS name) AS wanted) AS tag_3
    FROM run_terminal_endings AS run
    WHERE {filters} AND (COALESCE(run.reported_usage, run.usage) IS NOT NULL OR {is_cut_short}) AND (:has_tags = 0 OR (
      SELECT 1 FROM json_to_recordset(:tags) AS wanted (name TEXT, value TEXT)
      WHERE ({nearest_tag} = wanted.value) IS NOT TRUE LIMIT 1
    ) IS NULL)
  ) AS run LEFT JOIN jsonb_each(CAST(run.usage_to_split AS JSONB) -> 'by_model') AS model ON TRUE
) AS used GROUP BY by1, by2, by3

-- fragment: is_cut_short
-- An owner died with it, and may not have stored its last calls.
(run.lost_an_owner = 1 OR run.sealed_at IS NULL AND (
  SELECT expires_at FROM run_terminal_leases WHERE run_id = run.run_id AND lease_ms > 0
) <= :now)

-- fragment: nearest_tag
-- An older run is the child of a pruned one that had the same id.
COALESCE(
  (SELECT value FROM run_terminal_tags WHERE run_id = run.run_id AND name = wanted.name),
  CASE WHEN run.parent IS NOT NULL THEN (
    WITH RECURSIVE above AS (
      SELECT run.parent AS parent, run.created_at AS created_at, CAST(NULL AS TEXT) COLLATE "C" AS value
      UNION
      SELECT elder.parent, elder.created_at, tag.value FROM above
      JOIN run_terminal_runs AS elder ON elder.run_id = above.parent AND elder.created_at <= above.created_at
      LEFT JOIN run_terminal_tags AS tag ON tag.run_id = elder.run_id AND tag.name = wanted.name
      WHERE above.value IS NULL
    )
    SELECT max(above.value) FROM above
  ) END
)

-- fragment: by_nearest_tag_1
run.tag_1

-- fragment: by_nearest_tag_2
run.tag_2

-- fragment: by_nearest_tag_3
run.tag_3

-- fragment: if_under_key
run.run_id = ANY (ARRAY(
  WITH RECURSIVE below AS (
    SELECT run_id, created_at FROM run_terminal_runs WHERE run_key = :key
    UNION
    SELECT child.run_id, child.created_at FROM below
    JOIN run_terminal_runs AS child ON child.parent = below.run_id AND child.created_at >= below.created_at
    WHERE child.run_key IS NULL
  )
  SELECT run_id FROM below
))

-- fragment: if_under_tag
-- It follows from the tags, and lets an index find the runs where no period does.
run.run_id = ANY (ARRAY(
  WITH RECURSIVE below AS (
    SELECT run_id FROM run_terminal_tags WHERE name = :tag_name AND value = :tag_value
    UNION
    SELECT child.run_id FROM below
    JOIN run_terminal_runs AS child ON child.parent = below.run_id
  )
  SELECT run_id FROM below
))

-- fragment: if_tag_or_child
-- The same for a period, before which a child's tagged ancestor may have begun.
run.run_id = ANY (ARRAY(
  SELECT run_id FROM run_terminal_tags WHERE name = :tag_name AND value = :tag_value
    AND created_at BETWEEN :since AND COALESCE(:until, 9007199254740991)
  UNION
  SELECT run_id FROM run_terminal_runs
  WHERE parent IS NOT NULL AND created_at BETWEEN :since AND COALESCE(:until, 9007199254740991)
))
