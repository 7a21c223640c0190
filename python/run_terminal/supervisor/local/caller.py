"""How a task waits for a run. Cancelling it is a signal, and never leaves the run unsealed."""

import asyncio
import contextlib

from ...contract.outcome import SHUTDOWN, RunOutcome
from ...contract.terminal import RunTerminal
from ...contract.thrown import describe
from ..core.classify import is_control_flow
from ..core.signals import CALLER_CANCELLED
from ..core.triggers import Drain, Signal
from ..runtime.log import warn
from ..runtime.loops import holding_the_loop_open, spawn, users_of
from .driver import Driver


async def await_outcome(driver: Driver) -> RunOutcome:
    """A cancelled caller waits for the run to wind down. Cancelled again, it leaves at once."""
    try:
        await _attend(driver, CALLER_CANCELLED)
    finally:
        if driver.answer is None and not driver.loop.is_closed():
            spawn(holding_the_loop_open(lambda: await_in_background(driver)))
    outcome = driver.outcome()
    if outcome.succeeded and outcome.exception and is_control_flow(outcome.exception):
        raise outcome.exception
    return outcome


def signal_for(interruption: BaseException) -> Signal:
    """For what a signal handler raises in a blocked caller. Only Ctrl-C is a person's stop."""
    if isinstance(interruption, KeyboardInterrupt):
        return Signal(CALLER_CANCELLED)
    if isinstance(interruption, SystemExit):
        return Signal(SHUTDOWN)
    detail = f"its caller was interrupted by {describe(interruption)}"
    return Signal(RunTerminal("failed", "external", detail))


async def await_in_background(driver: Driver) -> None:
    """For a run that no caller awaits. Only a closing loop cancels this, which is a shutdown."""
    await _attend(driver, SHUTDOWN)


async def _attend(driver: Driver, on_cancel: RunTerminal) -> None:
    try:
        await driver.ended()
    except asyncio.CancelledError:
        driver.has_caller = False
        users_of(driver.loop).is_ending |= on_cancel is SHUTDOWN
        parent = driver.parent
        # A stopped parent's work is cancelled too, but the child has the parent's own signal.
        if not (parent and parent.state.terminal):
            driver.send(Drain(is_final=True) if on_cancel is SHUTDOWN else Signal(on_cancel))
        with contextlib.suppress(asyncio.CancelledError):
            await driver.ended()
        raise
    finally:
        if isinstance(error := driver.work.error, KeyboardInterrupt | SystemExit):
            # As anywhere in Python, an exit ends the loop from a task, but not from a thread.
            if on_cancel is CALLER_CANCELLED or not driver.work.ended_in_a_thread:
                raise error
            warn("its work tried to exit the process", error, run_id=driver.plan.run_id)
