"""What a raised exception says about a run (OUTCOME-5 to OUTCOME-9)."""

from typing import Literal

ThrownReason = Literal["hard_timeout", "cancelled", "aborted", "failed"]

_NAME_RULES: tuple[tuple[ThrownReason, tuple[str, ...]], ...] = (
    ("hard_timeout", ("hardtimeout", "runtimeout", "budgettimeout")),
    ("cancelled", ("supersed", "interrupt", "cancelled")),
    ("aborted", ("abort", "drain", "shutdown")),
)


def reason_of(thrown: object) -> ThrownReason:
    if isinstance(thrown, OSError):
        return "failed"  # ConnectionAbortedError is a lost request, not a shutdown.
    # Matched by name, since importing asyncio would slow the import of this package.
    is_cancellation = any(base.__name__ == "CancelledError" for base in type(thrown).__mro__)
    name = type(thrown).__name__.lower()
    for reason, fragments in _NAME_RULES:
        if any(part in name for part in fragments) or (reason == "cancelled" and is_cancellation):
            return reason
    return "failed"


def message_of(thrown: object) -> str:
    try:
        message = str(thrown)
    except Exception:
        message = None
    return message or type(thrown).__name__
