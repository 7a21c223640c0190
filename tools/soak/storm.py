"""Keeps four workers going on one ledger, and harms them and their database at random."""

import signal
import subprocess
import sys
import time
from contextlib import nullcontext, suppress
from math import inf
from pathlib import Path
from random import Random
from typing import NamedTuple

from run_terminal import open_ledger
from tests.support.scripts import LANGUAGES, script_command
from tests.support.sql import holding_the_lock
from tools.postgres import Server
from tools.proxy import Proxy

from .chat_platform import PREFIX, sending

LEASE, LEDGER_TIMEOUT = 9, 2
# A ledger forgets what it prunes, so this must outlast a reader or a copy of a message that waits
# in a frozen worker, and then for a lock.
HORIZON = 3 * LEASE
# What marks each kind of write.
_START, _SEAL, _STOP = [b'"lease_ms"'], [b'"seals"'], [b"stop of"]
_SUBMIT = [*_START, PREFIX.encode()]
_HERE = Path(__file__).parent
WORKERS = 4
_LAST_RUNS_SECONDS = 300


class Harm(NamedTuple):
    kind: str
    since: float  # By time.monotonic, like the workers' notes.
    until: float
    victim: str | None = None  # None if it is done to the database.


class Storm:
    def __init__(self, target: str, server: Server | None, folder: Path, seed: int) -> None:
        self.target = target
        self.folder = folder
        self.harms: list[Harm] = []
        self.epoch = time.time() - time.monotonic()
        self._server = server
        self._proxy = Proxy(target) if server else None
        self._random = Random(seed)
        self._random_of_messages = Random(f"messages {seed}")  # For another thread.
        self._workers: dict[str, subprocess.Popen[bytes]] = {}
        self._pruner: subprocess.Popen[bytes] | None = None
        self._frozen: dict[str, Harm] = {}
        self._names = 0

    def blow(self, seconds: float, pause: float = 4) -> None:
        """In rounds, each of which does every kind of harm."""
        open_ledger(self.target).close()
        with self._proxy or nullcontext():
            self._blow(time.monotonic() + seconds, pause)

    def _blow(self, ends_at: float, pause: float) -> None:
        harms = [self._kill, self._kill, self._freeze, self._lock]
        harms += [self._restart, self._cut] if self._server else []
        try:
            arguments = (_HERE / "pruner.py", self.target, self.folder / "pruner", HORIZON)
            self._pruner = self._launch("pruner", [sys.executable, *map(str, arguments)])
            for number in range(WORKERS):
                self._hire(LANGUAGES[number % 2], "load")
            with sending(self._post, self._random_of_messages, hold=HORIZON + LEASE):
                while time.monotonic() < ends_at:
                    for harm in self._random.sample(harms, len(harms)):
                        self._wait(self._random.uniform(pause / 2, pause))
                        harm()
            self._wind_down()
        finally:
            for process in filter(None, (self._pruner, *self._workers.values())):
                with suppress(BrokenPipeError), process:
                    process.kill()

    def _hire(self, language: str, job: str) -> None:
        self._names += 1
        name, seed = f"{language}{self._names}", self._random.randrange(1, 2**30)
        target = self._proxy.url if self._proxy else self.target
        arguments = (target, self.folder / name, LEASE, LEDGER_TIMEOUT, seed, job)
        command = script_command(language, _HERE / "worker", *arguments)
        self._workers[name] = self._launch(name, command)

    def _launch(self, name: str, command: list[str]) -> subprocess.Popen[bytes]:
        with (self.folder / f"{name}.log").open("w") as log:
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
            )
        assert process.stdout.readline() == b"ready\n", self._end_of_log(name)
        return process

    def _end_of_log(self, name: str) -> str:
        return f"{name}: {(self.folder / f'{name}.log').read_text()[-2000:]}"

    def _post(self, message: bytes) -> None:
        worker = self._random_of_messages.choice(list(self._workers.values()))
        with suppress(BrokenPipeError, ValueError):  # It has just been killed.
            worker.stdin.write(message)
            worker.stdin.flush()

    def _victim(self) -> str:
        return self._random.choice([name for name in self._workers if name not in self._frozen])

    def _kill(self) -> None:
        name = self._victim()
        assert self._workers[name].poll() is None, self._end_of_log(name)
        worker = self._workers.pop(name)
        worker.kill()
        worker.communicate()
        self.harms.append(Harm("kill", time.monotonic(), inf, name))
        self._hire(name.rstrip("0123456789"), "load")

    def _freeze(self) -> None:
        """On SQLite only briefly: a process that is frozen in mid-write holds the whole file."""
        name, is_long = self._victim(), self._server and not self._frozen
        self._workers[name].send_signal(signal.SIGSTOP)
        now = time.monotonic()
        self._frozen[name] = Harm("freeze", now, now + (1.2 * LEASE if is_long else 0.5), name)
        if not is_long:
            self._wait(0.6)

    def _restart(self) -> None:
        since = time.monotonic()
        self._server.stop(self._random.choice(["fast", "immediate"]))  # The second is a crash.
        self._server.start()
        self.harms.append(Harm("restart", since, time.monotonic()))

    def _cut(self) -> None:
        """Some workers find out at once that their write has landed, and some too late."""
        since = time.monotonic()
        for write in (_START, _SUBMIT, _SEAL, _STOP) * 3:
            self._lose_an_answer(write)
        for _ in range(2):
            self._lose_an_answer(_SUBMIT, outage=1.5 * LEDGER_TIMEOUT)
        self._wait(1.5 * LEDGER_TIMEOUT)
        self.harms.append(Harm("cut", since, time.monotonic()))

    def _lose_an_answer(self, write: list[bytes], outage: float = 0) -> None:
        if not self._proxy.lose_an_answer(*write, outage=outage).wait(0.5):
            self._proxy.lose_an_answer()  # Or it would be lost later, with no harm on record.

    def _lock(self) -> None:
        """For longer than the ledger timeout, and every other time for longer than a lease."""
        is_long = sum(harm.kind == "lock" for harm in self.harms) % 2
        since = time.monotonic()
        if self._proxy:  # A message is stored, and its `submit` cannot find that out in time.
            self._lose_an_answer(_SUBMIT, outage=0.5)
        with holding_the_lock(self.target):
            self._wait(1.2 * LEASE if is_long else 1.5 * LEDGER_TIMEOUT)
        self.harms.append(Harm("lock", since, time.monotonic()))

    def _wait(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            time.sleep(0.05)
            for name, freeze in list(self._frozen.items()):
                if freeze.until <= time.monotonic():
                    self._workers[name].send_signal(signal.SIGCONT)
                    self.harms.append(self._frozen.pop(name)._replace(until=time.monotonic()))

    def _wind_down(self) -> None:
        """The workers drain. Two that take no messages stay on for what the dead have left."""
        while self._frozen:
            self._wait(0.1)
        self._dismiss(self._workers)
        self._workers = {}
        for language in LANGUAGES:
            self._hire(language, "chores")
        gives_up_at = time.monotonic() + _LAST_RUNS_SECONDS
        with open_ledger(self.target, read_only=True) as ledger:
            # An open run is owed a delivery too. The pruner brings the parked ones back.
            while any(ledger.runs(delivery=each, limit=1) for each in ("owed", "parked", "owed")):
                if time.monotonic() > gives_up_at:
                    break  # The check names what is left.
                time.sleep(0.5)
        self._dismiss({**self._workers, "pruner": self._pruner})

    def _dismiss(self, processes: dict[str, subprocess.Popen[bytes]]) -> None:
        """A worker leaves only when each of its streams has ended, so one that hangs fails here."""
        for process in processes.values():
            process.stdin.close()
        for name, process in processes.items():
            assert process.wait(_LAST_RUNS_SECONDS) == 0, self._end_of_log(name)
            process.stdout.close()
