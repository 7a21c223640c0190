"""What an `Agent` raises when it is not asked for an outcome.

The names are chosen so that `RunOutcome.from_exception` reads them rightly in an enclosing run: a
stop stays a stop, and an inner run's budget is not the outer one's.
"""

from ..contract.outcome import RunOutcome


class AgentRunError(Exception):
    """A signal ended the run. `outcome` has its reason and its partial output."""

    def __init__(self, outcome: RunOutcome) -> None:
        super().__init__(outcome)
        self.outcome = outcome

    def __str__(self) -> str:
        return self.outcome.error or f"the run ended as {self.outcome.reason}"


class AgentTimeoutError(AgentRunError, TimeoutError):
    """The run spent its budget."""


class AgentCancelledError(AgentRunError):
    """The run was stopped or superseded."""


class AgentShutdownError(AgentRunError):
    """The supervisor is draining."""


_ERROR_OF_REASON = {
    "hard_timeout": AgentTimeoutError,
    "cancelled": AgentCancelledError,
    "aborted": AgentShutdownError,
}


def error_for(outcome: RunOutcome) -> AgentRunError:
    return _ERROR_OF_REASON.get(outcome.reason, AgentRunError)(outcome)
