# Mistakes in SQL and in concurrency, which mutation cannot make, under the rule whose cases go first.
#
# An edit is [file, old, new], and `old` must occur exactly once. The suffix says where the file is:
# .sql in schema/ledger, .py in python/run_terminal, and .ts in typescript/src. A short `old` outlasts
# more changes to the code. In Python, `new` should bring no new name: a slip in a task is only
# logged, and would pass for a catch.

# SQL, which both SDKs share

LOG-1:
  a log takes events after a gap:
    - [events.sql, "follows <= COALESCE((SELECT max(last_number) FROM run_terminal_events WHERE run_id = given.run_id), 0)\n  AND", ""]
  a sealed run takes events:
    - [events.sql, "run.sealed_at IS NULL AND run.keep_events_ms IS NOT NULL", "run.keep_events_ms IS NOT NULL"]
LOG-4:
  an expired log is read:
    - [events.sql, "<= :now THEN 1 ELSE 0 END AS has_expired", "< 0 THEN 1 ELSE 0 END AS has_expired"]
  expiry forgets the number of the end:
    - [events.sql, "WHERE run_id = run_terminal_runs.run_id)", "WHERE FALSE)"]
LOG-9:
  attach takes a run that is queued:
    - [events.sql, "THEN COALESCE(turn, 0) ELSE", "THEN -COALESCE(turn, 0) ELSE"]
OWNER-4:
  an old owner's seal lands:
    - [signals.sql, "WHERE given.token IS NULL OR given.token = (", "WHERE TRUE OR given.token = ("]
  an old owner's events and ending land:
    - [owners.sql, "(given.token IS NULL OR run.start_token = given.token)", "(TRUE)"]
  an old owner remembers:
    - [journal.sql, "WHERE run.start_token = given.token AND run.sealed_at IS NULL AND run.erased_at", "WHERE run.sealed_at IS NULL AND run.erased_at"]
OWNER-7:
  a stopped run is carried on:
    - [owners.sql, "IS NOT NULL AND run.kind IS NULL AND", "IS NOT NULL AND"]
  an untold tool is repeated:
    - [owners.sql, "type = 'untold_tool') = 0", "type = 'untold_tool') >= 0"]
OWNER-3:
  a drain counts as a death:
    - [owners.sql, "THEN 'handed_over' ELSE", "THEN 'taken_over' ELSE"]
HISTORY-4:
  a run of another key is replaced:
    - [starts.sql, " AND COALESCE(run_key, '') = given.run_key\n", "\n"]
LEDGER-1:
  last writer wins:
    - [signals.sql, "  run.kind IS NULL\n", "  TRUE\n"]
  stop does not win a tie:
    - [signals.sql, "IN ('run_budget', 'external', 'superseded') THEN 1", "IN ('run_budget', 'superseded') THEN 1"]
LEDGER-2:
  stop before start is lost:
    - [starts.sql, "= excluded.run_key,", "= excluded.run_key, kind = NULL, source = NULL, detail = NULL,"]
LEDGER-3:
  no seal:
    - [signals.sql, "COALESCE(run.sealed_at, excluded.sealed_at)", "run.sealed_at"]
  late signal changes a sealed run:
    - [signals.sql, "run.sealed_at IS NULL AND (\n", "(\n"]
LEDGER-4:
  second start is accepted:
    - [starts.sql, "run.started_at IS NULL AND", ""]
LEDGER-5:
  supersede forgets the key:
    - [starts.sql, "rival.run_key = latest.run_key AND ", ""]
LEDGER-6:
  stop by key reaches sealed runs:
    - [signals.sql, "JOIN run_terminal_leases AS lease ON lease.run_key = given.run_key", "JOIN run_terminal_runs AS lease ON lease.run_key = given.run_key"]
LEDGER-7:
  heartbeat does not renew:
    - [leases.sql, "SET expires_at = :now + lease_ms WHERE", "SET expires_at = expires_at WHERE"]
LEDGER-8:
  recovery ignores leases:
    - [leases.sql, "run_terminal_leases WHERE expires_at <= :now", "run_terminal_leases"]
    - [leases.sql, "WHERE lease.expires_at <= :now - :spared_ms AND", "WHERE"]
LEDGER-11:
  since leaves out its own instant:
    - [queries.sql, "created_at >= :since", "created_at > :since"]
LEDGER-13:
  start does not count as an update:
    - [starts.sql, "= excluded.updated_at", "= run.updated_at"]
LEDGER-14:
  export leaves out runs with no history:
    - [transfer.sql, "LEFT JOIN run_terminal_history", "JOIN run_terminal_history"]
LEDGER-17:
  prune takes open runs:
    - [removal.sql, "(run.sealed_at <", "(run.updated_at <"]
LOAD-2:
  a refused start supersedes:
    - [starts.sql, "WHERE run.start_token = given.token GROUP BY run.run_key", "GROUP BY run.run_key"]
    - [starts.sql, "max(run.turn) AS turn", "max(run.turn + CASE WHEN run.start_token = given.token THEN 0 ELSE 1000000 END) AS turn"]
LOAD-1:
  starts of one key share a turn:
    - [starts.sql, "COALESCE(given.behind, 0) + ", ""]
MEMORY-4:
  a late finish stores its output:
    - [signals.sql, "WHERE run.sealed_by = run.observed AND run.erased_at IS NULL AND {is_from", "WHERE run.erased_at IS NULL AND {is_from"]
MEMORY-3:
  a code is stored with another ending:
    - [signals.sql, "CASE WHEN {has_that_terminal} THEN given.code END", "given.code"]
MEMORY-1:
  a refused start stores its tags:
    - [starts.sql, "given.token IS NULL OR", "TRUE OR"]
MEMORY-7:
  an output outlives its run:
    - [sqlite.sql, "run_terminal_outputs WHERE run_id = old.run_id", "run_terminal_outputs WHERE FALSE"]
QUERY-3:
  the median is taken over open runs too:
    - [queries.sql, "count(duration)", "count(*)"]
DELIVERY-1:
  an open run is delivered:
    - [deliveries.sql, ":now AND delivery.is_sealed = 1 AND", ":now AND"]
DELIVERY-3:
  deliveries overtake each other:
    - [deliveries.sql, "(delivery.run_key IS NULL OR", "(TRUE OR"]
DELIVERY-4:
  any token acknowledges:
    - [deliveries.sql, "claim_token || ' ' || run_id = ANY (:claims)", "claim_token IS NOT NULL"]
DELIVERY-7:
  prune takes what is owed:
    - [removal.sql, "'') NOT IN ('owed', 'parked')\n", "'') NOT IN ('parked')\n"]
SHARE-1:
  the result is kept after a stop:
    - [signals.sql, "(run.kind = 'ok' OR {has", "(TRUE OR {has"]
SHARE-2:
  a queued turn ignores other processes:
    - [starts.sql, "END < run.turn", "END < 0"]
SHARE-4:
  a dead owner holds its key:
    - [leases.sql, "lease.run_id,\n  CASE WHEN lease.expires_at <= :now AND NOT {can_go_on} OR", "lease.run_id,\n  CASE WHEN"]
LEDGER-18:
  recovery takes one page:
    - [leases.sql, "run_terminal_leases WHERE expires_at <= :now", "run_terminal_leases WHERE expires_at <= :now LIMIT 500"]
STORE-7:
  an unreadable run is recovered:
    - [leases.sql, "AND {is_readable} AND {which}", "AND {which}"]
    - [signals.sql, "WHERE :even_if_unreadable = 1 OR", "WHERE TRUE OR"]
    - [sqlite.sql, "WHERE :even_if_unreadable = 1 OR", "WHERE TRUE OR"]
TURN-3:
  inputs pass only one step:
    - [inputs.sql, "WHERE line.run_id <> line.known AND COALESCE", "WHERE line.run_id = line.successor AND COALESCE"]
TURN-5:
  a run that has begun is collected:
    - [starts.sql, "SET phase = NULL, last_active_at", "SET last_active_at"]
TURN-9:
  a run is resumed twice:
    - [starts.sql, "COALESCE(run.closed_by, {resumer}, {later_run})", "run.closed_by"]
TURN-12:
  a lost claim saves its progress:
    - [deliveries.sql, "ANY (ARRAY({held} FOR UPDATE));", "ANY (:run_ids);"]
    - [deliveries.sql, "FROM ({held}) AS held", "FROM (SELECT run_id FROM run_terminal_runs WHERE run_id = ANY (:run_ids)) AS held"]

# Concurrency, once in each SDK

LEDGER-9:
  batch loses a run's order:
    - [ledger/ops/writes/signal.py, "in sorted(members, key", "in sorted(members[::-1], key"]
    - [ledger/ops/writes/signal.ts, "of members.sort(", "of members.reverse().sort("]
SUPERVISOR-4:
  text after a signal is kept:
    - [supervisor/local/transcript.py, "if self._is_muted and", "if False and"]
    - [supervisor/local/transcript.ts, "if (this.#isMuted &&", "if (false &&"]
SUPERVISOR-10:
  drain lets new runs in:
    - [supervisor/supervisor.py, 'admits = "none"', 'admits = "all"']
    - [supervisor/supervisor.ts, 'admits = "none"', 'admits = "all"']
SUPERVISOR-12:
  deadline loses a tie:
    - [supervisor/local/driver.py, "timer_at - self._host.now()", "timer_at - self._host.now() + 0.001"]
    - [supervisor/local/driver.ts, "timerAt - clock.now()", "timerAt - clock.now() + 0.001"]
SUPERVISOR-14:
  work begins despite a stored stop:
    - [supervisor/durable/requests.py, "self._share(written)\n            if start.waits_for", "if start.waits_for"]
    - [supervisor/durable/requests.ts, "this.share(written);\n      if (this.#sent", "if (this.#sent"]
SUPERVISOR-16:
  owner never hears of a stop:
    - [supervisor/durable/leases.py, "beat.must_stop.values()", "()"]
    - [supervisor/durable/leases.ts, "of mustStop", "of []"]
ENDING-14:
  a refused stop stands:
    - [supervisor/durable/requests.py, "if answer is False:", "if False:"]
    - [supervisor/durable/requests.ts, "if (answer === false)", "if (false)"]
OPERATOR-5:
  a busy run looks stuck between renewals:
    - [queries.sql, "IS NULL THEN expires_at - lease_ms END", "IS NULL THEN :now END"]
  a queued run looks stuck:
    - [queries.sql, "WHEN phase IS NULL THEN", "WHEN COALESCE(phase, '') <> 'paused' THEN"]
  a paused run looks stuck:
    - [queries.sql, "WHEN phase IS NULL THEN", "WHEN COALESCE(phase, '') <> 'queued' THEN"]
OPERATOR-9:
  a child's tokens are counted twice:
    - [tables.sql, "SELECT -1, CAST(below.usage", "SELECT 0, CAST(below.usage"]
  the farthest ancestor's tag may count:
    - [usage.sql, "WHERE above.value IS NULL", "WHERE TRUE"]
USAGE-7:
  a late call changes a stored outcome:
    - [usage.sql, "WHEN run.sealed_at IS NULL THEN given.usage", "WHEN TRUE THEN given.usage"]
USAGE-8:
  a dead parent lacks its child's tokens:
    - [tables.sql, "(run.sealed_at IS NULL OR run.lost_an_owner = 1)", "(run.sealed_at IS NULL)"]

# Mistakes that only show with ten or more things, with rare text, or in `to_sse` itself

EVENT-3:
  messages are sorted as text:
    - [contract/event.py, "sorted(pieces.keys() - retracted)", "sorted(pieces.keys() - retracted, key=str)"]
    - [contract/event.ts, "sort((a, b) => a - b)", "sort()"]
MEMORY-2:
  tags are sorted by UTF-16:
    - [ledger/model/tags.py, "sorted((storable(name), storable(value)) for name, value in tags.items())", "sorted(((storable(n), storable(v)) for n, v in tags.items()), key=lambda tag: tag[0].encode('utf-16-be'))"]
    - [ledger/model/tags.ts, "compareCodePoints(a[0], b[0])", "(a[0] < b[0] ? -1 : Number(a[0] > b[0]))"]
SSE-8:
  earlier runs are sent newest first:
    - [sse/stream.py, "[::-1]", ""]
    - [sse/stream.ts, "].reverse()", "]"]
  a passed input is taken for the answer:
    - [sse/stream.py, "reversed(", "iter("]
    - [sse/stream.ts, ".at(-1)", ".at(0)"]
  another key's run is sent as an earlier one:
    - [sse/stream.py, " and paused.key == record.key", ""]
    - [sse/stream.ts, " || record.key !== key", ""]
SSE-15:
  a stream that fails begins again:
    - [sse/stream.py, "unsent if opening else ", ""]
    - [sse/stream.ts, "opening ? unsent : ", ""]
