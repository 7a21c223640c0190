-- Reading runs. A list has as its `filters` those at the end of this file that were given.

-- name: records
SELECT * FROM run_terminal_records WHERE run_id = ANY (:run_ids)

-- name: outcomes
SELECT * FROM run_terminal_outcomes WHERE run_id = ANY (:run_ids)

-- name: newest
-- The runs are chosen first, so that only their own outputs are read.
SELECT run.* FROM (
  SELECT run_id FROM run_terminal_endings AS run WHERE {filters}
  ORDER BY created_at DESC, run_id DESC LIMIT :limit
) AS chosen
JOIN {view} AS run ON run.run_id = chosen.run_id
ORDER BY run.created_at, run.run_id

-- name: newest_with_a_tag
-- The index of the tags has their runs in order, so this is quick however rare or common the tag is.
SELECT run.* FROM (
  SELECT run.run_id FROM run_terminal_tags AS tag
  JOIN run_terminal_endings AS run ON run.run_id = tag.run_id
  WHERE tag.name = :tag_name AND tag.value = :tag_value
    AND tag.created_at BETWEEN COALESCE(:since, -9007199254740991) AND COALESCE(:until, 9007199254740991)
    AND {filters}
  ORDER BY tag.created_at DESC, tag.run_id DESC LIMIT :limit
) AS chosen
JOIN {view} AS run ON run.run_id = chosen.run_id
ORDER BY run.created_at, run.run_id

-- fragment: as_records
run_terminal_records

-- fragment: as_outcomes
run_terminal_outcomes

-- name: counts
SELECT kind, source, count(*) AS runs FROM run_terminal_endings AS run WHERE {filters}
GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2

-- name: summary
WITH chosen AS (
  SELECT {by1} AS by1, {by2} AS by2, {by3} AS by3,
    CASE WHEN run.sealed_at >= run.started_at THEN run.sealed_at - run.started_at END AS duration
  FROM (
    SELECT *, CASE WHEN :by_model = 1 THEN own_usage END AS usage_to_split
    FROM run_terminal_endings AS run WHERE {filters}
  ) AS run LEFT JOIN jsonb_each(CAST(run.usage_to_split AS JSONB) -> 'by_model') AS model ON TRUE
), ranked AS (
  SELECT *, count(duration) OVER (PARTITION BY by1, by2, by3) AS timed,
    row_number() OVER (PARTITION BY by1, by2, by3 ORDER BY duration IS NULL, duration) AS place
  FROM chosen
)
-- A percentile is the shortest duration that so many of the group's durations do not exceed.
SELECT by1, by2, by3, count(*) AS runs,
  min(CASE WHEN 100 * place >= 50 * timed THEN duration END) AS median_ms,
  min(CASE WHEN 100 * place >= 95 * timed THEN duration END) AS p95_ms
FROM ranked GROUP BY by1, by2, by3

-- What a summary can group by.

-- fragment: by_status
run.status

-- fragment: by_source
run.source

-- fragment: by_reason
run.reason

-- fragment: by_code
run.code

-- fragment: by_ending
run.ending

-- fragment: by_detail
run.detail

-- fragment: by_owner
run.owner

-- fragment: by_model
model.key

-- fragment: by_minute
run.created_at - (run.created_at % 60000 + 60000) % 60000

-- fragment: by_hour
run.created_at - (run.created_at % 3600000 + 3600000) % 3600000

-- fragment: by_day
run.created_at - (run.created_at % 86400000 + 86400000) % 86400000

-- fragment: by_tag_1
(SELECT value FROM run_terminal_tags WHERE run_id = run.run_id AND name = :tag_1)

-- fragment: by_tag_2
(SELECT value FROM run_terminal_tags WHERE run_id = run.run_id AND name = :tag_2)

-- fragment: by_tag_3
(SELECT value FROM run_terminal_tags WHERE run_id = run.run_id AND name = :tag_3)

-- fragment: by_nothing
CAST(NULL AS TEXT)

-- The filters. The last four follow from others, and let an index find the few runs that they select.

-- fragment: if_statuses
run.status = ANY (:statuses)

-- fragment: if_reasons
run.reason = ANY (:reasons)

-- fragment: if_endings
run.ending = ANY (:endings)

-- fragment: if_run_id
run.run_id = :run_id

-- fragment: if_key
run.run_key = :key

-- fragment: if_parent
run.parent = :parent

-- fragment: if_code
run.code = :code

-- fragment: if_owner
run.owner = :owner

-- fragment: if_detail
-- A form's field drops line breaks, or makes spaces of them.
replace(replace(replace(COALESCE(run.detail, ''), chr(13), ''), chr(10), ''), ' ', '') = :detail

-- fragment: if_since
run.created_at >= :since

-- fragment: if_until
(run.created_at, run.run_id) < (:until, :until_id)

-- fragment: if_sealed
(run.sealed_at IS NOT NULL) = (:sealed = 1)

-- fragment: if_started
(run.started_at IS NOT NULL) = (:started = 1)

-- fragment: if_unfinished
run.sealed_at IS NOT NULL AND run.unfinished_tools <> '[]'

-- fragment: if_not_unfinished
(run.sealed_at IS NOT NULL AND run.unfinished_tools <> '[]') IS NOT TRUE

-- fragment: if_model
(SELECT 1 FROM jsonb_each(CAST(run.own_usage AS JSONB) -> 'by_model') AS model WHERE model.key = :model) = 1

-- fragment: if_delivery
(SELECT state FROM run_terminal_deliveries WHERE run_id = run.run_id) = :delivery

-- fragment: if_silent_ms
-- OPERATOR-5. A live owner may have heard from the run since it last renewed the lease.
run.run_id = ANY (ARRAY(
  SELECT run_id FROM run_terminal_leases
  WHERE CASE WHEN expires_at <= :now THEN :now WHEN phase IS NULL THEN expires_at - lease_ms END
    - COALESCE(last_active_at, expires_at - lease_ms) >= :silent_ms
))

-- fragment: if_tags
(SELECT 1 FROM json_to_recordset(:tags) AS wanted (name TEXT, value TEXT)
  LEFT JOIN run_terminal_tags AS tag ON tag.run_id = run.run_id AND tag.name = wanted.name
  WHERE (tag.value = wanted.value) IS NOT TRUE LIMIT 1) IS NULL

-- fragment: if_owed
run.run_id = ANY (ARRAY(SELECT run_id FROM run_terminal_deliveries WHERE state = 'owed'))

-- fragment: if_parked
run.run_id = ANY (ARRAY(SELECT run_id FROM run_terminal_deliveries WHERE state = 'parked'))

-- fragment: if_leased
run.run_id = ANY (ARRAY(SELECT run_id FROM run_terminal_leases))

-- fragment: if_tag
run.run_id = ANY (ARRAY(
  SELECT run_id FROM run_terminal_tags WHERE name = :tag_name AND value = :tag_value
    AND created_at BETWEEN COALESCE(:since, -9007199254740991) AND COALESCE(:until, 9007199254740991)
))
