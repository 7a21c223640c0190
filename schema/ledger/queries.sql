-- Reading runs. common.sql explains the notation.
--
-- sent: get outcomes owed_since
-- sent: page(by_time) page(by_key) page(by_open_key) page(by_parent) page(by_code)
-- sent: page(by_parked) page(by_tag) page(by_lease) page(by_due)
-- sent: counts(by_time) counts(by_key) counts(by_open_key) counts(by_parent) counts(by_code)
-- sent: counts(by_parked) counts(by_tag) counts(by_lease) counts(by_due) counts(by_scan)
-- sent: summary(by_time) summary(by_key) summary(by_open_key) summary(by_parent) summary(by_code)
-- sent: summary(by_parked) summary(by_tag) summary(by_lease) summary(by_due) summary(by_scan)

-- name: get
{select_runs} WHERE run_id = :run_id

-- name: if_wanted
CASE WHEN CAST(:with_outcomes AS INTEGER) = 1 THEN {@} END

-- name: always
{@}

-- name: kept_output
(SELECT output FROM {outputs} AS kept WHERE kept.run_id = run.run_id)

-- name: kept_is_cut
(SELECT is_cut FROM {outputs} AS kept WHERE kept.run_id = run.run_id)

-- name: log_of_output
-- Its owner did not seal it, so its output may be only in its events.
CASE WHEN run.keep_events_ms IS NOT NULL AND run.sealed_at IS NOT NULL AND run.event_count IS NULL
  THEN {whole_log} END

-- name: requests
run.requests

-- name: outcome_columns
{record_columns}, run.output_is_json, run.output_is_missing, {@(requests)} AS requests,
{@(kept_output)} AS output, {@(kept_is_cut)} AS is_cut, {@(log_of_output)} AS log

-- name: outcomes
SELECT {outcome_columns(always)} FROM {runs} AS run WHERE {is_listed}

-- name: owed_since
SELECT min(run.sealed_at + 0) AS sealed_at FROM {runs} AS run WHERE {is_due}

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

-- name: ending
-- PROJECT-1.
CASE {reason}
  WHEN 'completed' THEN CASE WHEN run.code IN ('input_required', 'input_lapsed') THEN run.code
    ELSE 'completed' END
  WHEN 'cancelled' THEN CASE WHEN run.source = 'superseded' THEN 'superseded' ELSE 'stopped' END
  WHEN 'failed' THEN CASE
    WHEN run.code NOT IN ('completed', 'input_required', 'input_lapsed', 'stopped', 'superseded')
    THEN run.code
    WHEN run.kind = 'timeout' AND run.source = 'idle' THEN 'idle_timeout' ELSE 'failed' END
  WHEN 'aborted' THEN 'aborted' WHEN 'hard_timeout' THEN 'hard_timeout' END

-- name: renewed_at
(run.lease_expires_at - run.lease_ms)

-- name: silence
-- OPERATOR-5. A live owner may have heard from the run since it last wrote.
CASE WHEN run.lease_expires_at <= {now} THEN {now}
  WHEN COALESCE(run.phase, '') <> 'queued' THEN {renewed_at} END
- COALESCE(run.last_active_at, {renewed_at})

-- name: is_due
run.deliver_at > -9007199254740991 AND run.sealed_at IS NOT NULL

-- name: is_any
CAST(:@ AS TEXT) IS NULL

-- name: filters
run.created_at + 0 >= CAST(:since AS BIGINT)
AND (run.created_at + 0, run.run_id) < (CAST(:until AS BIGINT), CAST(:until_id AS TEXT))
AND ({is_any(statuses)} OR {status} {in(statuses)})
AND ({is_any(reasons)} OR {reason} {in(reasons)})
AND ({is_any(endings)} OR {ending} {in(endings)})
AND ({is_any(detail)} OR COALESCE(run.detail, '') = :detail)
AND ({is_any(owner)} OR run.owner = :owner)
AND ({is_any(model)} OR (SELECT 1 FROM {models_of(usage)} WHERE model.key = :model) = 1)
AND (CAST(:silent_ms AS BIGINT) IS NULL OR {silence} >= :silent_ms)
AND (CAST(:started AS INTEGER) IS NULL OR (run.started_at IS NOT NULL) = (:started = 1))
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

-- name: by_lease
{runs} AS run WHERE run.lease_expires_at > -9007199254740991 AND {filters}

-- name: by_lease_order
{by_key_order}

-- name: by_due
{runs} AS run WHERE {is_due} AND {filters}

-- name: by_due_order
{by_key_order}

-- name: page
-- The runs are chosen first, so that only their own outputs are read.
SELECT {outcome_columns(if_wanted)}
FROM (SELECT run.* FROM {@} ORDER BY {@_order} LIMIT CAST(:limit AS BIGINT)) AS run
ORDER BY {by_time_order}

-- name: counts
SELECT run.kind, run.source, count(*) AS runs FROM {@} GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2

-- name: start_of
CAST(run.created_at - (run.created_at % @ + @) % @ AS TEXT)

-- name: group
CASE CAST(:@? AS TEXT) WHEN 'status' THEN {status} WHEN 'source' THEN run.source
  WHEN 'reason' THEN {reason} WHEN 'code' THEN run.code WHEN 'ending' THEN {ending}
  WHEN 'detail' THEN run.detail WHEN 'owner' THEN run.owner WHEN 'model' THEN model.key
  WHEN 'minute' THEN {start_of(60000)} WHEN 'hour' THEN {start_of(3600000)}
  WHEN 'day' THEN {start_of(86400000)}
  WHEN 'tag' THEN (SELECT value FROM {tags} AS its WHERE its.run_id = run.run_id AND name = :@_tag?)
END AS @

-- name: is_counted_above
-- A parent's usage includes its children's.
(SELECT 1 FROM (SELECT run.parent AS run_id) AS given {join_runs(same_id)} WHERE {filters}) = 1

-- name: tokens
CASE WHEN run.usage IS NULL THEN NULL WHEN run.parent IS NOT NULL AND {is_counted_above} THEN NULL
  ELSE COALESCE(model.value, {as_json(usage)}) END

-- name: total
CAST({least}(COALESCE({sum_of(@)}, 0), 9007199254740991) AS BIGINT) AS @

-- name: summary
-- A percentile is the shortest duration that so many of the group's durations do not exceed.
SELECT by1, by2, by3, count(*) AS runs,
  min(CASE WHEN 100 * place >= 50 * timed THEN duration END) AS median_ms,
  min(CASE WHEN 100 * place >= 95 * timed THEN duration END) AS p95_ms,
  {total(input_tokens)}, {total(output_tokens)}, {total(cache_read_tokens)},
  {total(cache_write_tokens)}, {total(reasoning_tokens)}
FROM (
  SELECT *, count(duration) OVER (PARTITION BY by1, by2, by3) AS timed,
    row_number() OVER (PARTITION BY by1, by2, by3 ORDER BY duration IS NULL, duration) AS place
  FROM (
    SELECT {group(by1)}, {group(by2)}, {group(by3)}, {tokens} AS tokens,
      CASE WHEN run.sealed_at >= run.started_at THEN run.sealed_at - run.started_at END AS duration
    FROM (
      SELECT run.*, CASE WHEN CAST(:splits AS INTEGER) = 1 THEN run.usage END AS usage_to_split
      FROM {@}
    ) AS run LEFT JOIN {models_of(usage_to_split)} ON TRUE
  ) AS chosen
) AS ranked GROUP BY by1, by2, by3
