"""`Run`: what supervised work is given."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from ..contract.checks import check_boolean
from ..contract.errors import ContractError
from .core.signals import OUTPUT_LIMIT
from .core.triggers import BudgetHeld, BudgetReleased, InputRequested, Signal
from .errors import RunInterruptedError
from .local.driver import Driver
from .local.work import WorkResult
from .runtime.dispatch import dispatch
from .runtime.hooks import check_hook
from .runtime.loops import running_loop


class Run:
    """Every method is safe to call from any thread."""

    def __init__(self, driver: Driver) -> None:
        self.run_id = driver.plan.run_id
        self.key = driver.plan.key
        self._driver = driver

    @property
    def stopped(self) -> bool:
        """Whether the work has been told to stop. Blocking work should check it now and then."""
        return self._driver.work.stopped_by is not None

    def emit(self, text: str | None) -> None:
        """Add to the output, and reset the idle clock. In a thread, raises once `stopped`."""
        if not isinstance(text, str):
            if text is None:  # A provider's chunk with no content.
                return
            raise ContractError("not_text", "text", text)
        driver = self._driver
        if driver.transcript.add(text):
            driver.activity.touch()
            return
        if driver.transcript.room < 0:
            driver.send(Signal(OUTPUT_LIMIT))
        if self.stopped and running_loop() is not driver.loop:
            raise RunInterruptedError("the run was stopped")

    def touch(self) -> None:
        """Reset the idle clock."""
        self._driver.activity.touch()

    @contextmanager
    def paused(self, *, budget: bool = False) -> Iterator[None]:
        """Hold the idle clock, for a long tool. With `budget`, hold that too, for a person."""
        self._count_pause(+1, check_boolean("budget", budget))
        try:
            yield
        finally:
            self._count_pause(-1, budget)

    def on_stop(self, callback: Callable[[], object]) -> None:
        """Call this when the work is told to stop, or at once if it has been. It may be async."""
        self._driver.work.on_stop(check_hook("callback", callback))

    def request_input(self) -> None:
        """Say that a person must answer: if the run completes, its code is `input_required`."""
        self._driver.send(InputRequested())

    def _count_pause(self, change: int, holds_budget: bool) -> None:
        with dispatch:
            self._driver.activity.count_pause(change)
            if holds_budget:
                self._driver.send(BudgetHeld() if change > 0 else BudgetReleased())


WorkFunction = Callable[[Run], Awaitable[WorkResult] | WorkResult]
