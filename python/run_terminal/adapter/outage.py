"""The ledger as a supervisor sees it in virtual time, where a case can cut it off."""

from collections.abc import Callable
from functools import partial
from typing import Any

from .. import Ledger, LedgerError, RunRecord
from .virtual_time import VirtualClock, VirtualLoop


class FaultyLedger:
    def __init__(self, ledger: Ledger, loop: VirtualLoop, clock: VirtualClock) -> None:
        self.mode: str | None = None
        self._ledger = ledger
        self._loop = loop
        self._clock = clock
        self._hung: list[Callable[[], None]] = []

    def start(self, run_id: str, key: str | None, lease: float, *rest: Any) -> RunRecord:
        record: RunRecord = self._call("start", run_id, key, lease / 1000, *rest)
        return record  # A virtual second is a millisecond.

    def __getattr__(self, name: str) -> Any:
        return partial(self._call, name)

    def restore(self) -> None:
        """A call that was hanging fails now, and later ones succeed."""
        self.mode = None
        while self._hung:
            self._loop.when_quiet(self._hung.pop(0))

    def _call(self, name: str, *given: Any, **options: Any) -> Any:
        self._clock.block(self._loop.when_quiet)  # A real call takes longer than any callback.
        if not self.mode:
            return getattr(self._ledger, name)(*given, **options)
        if self.mode == "hang":
            self._clock.block(self._hung.append)
        raise LedgerError("unreachable", "the case cut the ledger off")
