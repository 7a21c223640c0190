"""What a paused run asks of a person or of its client (TURN-8)."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from .checks import check_id, check_object, check_optional_id, check_optional_text
from .errors import ContractError
from .json_value import check_size, check_stored, json_text, read_json

Request = dict[str, Any]

REASONS = "reasons"  # Beside the answers to requests: why a call was denied, or failed, by id.


class _Stored(tuple[Request, ...]):
    __slots__ = ()


def check_requests(given: object) -> tuple[Request, ...]:
    """Copies of them. A later request takes the place of an earlier one with its id."""
    return given if isinstance(given, _Stored) else _copies(given, check_size)


def stored_requests(given: object) -> tuple[Request, ...]:
    """Those of a ledger or an export, which `check_requests` then takes as they are."""
    return _Stored(_copies(given, check_stored))


def reason_for(request: Request, answers: Mapping[str, Any]) -> str | None:
    reasons = answers.get(REASONS)
    reason = reasons.get(request["id"]) if isinstance(reasons, dict) else None
    return reason if isinstance(reason, str) else None


def _copies(given: object, check: Callable[[str, object], object]) -> tuple[Request, ...]:
    if not isinstance(given, list | tuple):
        raise ContractError("not_a_list", "requests", given)
    copies: Any = read_json("requests", json_text(check("requests", given))) if given else ()
    return tuple({each["id"]: each for each in _checked(copies)}.values())


def _checked(requests: Iterable[Any]) -> Iterable[Request]:
    for at, each in enumerate(requests):
        request = check_object(f"requests[{at}]", each)
        check_id(f"requests[{at}].id", request.get("id"))
        check_optional_id(f"requests[{at}].tool_call_id", request.get("tool_call_id"))
        check_optional_text(f"requests[{at}].message", request.get("message"))
        yield each


def is_for_the_client(request: Request) -> bool:
    return request.get("kind") == "client_tool"
