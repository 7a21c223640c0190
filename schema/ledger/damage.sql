-- Only the conformance adapters load this file, for a timeline's `damage` event.
--
-- sent: damage

-- name: damage
UPDATE run_terminal_runs SET kind = 'exploded', source = 'provider' WHERE run_id = :run_id
