-- Only the conformance adapters send this, for a timeline's `damage` action.

-- name: damage
UPDATE run_terminal_runs SET kind = 'exploded', source = 'provider' WHERE run_id = :run_id
