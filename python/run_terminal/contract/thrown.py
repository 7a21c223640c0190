"""What a raised exception says about a run (OUTCOME-5 to OUTCOME-9, and the ENDING rules)."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal

from .checks import check_id
from .text import MAX_ID, storable

ThrownReason = Literal["hard_timeout", "cancelled", "aborted", "failed"]

_NAME_RULES: tuple[tuple[ThrownReason, tuple[str, ...]], ...] = (
    ("hard_timeout", ("hardtimeout", "runtimeout", "budgettimeout")),
    ("cancelled", ("supersed", "interrupt", "cancelled")),
    ("aborted", ("abort", "drain", "shutdown")),
)
# Where database drivers and HTTP and gRPC clients keep the status that they were sent.
_STATES = ("sqlstate", "pgcode", "grpc_status_code")
_NUMBERS = ("status_code", "status", "code", "response.status_code")
_MAX_CAUSES = 10
_MAX_MEMBERS = 100


class RunFailedError(Exception):
    """Raise it in the work to fail the run with a `code` of your own, such as "quota"."""

    code: str | None = None

    def __init__(self, message: str = "", code: str | None = None) -> None:
        super().__init__(message)
        if code is not None:
            self.code = check_id("code", code)


def reason_of(thrown: object) -> ThrownReason:
    # A dependency's failure must not pass for a stop: hosts drop those in silence.
    if isinstance(thrown, OSError | RunFailedError) or _has_status(thrown):
        return "failed"
    name, is_cancellation = type(thrown).__name__.lower(), "CancelledError" in type_names(thrown)
    if (is_cancellation or "abort" in name) and _was_caused_by_a_timeout(thrown):
        return "failed"
    for reason, fragments in _NAME_RULES:
        if any(part in name for part in fragments) or (reason == "cancelled" and is_cancellation):
            return reason
    return "failed"


def message_of(thrown: object) -> str:
    return "; ".join(map(_own_message, islice(_members(thrown), _MAX_MEMBERS)))


def code_of(thrown: object) -> str:
    """A group has the code on which its members agree, or else its own."""
    codes = set(map(_own_code, islice(_members(thrown), _MAX_MEMBERS)))
    return codes.pop() if len(codes) == 1 else _own_code(thrown)


def code_of_status(status: object) -> str:
    """For a provider's error. One with no status is a lost connection, or came within a stream."""
    if status == 429:
        return "rate_limited"
    return "bad_request" if status in range(400, 500) and status != 408 else "provider_error"


def is_from_a_provider(thrown: object) -> bool:
    names = type_names(thrown)
    return "APIError" in names and ("OpenAIError" in names or "AnthropicError" in names)


def type_names(thrown: object) -> list[str]:
    """Going by these, this package need not import what it recognizes."""
    return [base.__name__ for base in type(thrown).__mro__]


def describe(thrown: object) -> str:
    """The type and the message. It is not yet redacted."""
    name, message = type(thrown).__name__, message_of(thrown)
    return name if message == name else f"{name}: {message}"


def _members(thrown: object) -> Iterator[object]:
    waiting = [thrown]
    while waiting:
        if isinstance(member := waiting.pop(), BaseExceptionGroup):
            waiting += reversed(member.exceptions)
        else:
            yield member


def _own_message(thrown: object) -> str:
    try:
        message = str(thrown)
    except Exception:
        message = None
    return message or type(thrown).__name__


def _own_code(thrown: object) -> str:
    if is_from_a_provider(thrown):
        return code_of_status(_read(thrown, "status_code"))
    declared = thrown.code if isinstance(thrown, RunFailedError) else None
    return storable(str(declared or type(thrown).__name__), MAX_ID) or "Error"


def _was_caused_by_a_timeout(thrown: object) -> bool:
    for _ in range(_MAX_CAUSES):
        thrown = _read(thrown, "__cause__")
        if type(thrown).__name__.endswith("TimeoutError"):
            return True
    return False


def _has_status(thrown: object) -> bool:
    return (
        any(_read(thrown, name) for name in _STATES)
        or any(_is_status_number(_read(thrown, path)) for path in _NUMBERS)
        or callable(_read(thrown, "code"))  # That is how grpcio's errors give theirs.
    )


def _is_status_number(value: object) -> bool:
    """The numbers of gRPC, and those of HTTP."""
    return isinstance(value, int) and (1 <= value <= 16 or 100 <= value <= 599)


def _read(owner: object, path: str) -> object:
    try:
        for name in path.split("."):
            owner = getattr(owner, name, None)
    except Exception:  # A property raised.
        return None
    return owner
