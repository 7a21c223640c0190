"""The ledger as a supervisor sees it in virtual time, where a case can cut it off or damage it."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

from .. import Ledger, LedgerError
from ..ledger.stores.store import Store
from ..ledger.supervisor_connection import SupervisorConnection
from .virtual_time import VirtualClock, VirtualLoop

_REAL_PATIENCE = 120  # A server answers in real seconds, while the virtual clock stands still.


class VirtualConnection(SupervisorConnection):
    def milliseconds(self, name: str, seconds: Any) -> int:
        """A virtual second is a millisecond."""
        return super().milliseconds(name, seconds / 1000)

    def seconds(self, milliseconds: int) -> float:
        return milliseconds


class FaultyLedger:
    """It stands for the ledger, and for the store behind the connection that a supervisor takes."""

    def __init__(self, ledger: Ledger, loop: VirtualLoop, clock: VirtualClock) -> None:
        self.mode: str | None = None
        self._store = ledger._connect_supervisor(1)._store
        self._loop = loop
        self._clock = clock
        self._hung: list[Callable[[], None]] = []

    def _connect_supervisor(self, _: float) -> SupervisorConnection:
        # It has no watch, since news would come in real time.
        return VirtualConnection(cast(Store, self), None, _REAL_PATIENCE)

    def __getattr__(self, name: str) -> Any:
        real = getattr(self._store, name)
        return partial(self._call, real) if name in ("ask", "version") else real

    def restore(self) -> None:
        """A call that hung fails now, one that stalled goes on, and later ones succeed."""
        self.mode = None
        while self._hung:
            self._loop.when_quiet(self._hung.pop(0))

    def damage(self, run_id: str) -> None:
        self._store.ask("write", ("damage", {"run_id": run_id}))

    def _call(self, real: Any, *given: Any, **options: Any) -> Any:
        mode, error = self.mode, LedgerError("unreachable", "the case cut the ledger off")
        if mode in ("hang", "stall"):
            self._clock.block(self._hung.append)
        if mode in (None, "stall") or (mode == "lose" and given[0] != "write"):
            return real(*given, **options)
        if mode == "lose":
            real(*given, **options)
            self.mode, error.is_in_doubt = "refuse", True
        raise error
