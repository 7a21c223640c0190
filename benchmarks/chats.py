"""What a chat's tools, history and changes of owner cost."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from run_terminal import open_ledger
from run_terminal.conformance.stores import throwaway_ledger

from .figures import Figure, Stores
from .load import run_program
from .measuring import PROGRAMS, command_for

LEASE, RUNS = 3, 1000
CALLERS, SECONDS = 200, 2
SAMPLES = 300
SHORT, LONG = 20, 200  # Turns.


def measure(stores: Stores) -> Iterator[Figure]:
    for store, url in stores.items():
        dbos = run_program("Python", "workflows", url, CALLERS, SECONDS, "chat")
        for language in PROGRAMS:
            where, ask = f"{language}, {store}", partial(run_program, language, "chatter", url)
            yield from _changes_of_owner(language, url, where)
            tool, piece = ask("delays", SAMPLES)
            yield Figure(f"{where}: what run.tool adds, p99", "ms", tool, at_most=10)
            yield Figure(f"{where}: a piece to a reader in its owner, p99", "ms", piece, at_most=25)
            what = f"{where}: {CALLERS} callers, one tool and 20 turns of history, against DBOS"
            yield Figure(what, "/s", ask("turns", CALLERS, SECONDS), dbos, at_least=3)
            (long, large), (short, small) = (_history(language, url, n) for n in (LONG, SHORT))
            what = f"{where}: a chat of {LONG} turns against {SHORT}"
            yield Figure(f"{what}, one more turn", "ms", long, short, at_most=15)
            yield Figure(f"{what}, stored", "KB", large, small, at_most=11)


def _changes_of_owner(language: str, url: str | None, where: str) -> Iterator[Figure]:
    with _two_workers(language, url, "waiting", 1) as (old, taken_at):
        began = time.monotonic()
        old.stdin.close()
        what = f"{where}: from a drain until a waiting run is with another worker"
        yield Figure(what, "ms", 1000 * (taken_at() - began), at_most=250)
    with _two_workers(language, url, "working", RUNS) as (old, taken_at):
        began = time.monotonic()
        old.kill()
        what = f"{where}: from a kill until {RUNS:,} runs are at work again, with {LEASE} s leases"
        yield Figure(what, "ms", 1000 * (taken_at() - began), at_most=1000 * (LEASE + 1))


@contextmanager
def _two_workers(language: str, url: str | None, phase: str, runs: int):
    """Gives the one that has the runs, and a call that tells when the other had them all."""
    with throwaway_ledger(url) as target, ExitStack() as stack:

        def hire(job: str) -> subprocess.Popen[bytes]:
            command = [*command_for(language, "chatter"), target, job, str(runs), str(LEASE)]
            worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            stack.enter_context(worker)
            stack.callback(worker.kill)
            assert worker.stdout.readline() == b"ready\n"
            return worker

        old, new = hire(phase), hire(f"take_{phase}")
        yield old, lambda: float(new.stdout.readline())


def _history(language: str, url: str | None, turns: int) -> tuple[float, float]:
    """The milliseconds of one more turn, and the kilobytes of all that the ledger has."""
    with throwaway_ledger(url) as target:
        command = [*command_for(language, "chatter"), target, "history", str(turns)]
        took = json.loads(subprocess.check_output(command))
        with open_ledger(target, read_only=True) as ledger:
            return took, sum(len(json.dumps(row)) for row in ledger.export_rows()) / 1000
