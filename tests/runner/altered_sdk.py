"""The Python SDK's adapter with one mistake laid over it: altered_sdk.py MISTAKE."""

import asyncio
import re
import runpy
import sqlite3
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from run_terminal import LedgerError, Supervisor, open_ledger, redact
from run_terminal.adapter import contract, ledger, outage, stage, timeline, wall_clock
from run_terminal.adapter.outage import VirtualConnection
from run_terminal.ledger.ops.leases import Beat

IS_AHEAD = "ahead.turn < waiter.turn"  # In the block `look_ahead` of leases.sql.
IS_WRONGLY_AHEAD = {
    "no-turn-is-no-place": "ahead.turn BETWEEN 1 AND waiter.turn - 1",
    "only-the-run-just-ahead": """ahead.turn = (
        SELECT max(turn) FROM run_terminal_runs
        WHERE run_key = waiter.run_key AND turn < waiter.turn)""",
}


class HastySupervisor(Supervisor):
    async def drain(self, wait=None):
        self.draining = asyncio.ensure_future(super().drain(wait))


class OneCallForEachRun(VirtualConnection):
    def version(self):
        return object()  # It never asks first whether anything has changed.

    def beat(self, run_ids, renew, vitals, tokens):
        must_stop, unrenewed = {}, list(run_ids)
        for run_id in run_ids:
            with suppress(LedgerError):
                must_stop |= super().beat([run_id], renew, vitals, tokens).must_stop
                unrenewed.remove(run_id)
        return Beat(must_stop, unrenewed, [])


class StalledByABadRow(VirtualConnection):
    def beat(self, run_ids, renew, vitals, tokens):
        beat = super().beat(run_ids, renew, vitals, tokens)
        for found in beat.must_stop.values():
            if isinstance(found, LedgerError):
                raise found
        return beat


class OneWaiterForARun(Supervisor):
    """A second waiter takes the first one's place."""

    async def wait(self, run_id, timeout=None):
        latest = vars(self).setdefault("latest_waiters", {})
        latest[run_id] = asyncio.current_task()
        outcome = await super().wait(run_id, timeout)
        if latest[run_id] is not asyncio.current_task():
            await asyncio.Event().wait()
        return outcome


class NoRenewalOnAServer(VirtualConnection):
    def beat(self, run_ids, renew, vitals, tokens):
        return super().beat(run_ids, renew and not self.is_a_server, vitals, tokens)


class WrongAboutWhoIsAhead(sqlite3.Connection):
    def execute(self, sql, *values):
        return super().execute(sql.replace(IS_AHEAD, IS_WRONGLY_AHEAD[mistake]), *values)


class Miscounting:
    def __init__(self, real):
        self.real = real

    def __getattr__(self, name):
        return getattr(self.real, name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.real.close()

    def prune(self, before):
        return self.real.prune(before) + 1

    def import_rows(self, rows):
        return self.real.import_rows(rows) | {"updated": -1}


def redact_by_backtracking(text):
    return redact(re.sub(r"(\w*token=)\w+", r"\1[REDACTED]", text))


def play_without_a_target(play, given):
    given.pop("target", None)
    return play(given)


def stall_once(marker, real, *given, **options):
    try:
        Path(marker).touch(exist_ok=False)
    except FileExistsError:
        return real(*given, **options)
    time.sleep(2)
    raise LedgerError("locked", "another connection held a lock for too long")


mistake, _, argument = sys.argv[1].partition(":")
match mistake:
    case "stalls-once":
        ledger.open_ledger = partial(stall_once, argument, open_ledger)
    case "hasty-drain":
        stage.Supervisor = HastySupervisor
    case "heartbeat-for-each-run":
        outage.VirtualConnection = OneCallForEachRun
    case "stalled-by-a-bad-row":
        outage.VirtualConnection = StalledByABadRow
    case "one-waiter-for-a-run":
        stage.Supervisor = OneWaiterForARun
    case "no-renewal-on-a-server":
        outage.VirtualConnection = NoRenewalOnAServer
    case "no-turn-is-no-place" | "only-the-run-just-ahead":
        sqlite3.connect = partial(sqlite3.connect, factory=WrongAboutWhoIsAhead)
    case "ignores-a-target":
        timeline.OPERATIONS["live"] = partial(play_without_a_target, timeline.OPERATIONS["live"])
    case "wall-clock":
        wall_clock.Supervisor = partial(Supervisor, clock=lambda: time.time())
    case "quadratic-redaction":
        contract.OPERATIONS["redact"] = redact_by_backtracking
    case "two-ledger-mistakes":
        ledger.open_ledger = lambda *given, **options: Miscounting(open_ledger(*given, **options))
runpy.run_module("run_terminal.adapter")
