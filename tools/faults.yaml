# Mistakes in SQL and in concurrency, which mutation cannot make, under the rule whose cases go first.
#
# An edit is [file, old, new], and `old` must occur exactly once. The suffix says where the file is:
# .sql in schema/ledger, .py in python/run_terminal, and .ts in typescript/src. A short `old` outlasts
# more changes to the code. In Python, `new` should bring no new name: a slip in a task is only
# logged, and would pass for a catch.

# SQL, which both SDKs share

LOG-1:
  a log takes events after a gap:
    - [events.sql, "follows <= COALESCE({last_stored(given)}, 0) AND", ""]
  a sealed run takes events:
    - [events.sql, "run.sealed_at IS NULL AND run.keep_events_ms IS NOT NULL", "run.keep_events_ms IS NOT NULL"]
LOG-4:
  an expired log is read:
    - [events.sql, "<= {now} THEN 1 ELSE 0 END AS has_expired", "< 0 THEN 1 ELSE 0 END AS has_expired"]
  expiry forgets the number of the end:
    - [events.sql, "COALESCE(event_count, {last_stored(run_terminal_runs)})", "event_count"]
LOG-9:
  attach takes a run that is queued:
    - [events.sql, "THEN {place(run)} ELSE", "THEN -{place(run)} ELSE"]
LEDGER-1:
  last writer wins:
    - [signals.sql, "  run.kind IS NULL\n", "  TRUE\n"]
  stop does not win a tie:
    - [common.sql, "WHEN 'external' THEN 1", "WHEN 'external' THEN 0"]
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
    - [signals.sql, "run.run_key = given.run_key AND run.sealed_at IS NULL", "run.sealed_at IS NULL"]
LEDGER-6:
  stop by key reaches sealed runs:
    - [signals.sql, "given.run_key AND run.sealed_at IS NULL", "given.run_key"]
LEDGER-7:
  heartbeat does not renew:
    - [leases.sql, "= {now} + lease_ms WHERE", "= lease_expires_at WHERE"]
LEDGER-8:
  recovery ignores leases:
    - [leases.sql, "WHERE lease_expires_at <= {now}", "WHERE lease_expires_at IS NOT NULL"]
    - [leases.sql, "{is_listed} AND lease_expires_at + 0 <= {long_enough_ago}", "{is_listed}"]
LEDGER-11:
  since leaves out its own instant:
    - [queries.sql, "created_at + 0 >=", "created_at + 0 >"]
LEDGER-13:
  start does not count as an update:
    - [starts.sql, "= excluded.updated_at,", "= run.updated_at,"]
LEDGER-14:
  export leaves out runs with no history:
    - [transfer.sql, "LEFT JOIN", "JOIN"]
LEDGER-17:
  prune takes open runs:
    - [transfer.sql, "(sealed_at <", "(updated_at <"]
LOAD-2:
  a refused start supersedes:
    - [starts.sql, "{place(run)} < given.turn AND {is_not_superseded}", "run.run_id <> given.heir AND {is_not_superseded}"]
    - [starts.sql, "FROM {started_by(starts)}\n  )", "FROM (SELECT {text(run_id)} FROM {each(starts)}) AS given {join_runs(same_id)}\n  )"]
LOAD-1:
  starts of one key share a turn:
    - [starts.sql, "THEN behind + ", "THEN "]
    - [starts.sql, "WHERE turn = last", "WHERE turn = last GROUP BY run_key"]
MEMORY-4:
  a late finish stores its output:
    - [signals.sql, "run.sealed_by = run.observed AND", ""]
MEMORY-3:
  a code is stored with another ending:
    - [signals.sql, "AND ({observed_wins} OR {has_terminal_of(excluded)})", ""]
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
    - [deliveries.sql, "{now} AND sealed_at IS NOT NULL AND", "{now} AND"]
DELIVERY-3:
  deliveries overtake each other:
    - [deliveries.sql, "other.delivery = 'owed'", "FALSE"]
DELIVERY-4:
  any token acknowledges:
    - [deliveries.sql, "claim_token || ' ' || run_id {in(claims)}", "(claim_token IS NOT NULL OR run_id {in(claims)})"]
DELIVERY-7:
  prune takes what is owed:
    - [transfer.sql, "NOT IN ('owed', 'parked')", "NOT IN ('parked')"]
SHARE-1:
  the result is kept after a stop:
    - [signals.sql, "WHEN run.kind = 'ok' OR", "WHEN TRUE OR"]
SHARE-2:
  a queued turn ignores other processes:
    - [starts.sql, "{place(run)} < given.turn + 0\n", "FALSE\n"]
SHARE-4:
  a dead owner holds its key:
    - [leases.sql, "CASE WHEN run.lease_expires_at <= {now} OR", "CASE WHEN"]
LEDGER-18:
  recovery takes one page:
    - [leases.sql, "WHERE lease_expires_at <= {now} {by_id}", "WHERE lease_expires_at <= {now} {by_id} LIMIT 500"]
STORE-7:
  an unreadable run is recovered:
    - [leases.sql, "AS run WHERE {is_readable}", "AS run WHERE TRUE"]
    - [signals.sql, "({is_readable} OR CAST", "(TRUE OR CAST"]
TURN-3:
  inputs pass only one step:
    - [inputs.sql, "FROM line AS given {join_runs(is_passed_on)}", "FROM line AS given {join_runs(is_passed_on)} WHERE FALSE"]
TURN-5:
  a run that has begun is collected:
    - [starts.sql, "SET phase = NULL, last_active_at", "SET last_active_at"]
TURN-9:
  a run is resumed twice:
    - [approvals.sql, "COALESCE(run.closed_by, {resumer}, {started_since(other_is_recent)}, {started_since(other_is_open)})", "run.closed_by"]
TURN-12:
  a lost claim saves its progress:
    - [deliveries.sql, "AS TEXT) WHERE run_id {among(held)}", "AS TEXT) WHERE {is_listed} AND CAST(:claims AS TEXT) IS NOT NULL"]

# Concurrency, once in each SDK

LEDGER-9:
  batch loses a run's order:
    - [ledger/ops/writes/signal.py, "in sorted(members, key", "in sorted(members[::-1], key"]
    - [ledger/ops/writes/signal.ts, "of members.sort(", "of members.reverse().sort("]
SUPERVISOR-4:
  text after a signal is kept:
    - [supervisor/local/transcript.py, "if self._is_muted:", "if False:"]
    - [supervisor/local/transcript.ts, "if (this.#isMuted)", "if (false)"]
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
    - [supervisor/durable/requests.py, "self._share(written)\n            if written.must_wait", "if written.must_wait"]
    - [supervisor/durable/requests.ts, "this.share(written);\n      if (written.mustWait", "if (written.mustWait"]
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
    - [queries.sql, "<> 'queued' THEN {renewed_at} END", "<> 'queued' THEN {now} END"]
  a queued run looks stuck:
    - [queries.sql, "WHEN COALESCE(run.phase, '') <> 'queued' THEN", "ELSE"]
OPERATOR-9:
  a child's tokens are counted twice:
    - [queries.sql, "run.parent IS NOT NULL AND {is_counted_above}", "FALSE"]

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
    - [sse/stream.py, "[] if opening else ", ""]
    - [sse/stream.ts, "opening ? [] : ", ""]
