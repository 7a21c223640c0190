"""What a raised exception says about a run (OUTCOME-5 to OUTCOME-9, and the ENDING rules)."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import islice
from typing import Literal

from .checks import check_duration, check_id
from .complaint import LONGEST_WAIT, came_from_the_network, complaint_in, read_field
from .errors import ContractError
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
# Base classes, by their package. A framework's may also stand for a mistake that it found itself.
_CLIENTS_ERRORS = {"google.APIError", "ollama.ResponseError"}
_FRAMEWORKS_ERRORS = {
    "langchain_core.ModelError",
    "langchain_google_genai.GoogleGenerativeAIError",
    "pydantic_ai.ModelAPIError",
    "strands.ContextWindowOverflowException",
    "strands.ModelNetworkException",
    "strands.ModelThrottledException",
}
_BEDROCK_OPERATIONS = ("Converse", "ConverseStream", "InvokeModel", "InvokeModelWithResponseStream")
_MAX_CAUSES = 10
_MAX_MEMBERS = 100


class RunFailedError(Exception):
    """Raise it in the work to fail the run with a `code` of your own, such as "quota"."""

    code: str | None = None
    retry_after: float | None = None  # The seconds to wait before the request is made again.

    def __init__(
        self, message: str = "", code: str | None = None, *, retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        if retry_after is not None:
            self.retry_after = check_retry_after(retry_after)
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


def retry_after_of(thrown: object) -> float | None:
    """A group has the longest wait of its members."""
    waits = map(_own_retry_after, islice(_members(thrown), _MAX_MEMBERS))
    return max((wait for wait in waits if wait is not None), default=None)


def check_retry_after(value: object, field: str = "retry_after") -> float | None:
    """Seconds, to the millisecond, as a ledger keeps them."""
    if value is None:
        return None
    seconds = 0 if type(value) in (int, float) and not value else check_duration(field, value)
    return int(min(seconds, LONGEST_WAIT) * 1000 + 0.5) / 1000


def is_from_a_provider(thrown: object) -> bool:
    """Outside a model's call a status proves nothing, since a tool's 429 has one too (ERROR-4)."""
    names = type_names(thrown)
    if "APIError" in names and ("OpenAIError" in names or "AnthropicError" in names):
        return True
    bases = {f"{_package_of(each)}.{each.__name__}" for each in type(thrown).__mro__}
    if bases & _CLIENTS_ERRORS or _read(thrown, "operation_name") in _BEDROCK_OPERATIONS:
        return True
    return bool(bases & _FRAMEWORKS_ERRORS) and came_from_the_network(thrown)


def type_names(thrown: object) -> list[str]:
    """Going by these, this package need not import what it recognizes."""
    return [base.__name__ for base in type(thrown).__mro__]


def describe(thrown: object) -> str:
    """The type and the message. It is not yet redacted."""
    name, message = type(thrown).__name__, message_of(thrown)
    return name if message == name else f"{name}: {message}"


def _package_of(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]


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
        return complaint_in(thrown).code or "provider_error"
    declared = thrown.code if isinstance(thrown, RunFailedError) else None
    return storable(str(declared or type(thrown).__name__), MAX_ID) or "Error"


def _own_retry_after(thrown: object) -> float | None:
    if isinstance(thrown, RunFailedError):
        with suppress(ContractError):  # A subclass may have its own use for the name.
            return check_retry_after(thrown.retry_after)
    return complaint_in(thrown).retry_after if is_from_a_provider(thrown) else None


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
    return reduce(read_field, path.split("."), owner)
