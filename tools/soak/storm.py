"""Keeps four workers going on one ledger, and harms them and their database at random."""

import signal
import subprocess
import time
from collections import Counter
from contextlib import nullcontext, suppress
from pathlib import Path
from random import Random

from run_terminal import open_ledger
from tests.support.scripts import LANGUAGES, script_command
from tests.support.sql import holding_the_lock
from tools.postgres import Server
from tools.proxy import Proxy

from .chat_platform import sending

LEASE, LEDGER_TIMEOUT = 9, 2
_START, _SEAL, _STOP = b'"lease_ms"', b'"seals"', b"stop of"  # What marks each kind of write.
_WORKERS = 4
_LAST_RUNS_SECONDS = 300


class Storm:
    def __init__(self, target: str, server: Server | None, folder: Path, seed: int) -> None:
        self.target = target
        self.folder = folder
        self.harms = Counter[str]()
        self.killed_at: dict[str, float] = {}
        self.frozen: set[str] = set()  # For longer than a lease.
        self.long_locks: list[tuple[float, float]] = []  # From when, and until when.
        self._server = server
        self._proxy = Proxy(target) if server else None
        self._random = Random(seed)
        self._random_of_messages = Random(f"messages {seed}")  # For another thread.
        self._workers: dict[str, subprocess.Popen[bytes]] = {}
        self._thaw_at: dict[str, float] = {}
        self._names = 0

    def blow(self, seconds: float = 0, runs: int = 0, pause: float = 4) -> None:
        """Until both the time and the number of runs are reached, and each harm has been done."""
        open_ledger(self.target).close()
        with self._proxy or nullcontext():
            self._blow(time.monotonic() + seconds, runs, pause)

    def _blow(self, ends_at: float, runs: int, pause: float) -> None:
        harms = [self._kill, self._kill, self._freeze, self._lock]
        harms += [self._restart, self._cut] if self._server else []
        try:
            for number in range(_WORKERS):
                self._hire(LANGUAGES[number % 2], "load")
            with sending(self._post, self._random_of_messages):
                while not self.harms or time.monotonic() < ends_at or self._count_runs() < runs:
                    for harm in self._random.sample(harms, len(harms)):
                        self._wait(self._random.uniform(pause / 2, pause))
                        harm()
                        self.harms[harm.__name__.strip("_")] += 1
            self._wind_down()
        finally:
            for worker in self._workers.values():
                worker.kill()
                worker.communicate()

    def _hire(self, language: str, job: str) -> None:
        self._names += 1
        name, seed = f"{language}{self._names}", self._random.randrange(1, 2**30)
        target = self._proxy.url if self._proxy else self.target
        arguments = (target, self.folder / name, LEASE, LEDGER_TIMEOUT, seed, job)
        command = script_command(language, Path(__file__).parent / "worker", *arguments)
        with (self.folder / f"{name}.log").open("w") as log:
            worker = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
            )
        self._workers[name] = worker
        assert worker.stdout.readline() == b"ready\n", (self.folder / f"{name}.log").read_text()

    def _post(self, message: bytes) -> None:
        worker = self._random_of_messages.choice(list(self._workers.values()))
        with suppress(BrokenPipeError, ValueError):  # It has just been killed.
            worker.stdin.write(message)
            worker.stdin.flush()

    def _victim(self) -> str:
        return self._random.choice([name for name in self._workers if name not in self._thaw_at])

    def _kill(self) -> None:
        name = self._victim()
        worker = self._workers.pop(name)
        worker.kill()
        worker.communicate()
        self.killed_at[name] = time.monotonic()
        self._hire(name.rstrip("0123456789"), "load")

    def _freeze(self) -> None:
        """On SQLite only briefly: a process that is frozen in mid-write holds the whole file."""
        name, is_long = self._victim(), self._server and not self._thaw_at
        self._workers[name].send_signal(signal.SIGSTOP)
        self._thaw_at[name] = time.monotonic() + (1.2 * LEASE if is_long else 0.5)
        if is_long:
            self.frozen.add(name)
        else:
            self._wait(0.6)

    def _restart(self) -> None:
        self._server.stop(self._random.choice(["fast", "immediate"]))  # The second is a crash.
        self._server.start()

    def _cut(self) -> None:
        for write in (_START, _SEAL, _STOP) * 3:
            self._proxy.lose_an_answer(write).wait(1)

    def _lock(self) -> None:
        """For longer than the ledger timeout, and every other time for longer than a lease."""
        is_long = self.harms["lock"] % 2
        if self._proxy:  # Its owner cannot find out in time, and so must withdraw it.
            self._proxy.lose_an_answer(_START).wait(1)
        with holding_the_lock(self.target):
            since = time.monotonic()
            self._wait(1.2 * LEASE if is_long else 1.5 * LEDGER_TIMEOUT)
        if is_long:
            self.long_locks.append((since, time.monotonic()))

    def _wait(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            time.sleep(0.05)
            for name, at in list(self._thaw_at.items()):
                if at <= time.monotonic():
                    self._workers[name].send_signal(signal.SIGCONT)
                    del self._thaw_at[name]

    def _count_runs(self) -> int:
        with open_ledger(self.target, read_only=True) as ledger:
            return sum(count for *_, count in ledger.counts())

    def _wind_down(self) -> None:
        """The workers drain. Two that start no runs stay on for what the dead have left."""
        while self._thaw_at:
            self._wait(0.1)
        self._dismiss()
        for language in LANGUAGES:
            self._hire(language, "chores")
        gives_up_at = time.monotonic() + _LAST_RUNS_SECONDS
        with open_ledger(self.target, read_only=True) as ledger:
            while ledger.runs(delivery="owed", limit=1):  # An open run is owed one too.
                if time.monotonic() > gives_up_at:
                    break  # The check names what is left.
                time.sleep(0.5)
        self._dismiss()

    def _dismiss(self) -> None:
        for worker in self._workers.values():
            worker.stdin.close()
        for name, worker in list(self._workers.items()):
            assert worker.wait(_LAST_RUNS_SECONDS) == 0, (self.folder / f"{name}.log").read_text()[
                -2000:
            ]
            self._workers.pop(name).stdout.close()
