"""The supervisor's errors."""

from ..contract.checks import check_duration
from ..contract.outcome import RunOutcome
from ..contract.text import quote
from ..contract.thrown import check_retry_after


class RunInterruptedError(Exception):
    """The run is over here, so `run.tool`, or `emit` in a thread, refuses. Let it propagate."""


class RunMovedError(Exception):
    """The run has another owner now. Its handles follow it, so only a trace ever sees this."""

    code = "moved"


class DrainingError(Exception):
    """`submit` found the supervisor shutting down, and stored nothing."""

    code = "draining"

    def __str__(self) -> str:
        return "the supervisor is draining, and takes no new runs"


class RetryLaterError(Exception):
    """Raise it in `send` to have the delivery wait `after` seconds, without spending an attempt."""

    def __init__(self, after: float) -> None:
        super().__init__(after)
        wait = check_retry_after(after, "after")
        self.after = check_duration("after", after) if wait is None else wait

    def __str__(self) -> str:
        return "it was told to wait"


class UnrecordedOutcomeError(Exception):
    """The run ended, but the ledger did not confirm it. `outcome` is what this process knows."""

    code = "unrecorded"

    def __init__(self, run_id: str, outcome: RunOutcome, cause: str) -> None:
        super().__init__(run_id, outcome, cause)
        self.run_id = run_id
        self.outcome = outcome

    def __str__(self) -> str:
        ended = f"run {quote(self.run_id)} ended as {self.outcome.reason}"
        return f"{ended}, but the ledger did not confirm it: {self.args[2]}"


def unrecorded(run_id: str, outcome: RunOutcome, cause: Exception) -> UnrecordedOutcomeError:
    error = UnrecordedOutcomeError(run_id, outcome, str(cause))
    error.__cause__ = cause
    return error
