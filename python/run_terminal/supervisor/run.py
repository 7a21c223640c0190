"""`Run`: the handle that supervised work is given."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..contract.errors import ContractError
from .errors import RunInterruptedError
from .watchdog import Watchdog


class RunState:
    """What the supervisor changes and the work only reads."""

    def __init__(self) -> None:
        self.chunks: list[str] = []
        self.takes_output = True
        self.stopped = False

    def output(self) -> str | None:
        return "".join(self.chunks) or None


class Run:
    """Every method is safe to call from any thread."""

    def __init__(self, run_id: str, key: str | None, state: RunState, watchdog: Watchdog) -> None:
        self.run_id = run_id
        self.key = key
        self._state = state
        self._watchdog = watchdog
        self._loop_thread = threading.get_ident()

    @property
    def stopped(self) -> bool:
        """Whether the work has been told to stop. Blocking work should check it now and then."""
        return self._state.stopped

    def emit(self, text: str | None) -> None:
        """Keep partial output, and reset the idle clock. In a thread, raises once `stopped`."""
        if not isinstance(text, str):
            if text is None:  # A provider's chunk with no content.
                return
            raise ContractError("not_text", "text", text)
        if self._state.takes_output:
            self._state.chunks.append(text)
            self._watchdog.touch()
        elif self._state.stopped and threading.get_ident() != self._loop_thread:
            raise RunInterruptedError("the run was stopped")

    def touch(self) -> None:
        """Reset the idle clock."""
        self._watchdog.touch()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Hold the idle clock, for a long tool or a person. The budget keeps running."""
        self._watchdog.count_pause(+1)
        try:
            yield
        finally:
            self._watchdog.count_pause(-1)
