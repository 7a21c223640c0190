"""A validator's one-word verdict, as a status (AGENT-OUTCOME-5, AGENT-OUTCOME-6)."""

from .errors import ContractError
from .terminal import RunStatus

_WORDS: dict[RunStatus, str] = {
    "success": "success,successful,valid,approved,accept,accepted,complete,completed",
    "timeout": "timeout,timed out",
    "cancelled": "cancelled,canceled,aborted",
    "invalid_output": (
        "invalid,retry,fail,failed,error,errors,unsuccessful,reject,rejected,incomplete"
    ),
}
_STATUS_OF_WORD = {word: status for status, words in _WORDS.items() for word in words.split(",")}


class _NotTextError(ContractError, TypeError):
    """Also a TypeError, which is what programs written for PraisonAI catch here."""


def validate_decision_string(decision_str: str | None) -> RunStatus:
    """The status that a verdict such as "approved" or "retry" stands for; else `failure`."""
    if decision_str is None:
        return "failure"
    if not isinstance(decision_str, str):
        raise _NotTextError("not_text", "decision", decision_str)
    return _STATUS_OF_WORD.get(decision_str.strip().lower(), "failure")
