# Mistakes that an implementation of the ledger or the supervisor could plausibly make.
#
# `breaks` is the rule whose cases are tried first. In each edit, `old` must occur exactly once in
# `file`, whose suffix says where it is: .sql in schema/ledger, which both SDKs share, .py in
# python/run_terminal, and .ts in typescript/src. A short `old` outlasts more changes to the code.

- fault: last writer wins
  breaks: LEDGER-1
  edits:
    - {file: common.sql, old: "run.kind IS NULL", new: "TRUE"}

- fault: stop does not win a tie
  breaks: LEDGER-1
  edits:
    - {file: common.sql, old: "WHEN 'external' THEN 1", new: "WHEN 'external' THEN 0"}

- fault: stop before start is lost
  breaks: LEDGER-2
  edits:
    - file: common.sql
      old: "= excluded.run_key,"
      new: "= excluded.run_key, kind = NULL, source = NULL, detail = NULL,"

- fault: no seal
  breaks: LEDGER-3
  edits:
    - {file: common.sql, old: "SET sealed_at = {now}, sealed_by = observed,", new: "SET"}

- fault: late signal changes a sealed run
  breaks: LEDGER-3
  edits:
    - {file: common.sql, old: "run.sealed_at IS NULL AND (", new: "("}

- fault: second start is accepted
  breaks: LEDGER-4
  edits:
    - {file: common.sql, old: "WHERE run.started_at IS NULL", new: ""}

- fault: supersede forgets the key
  breaks: LEDGER-5
  edits:
    - {file: common.sql, old: "run_key = :key AND sealed_at IS NULL AND", new: "sealed_at IS NULL AND"}

- fault: stop by key reaches sealed runs
  breaks: LEDGER-6
  edits:
    - {file: common.sql, old: "AND sealed_at IS NULL\n{by_id}", new: "{by_id}"}

- fault: heartbeat does not renew
  breaks: LEDGER-7
  edits:
    - {file: common.sql, old: "{now} + lease_ms", new: "lease_expires_at"}

- fault: recovery ignores leases
  breaks: LEDGER-8
  edits:
    - {file: common.sql, old: "lease_expires_at <= {now}", new: "lease_expires_at IS NOT NULL"}

- fault: batch loses a run's order
  breaks: LEDGER-9
  edits:
    - {file: ledger/ledger.py, old: "batch.sort(", new: "batch.reverse(); batch.sort("}
    - {file: ledger/ledger.ts, old: "batch.sort(", new: "batch.reverse().sort("}

- fault: detail is not masked
  breaks: LEDGER-10
  edits:
    - {file: ledger/columns.py, old: "mask_failure(check", new: "(check"}
    - {file: ledger/columns.ts, old: "maskFailure(check", new: "(check"}

- fault: every detail is masked
  breaks: LEDGER-10
  edits:
    - file: ledger/columns.py
      old: "mask_failure(check_terminal(terminal))"
      new: 'mask_failure(RunTerminal("failed", "provider", terminal.detail))'
    - file: ledger/columns.ts
      old: "detail && storable(detail)"
      new: 'detail && storable(maskFailure(new RunTerminal({ kind: "failed", source, detail })).detail)'

- fault: since leaves out its own instant
  breaks: LEDGER-11
  edits:
    - {file: common.sql, old: "created_at >= :since", new: "created_at > :since"}

- fault: lease is cut, not rounded
  breaks: LEDGER-12
  edits:
    - {file: ledger/ledger.py, old: "round(min(", new: "int(min("}
    - {file: ledger/ledger.ts, old: "Math.round(", new: "Math.floor("}

- fault: start does not count as an update
  breaks: LEDGER-13
  edits:
    - {file: common.sql, old: "= excluded.updated_at,", new: "= run.updated_at,"}

- fault: export leaves out runs with no history
  breaks: LEDGER-14
  edits:
    - {file: common.sql, old: "LEFT JOIN", new: "JOIN"}

- fault: import takes late entries in an open run
  breaks: LEDGER-15
  edits:
    - {file: ledger/whole_run.py, old: "not self.record.sealed", new: "False"}
    - {file: ledger/whole_run.ts, old: "!this.record.sealed", new: "false"}

- fault: import overwrites
  breaks: LEDGER-16
  edits:
    - file: ledger/transfer.py
      old: "elif run.continues(current)"
      new: "elif True or run.continues(current)"
    - {file: ledger/transfer.ts, old: "(run.continues(current)", new: "(true || run.continues(current)"}

- fault: import ignores the history
  breaks: LEDGER-16
  edits:
    - file: ledger/whole_run.py
      old: "self.history[: len(earlier.history)] == earlier.history"
      new: "len(self.history) >= len(earlier.history)"
    - file: ledger/whole_run.ts
      old: "same(this.history.slice(0, earlier.history.length), earlier.history)"
      new: "this.history.length >= earlier.history.length"

- fault: import ignores the seal
  breaks: LEDGER-16
  edits:
    - {file: ledger/whole_run.py, old: "then.sealed_at in (None, now.sealed_at)", new: "True"}
    - {file: ledger/whole_run.ts, old: "then.sealedAt === null", new: "true"}

- fault: import ignores the key and the lease
  breaks: LEDGER-16
  edits:
    - file: ledger/whole_run.py
      old: "_start_of(now) == _start_of(then)"
      new: "now.started_at == then.started_at"
    - {file: ledger/whole_run.ts, old: "startOf(now), startOf(then)", new: "now.startedAt, then.startedAt"}

- fault: import ignores the creation time
  breaks: LEDGER-16
  edits:
    - {file: ledger/whole_run.py, old: "now.created_at == then.created_at", new: "True"}
    - {file: ledger/whole_run.ts, old: "same(now.createdAt, then.createdAt)", new: "true"}

- fault: prune takes open runs
  breaks: LEDGER-17
  edits:
    - {file: common.sql, old: ":after AND sealed_at", new: ":after AND updated_at"}
    - {file: common.sql, old: "{is_listed} AND sealed_at <", new: "{is_listed} AND updated_at <"}

- fault: empty return value is not the output
  breaks: SUPERVISOR-1
  edits:
    - {file: supervisor/execution.py, old: "returned is not None and", new: "bool(returned) and"}
    - {file: supervisor/execution.ts, old: "returned !== undefined &&", new: "returned &&"}

- fault: classify hook is ignored
  breaks: SUPERVISOR-2
  edits:
    - {file: supervisor/execution.py, old: "self._plan.classify", new: "None"}
    - {file: supervisor/execution.ts, old: "this.plan.classify", new: "undefined"}

- fault: last signal wins
  breaks: SUPERVISOR-3
  edits:
    - {file: supervisor/execution.py, old: "merge_run_terminal(self._terminal, terminal)", new: "terminal"}
    - {file: supervisor/execution.ts, old: "mergeRunTerminal(this.#terminal, terminal)", new: "terminal"}

- fault: late value is the output
  breaks: SUPERVISOR-3
  edits:
    - {file: supervisor/execution.py, old: "return None", new: "return work.value"}
    - {file: supervisor/execution.py, old: ' and ending.kind == "ok"', new: ""}
    - {file: supervisor/execution.ts, old: "return undefined;", new: "return work.value;"}
    - {file: supervisor/execution.ts, old: ' && ending.kind === "ok"', new: ""}

- fault: text after a signal is kept
  breaks: SUPERVISOR-4
  edits:
    - {file: supervisor/run.py, old: "if self._state.takes_output:", new: "if True:"}
    - {file: supervisor/run.ts, old: "if (this.#state.takesOutput)", new: "if (true)"}

- fault: activity resets the budget
  breaks: SUPERVISOR-5
  edits:
    - file: supervisor/watchdog.py
      old: "self._active_at = self._clock()"
      new: "self._budget_at += self._clock() - self._active_at; self._active_at = self._clock()"
    - file: supervisor/watchdog.ts
      old: "this.#activeAt = this.clock.now()"
      new: "this.#budgetAt += this.clock.now() - this.#activeAt; this.#activeAt = this.clock.now()"

- fault: idle is reported as a hard timeout
  breaks: SUPERVISOR-6
  edits:
    - {file: supervisor/watchdog.py, old: "fire(IDLE)", new: "fire(BUDGET_SPENT)"}
    - {file: supervisor/watchdog.ts, old: "fire(IDLE)", new: "fire(BUDGET_SPENT)"}

- fault: pauses do not nest
  breaks: SUPERVISOR-7
  edits:
    - {file: supervisor/watchdog.py, old: "_pauses += change", new: "_pauses = max(change, 0)"}
    - {file: supervisor/watchdog.ts, old: "#pauses += change", new: "#pauses = Math.max(change, 0)"}

- fault: stop by key reaches every run
  breaks: SUPERVISOR-8
  edits:
    - file: supervisor/supervisor.py
      old: "else self._of_key(key)"
      new: "else list(self._runs.values()) if key else []"
    - {file: supervisor/supervisor.ts, old: ": this.#ofKey(key)", new: ": [...this.#runs.values()]"}

- fault: newer turn leaves the older running
  breaks: SUPERVISOR-9
  edits:
    - {file: supervisor/execution.py, old: "rival.supersede()", new: "pass"}
    - {file: supervisor/execution.ts, old: "rival.supersede()", new: "{}"}

- fault: drain lets new runs in
  breaks: SUPERVISOR-10
  edits:
    - {file: supervisor/supervisor.py, old: "_is_draining = True", new: "_is_draining = False"}
    - {file: supervisor/supervisor.ts, old: "#isDraining = true", new: "#isDraining = false"}

- fault: no grace
  breaks: SUPERVISOR-11
  edits:
    - {file: supervisor/execution.py, old: "self._plan.grace", new: "0"}
    - {file: supervisor/execution.ts, old: "this.plan.graceMs", new: "0"}

- fault: signal after the end still counts
  breaks: SUPERVISOR-11
  edits:
    - {file: supervisor/execution.py, old: "not self._takes_signals or merged", new: "merged"}
    - {file: supervisor/execution.ts, old: "!this.#takesSignals || merged", new: "merged"}

- fault: deadline loses a tie
  breaks: SUPERVISOR-12
  edits:
    - {file: supervisor/watchdog.py, old: "due - self._clock()", new: "due - self._clock() + 0.001"}
    - {file: supervisor/watchdog.ts, old: "due - now", new: "due - now + 0.001"}

- fault: zero means no limit
  breaks: SUPERVISOR-13
  edits:
    - {file: supervisor/supervisor.py, old: "if duration is None", new: "if not duration"}
    - {file: supervisor/supervisor.ts, old: "duration == null", new: "!duration"}

- fault: work begins despite a stored stop
  breaks: SUPERVISOR-14
  edits:
    - {file: supervisor/link.py, old: "owner.learn(record)\n            with", new: "with"}
    - {file: supervisor/link.ts, old: "owner.learn(record);", new: ""}

- fault: cause is stored only at the end
  breaks: SUPERVISOR-15
  edits:
    - {file: supervisor/execution.py, old: "won and self._link", new: "False"}
    - {file: supervisor/execution.ts, old: "won && this.link", new: "false"}

- fault: outcome ignores the seal
  breaks: SUPERVISOR-15
  edits:
    - {file: supervisor/execution.py, old: "if stored.sealed", new: "if False"}
    - {file: supervisor/execution.ts, old: "stored?.sealed", new: "false"}

- fault: owner never hears of a stop
  breaks: SUPERVISOR-16
  edits:
    - {file: supervisor/link.py, old: "self._tell_owners(must_stop)", new: "pass"}
    - {file: supervisor/link.ts, old: "this.#tellOwners(mustStop);", new: ""}

- fault: tick can outlast the lease
  breaks: SUPERVISOR-16
  edits:
    - {file: supervisor/link.py, old: "min(tick, lease / 3)", new: "tick"}
    - {file: supervisor/link.ts, old: "Math.min(tickMs, leaseMs / 3)", new: "tickMs"}

- fault: lease loss is ignored
  breaks: SUPERVISOR-17
  edits:
    - {file: supervisor/watchdog.py, old: "self._fire(LEASE_LOST)", new: "pass"}
    - {file: supervisor/watchdog.ts, old: "this.fire(LEASE_LOST);", new: ""}

- fault: no retry of the last write
  breaks: SUPERVISOR-18
  edits:
    - {file: supervisor/link.py, old: "error.code not in _PASSING_FAULTS", new: "True"}
    - {file: supervisor/link.ts, old: "!mayPass", new: "true"}
