-- Reading runs. common.sql explains the notation.
--
-- sent: get outcomes
-- sent: page(by_time) page(by_key) page(by_open_key) page(by_parent)
-- sent: page(by_code) page(by_parked) page(by_tag)
-- sent: counts(by_time) counts(by_key) counts(by_open_key) counts(by_parent)
-- sent: counts(by_code) counts(by_parked) counts(by_tag) counts(by_scan)
-- sent: summary(by_time) summary(by_key) summary(by_open_key) summary(by_parent)
-- sent: summary(by_code) summary(by_parked) summary(by_tag) summary(by_scan)

-- name: get
{select_runs} WHERE run_id = :run_id

-- name: outcome_columns
{record_columns}, run.requests,
  (SELECT output FROM {outputs} AS kept WHERE kept.run_id = run.run_id) AS output,
  (SELECT is_cut FROM {outputs} AS kept WHERE kept.run_id = run.run_id) AS is_cut,
  run.output_is_json,
  -- Its owner did not seal it, so its output may be only in its events.
  CASE WHEN run.keep_events_ms IS NOT NULL AND run.sealed_at IS NOT NULL AND run.event_count IS NULL
    THEN {whole_log} END AS log

-- name: outcomes
SELECT {outcome_columns} FROM {runs} AS run WHERE {is_listed}

-- name: status
CASE COALESCE(run.kind, '') WHEN '' THEN 'running' WHEN 'ok' THEN 'success'
  WHEN 'failed' THEN 'failure' WHEN 'timeout' THEN 'timeout' WHEN 'aborted' THEN 'cancelled' END

-- name: reason
-- OUTCOME-4.
CASE WHEN run.kind = 'ok' THEN 'completed'
  WHEN run.kind = 'aborted' AND run.source = 'external' AND run.detail = 'shutdown' THEN 'aborted'
  WHEN run.kind = 'aborted' THEN 'cancelled'
  WHEN run.kind = 'timeout' AND run.source = 'run_budget' THEN 'hard_timeout'
  WHEN run.kind IS NOT NULL THEN 'failed' END

-- name: is_any
CAST(:@ AS TEXT) IS NULL

-- name: filters
run.created_at + 0 >= CAST(:since AS BIGINT)
AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
AND ({is_any(statuses)} OR {status} {in(statuses)})
AND ({is_any(reasons)} OR {reason} {in(reasons)})
AND ({is_any(key)} OR run.run_key = :key)
AND ({is_any(parent)} OR run.parent = :parent)
AND ({is_any(code)} OR run.code = :code)
AND ({is_any(delivery)} OR run.delivery = :delivery)
AND (CAST(:sealed AS INTEGER) IS NULL OR (run.sealed_at IS NOT NULL) = (:sealed = 1))
AND ({is_any(tags)} OR (
  SELECT 1 FROM (SELECT {text(name)}, {text(value)} FROM {each(tags)}) AS wanted WHERE (
    SELECT 1 FROM {tags} AS its
    WHERE its.run_id = run.run_id AND its.name = wanted.name AND its.value = wanted.value
  ) IS NULL LIMIT 1
) IS NULL)

-- name: in_period
@.created_at >= CAST(:since AS BIGINT)
AND (@.created_at, @.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))

-- Each way into the runs follows one index, and has an order that the index serves.

-- name: by_scan
{runs} AS run WHERE {filters}

-- name: by_time
{runs} AS run WHERE {in_period(run)} AND {filters}

-- name: by_time_order
run.created_at DESC, run.run_id DESC

-- name: by_key
{runs} AS run WHERE run.run_key = CAST(:key AS TEXT) AND {filters}

-- name: by_key_order
run.created_at + 0 DESC, run.run_id DESC

-- name: by_open_key
{by_key} AND run.sealed_at IS NULL

-- name: by_open_key_order
{by_key_order}

-- name: by_parent
{by_time} AND run.parent = :parent

-- name: by_parent_order
{by_time_order}

-- name: by_code
{by_time} AND run.code = :code

-- name: by_code_order
{by_time_order}

-- name: by_parked
{by_time} AND run.delivery = 'parked'

-- name: by_parked_order
{by_time_order}

-- name: by_tag
{tags} AS given {join_runs(same_id)}
WHERE given.name = :tag_name AND given.value = :tag_value AND {in_period(given)} AND {filters}

-- name: by_tag_order
given.created_at DESC, given.run_id DESC

-- name: page
SELECT {record_columns} FROM {@} ORDER BY {@_order} LIMIT CAST(:limit AS BIGINT)

-- name: counts
SELECT run.kind, run.source, count(*) AS runs FROM {@} GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2

-- name: group
CASE CAST(:@? AS TEXT) WHEN 'status' THEN {status} WHEN 'source' THEN run.source
  WHEN 'reason' THEN {reason} WHEN 'code' THEN run.code
  WHEN 'tag' THEN (SELECT value FROM {tags} AS its WHERE its.run_id = run.run_id AND name = :@_tag?)
END AS @

-- name: summary
-- A percentile is the shortest duration that so many of the group's durations do not exceed.
SELECT by1, by2, by3, count(*) AS runs,
  min(CASE WHEN 100 * place >= 50 * timed THEN duration END) AS median_ms,
  min(CASE WHEN 100 * place >= 95 * timed THEN duration END) AS p95_ms
FROM (
  SELECT *, count(duration) OVER (PARTITION BY by1, by2, by3) AS timed,
    row_number() OVER (PARTITION BY by1, by2, by3 ORDER BY duration IS NULL, duration) AS place
  FROM (
    SELECT {group(by1)}, {group(by2)}, {group(by3)},
      CASE WHEN run.sealed_at >= run.started_at THEN run.sealed_at - run.started_at END AS duration
    FROM {@}
  ) AS chosen
) AS ranked GROUP BY by1, by2, by3
