-- Deliveries. A start makes its run's delivery `owed`, and the seal makes it due in the same
-- statement. So no crash can come between an ending and its delivery.

-- name: owe_deliveries
INSERT INTO run_terminal_deliveries (run_id, run_key, turn, state, is_sealed, due_at, attempts)
SELECT run.run_id, run.run_key, COALESCE(run.turn, 0), 'owed',
  CASE WHEN run.sealed_at IS NULL THEN 0 ELSE 1 END, run.started_at, 0
FROM json_to_recordset(:starts) AS given (run_id TEXT, token BIGINT)
JOIN run_terminal_runs AS run ON run.run_id = given.run_id
WHERE run.start_token = given.token AND run.erased_at IS NULL
ON CONFLICT DO NOTHING

-- name: pass_deliveries
-- It comes just before the seal of runs whose work never began, so that they have nothing to say.
UPDATE run_terminal_deliveries SET state = 'passed', due_at = NULL, is_sealed = 1 WHERE run_id = ANY (ARRAY(
  SELECT own.run_id FROM run_terminal_passes AS pass
  JOIN run_terminal_deliveries AS own ON own.run_id = pass.run_id
  JOIN run_terminal_deliveries AS successor ON successor.run_id = pass.passed_to
  WHERE pass.run_id = ANY (:run_ids) AND own.is_sealed = 0
))

-- fragment: is_due
delivery.due_at <= :now AND delivery.is_sealed = 1 AND delivery.aside IS NULL

-- fragment: is_first_of_its_key
(delivery.run_key IS NULL OR delivery.turn <= (
  SELECT min(turn) FROM run_terminal_deliveries WHERE run_key = delivery.run_key AND state = 'owed'
))

-- name: claim_deliveries
-- A claim counts as an attempt, so a delivery that kills its consumers is parked too.
UPDATE run_terminal_deliveries SET
  state       = CASE WHEN attempts < :max_attempts THEN 'owed' ELSE 'parked' END,
  due_at      = CASE WHEN attempts < :max_attempts THEN :now + :claim_ms END,
  claim_token = CASE WHEN attempts < :max_attempts THEN :token END,
  attempts    = CASE WHEN attempts < :max_attempts THEN attempts + 1 ELSE attempts END,
  error       = CASE WHEN attempts < :max_attempts OR claim_token IS NULL THEN error
                  ELSE 'its last claim ran out' END
WHERE run_id = ANY (ARRAY(
  SELECT run_id FROM run_terminal_deliveries AS delivery
  WHERE {is_due} AND {is_first_of_its_key}
    AND (SELECT 1 FROM run_terminal_runs AS run WHERE run.run_id = delivery.run_id AND {is_readable}) = 1
  ORDER BY due_at, run_id LIMIT :limit FOR UPDATE SKIP LOCKED
));
SELECT run.*, saved.progress, own.input,
  CASE WHEN run.kind = 'ok' AND run.code = 'input_required' THEN
    CASE WHEN {resumer} IS NULL THEN COALESCE(run.closed_by, {later_run}) END
  END AS overtaken_by
FROM run_terminal_deliveries AS delivery
JOIN run_terminal_outcomes AS run ON run.run_id = delivery.run_id
LEFT JOIN run_terminal_progress AS saved ON saved.run_id = run.run_id
LEFT JOIN run_terminal_passes AS pass ON pass.run_id = run.run_id
LEFT JOIN run_terminal_inputs AS own ON own.run_id = run.run_id AND pass.run_id IS NULL
WHERE delivery.due_at = :now + :claim_ms AND delivery.is_sealed = 1 AND delivery.aside IS NULL
  AND delivery.claim_token = :token
ORDER BY delivery.run_id

-- A claim walks past the deliveries that wait behind their key. So that it does so only once, it sets
-- them aside: the latest of each key as `last`, and the others as `behind`. Before each claim, the last
-- ones are asked who is first in their line, and that one is brought back.

-- name: bring_back
UPDATE run_terminal_deliveries SET aside = NULL WHERE run_id = ANY (ARRAY(
  SELECT run_id FROM run_terminal_deliveries WHERE aside IS NOT NULL AND run_id = ANY (ARRAY(
    SELECT (
      SELECT run_id FROM run_terminal_deliveries WHERE run_key = last.run_key AND state = 'owed'
      ORDER BY turn LIMIT 1
    ) FROM run_terminal_deliveries AS last WHERE aside = 'last'
  )) FOR UPDATE SKIP LOCKED
))

-- name: set_aside
-- One whose claim is out stays, since its consumer may still settle it.
UPDATE run_terminal_deliveries SET aside = 'last' WHERE run_id = ANY (ARRAY(
  SELECT run_id FROM run_terminal_deliveries AS delivery
  WHERE {is_due} AND claim_token IS NULL AND NOT {is_first_of_its_key} AND due_at <= COALESCE((
    SELECT due_at FROM run_terminal_deliveries AS delivery
    WHERE {is_due} AND {is_first_of_its_key} ORDER BY due_at LIMIT 1
  ), :now)
  ORDER BY due_at LIMIT 5000 FOR UPDATE SKIP LOCKED
));
UPDATE run_terminal_deliveries SET aside = 'behind' WHERE run_id = ANY (ARRAY(
  SELECT run_id FROM run_terminal_deliveries WHERE aside IS NOT NULL AND run_id = ANY (ARRAY(
    SELECT run_id FROM (
      SELECT run_id, turn, max(turn) OVER (PARTITION BY run_key) AS latest
      FROM run_terminal_deliveries WHERE aside = 'last'
    ) AS ranked WHERE turn < latest
  )) FOR UPDATE SKIP LOCKED
))

-- name: bring_back_keys
-- For an import or an erasure that takes the last one of a key, by which the others are found.
UPDATE run_terminal_deliveries SET aside = NULL
WHERE state = 'owed' AND aside IS NOT NULL AND run_key = ANY (ARRAY(
  SELECT run_key FROM run_terminal_deliveries WHERE run_id = ANY (:run_ids) AND aside IS NOT NULL
))

-- fragment: held
-- A claim is written as its token, a space and its run's id.
SELECT run_id FROM run_terminal_deliveries
WHERE run_id = ANY (:run_ids) AND claim_token || ' ' || run_id = ANY (:claims)

-- name: held_before
{held}

-- name: held_after
{held}

-- name: renew_claims
UPDATE run_terminal_deliveries SET due_at = :now + :claim_ms
WHERE run_id = ANY (ARRAY({held} FOR UPDATE SKIP LOCKED))

-- name: acknowledge
UPDATE run_terminal_deliveries SET state = 'delivered', due_at = NULL, claim_token = NULL, error = NULL
WHERE run_id = ANY (ARRAY({held} FOR UPDATE SKIP LOCKED));
DELETE FROM run_terminal_progress WHERE run_id = ANY (:run_ids)
  AND (SELECT state FROM run_terminal_deliveries WHERE run_id = run_terminal_progress.run_id) = 'delivered'

-- name: postpone
UPDATE run_terminal_deliveries SET
  state = :state, due_at = :now + :delay_ms, claim_token = NULL, error = :error, attempts = attempts - :unspent
WHERE run_id = ANY (ARRAY({held} FOR UPDATE SKIP LOCKED))

-- name: save_progress
DELETE FROM run_terminal_progress WHERE run_id = ANY (ARRAY({held} FOR UPDATE));
INSERT INTO run_terminal_progress SELECT run_id, CAST(:progress AS TEXT) FROM ({held}) AS held
WHERE CAST(:progress AS TEXT) IS NOT NULL

-- name: unpark
SELECT run_id FROM run_terminal_deliveries WHERE run_id = :run_id AND state = 'parked' FOR UPDATE;
UPDATE run_terminal_deliveries SET
  state    = :state,
  due_at   = CASE WHEN :state = 'owed' THEN :now END,
  attempts = CASE WHEN :state = 'owed' THEN 0 ELSE attempts END
WHERE run_id = :run_id AND state = 'parked'

-- name: owed_since
SELECT min(run.sealed_at) AS sealed_at FROM run_terminal_deliveries AS delivery
JOIN run_terminal_runs AS run ON run.run_id = delivery.run_id
WHERE delivery.state = 'owed' AND delivery.is_sealed = 1
