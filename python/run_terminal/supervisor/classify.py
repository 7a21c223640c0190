"""Turns what the work threw into a terminal, where no signal has fired (SUPERVISOR-2)."""

from asyncio import CancelledError
from collections.abc import Callable

from ..contract.outcome import SHUTDOWN, RunOutcome
from ..contract.terminal import RunTerminal, check_terminal
from ..contract.thrown import message_of
from ..ledger.signals import stop_signal
from .watchdog import BUDGET_SPENT

Classify = Callable[[BaseException], RunTerminal | RunOutcome | None]

COMPLETED = RunTerminal("ok", "completion")
_TERMINAL_OF_REASON = {
    "completed": COMPLETED,
    "hard_timeout": BUDGET_SPENT,
    "cancelled": stop_signal(),
    "aborted": SHUTDOWN,
}


def judge_error(error: BaseException, classify: Classify | None) -> tuple[RunTerminal, str | None]:
    """The terminal, and the output that the hook gave in place of a return value."""
    if isinstance(error, SystemExit):
        return SHUTDOWN, None
    try:
        verdict = classify(error) if classify and not isinstance(error, KeyboardInterrupt) else None
        verdict = verdict or RunOutcome.from_exception(error)
        if not isinstance(verdict, RunOutcome):
            return check_terminal(verdict), None
    except (Exception, CancelledError) as hook_error:
        detail = f"{message_of(error)} (and classify failed: {message_of(hook_error)})"
        return RunTerminal("failed", "provider", detail), None
    failure = RunTerminal("failed", "provider", verdict.error)
    return verdict.terminal or _TERMINAL_OF_REASON.get(verdict.reason, failure), verdict.output
