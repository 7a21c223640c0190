"""Names a provider's error by what it carries: its status, its body and its headers (ERROR rules).

The error may be any package's exception, a framework's wrapper around one, or JSON from a stream.
Each package keeps the same few facts in places of its own, so all of those places are searched.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

LONGEST_WAIT = 365 * 86_400

_INNER = (
    *("response", "body", "error", "details", "message"),
    *("ResponseMetadata", "Error", "__cause__"),
)
_STATUSES = ("status_code", "status", "code", "HTTPStatusCode")
_WORDS = ("error_code", "code", "type", "status", "Code")
_HEADERS = ("headers", "HTTPHeaders")
_MOST_PLACES = 50
_LONGEST_BODY = 100_000
_MOST_CAUSES = 10
_LOST_CONNECTION = re.compile("Connect|Timeout|(Transport|Protocol)Error|Incomplete(Read|Stream)")
# Anthropic answers these with a 400 that has no word of its own.
_NO_CREDIT = re.compile("credit balance is too low|reached your specified (workspace )?API usage")
_POLICY = re.compile(r"content_filter|moderation_blocked|.*(_policy|policy_?violation)")

# 409 is a lock that timed out, and 424 is how Bedrock says that the model behind it failed.
_CODE_OF_STATUS: dict[object, str] = {
    402: "quota_exhausted",
    408: "provider_error",
    409: "provider_error",
    424: "provider_error",
    429: "rate_limited",
}
_WORDS_OF_CODE = {
    "quota_exhausted": """
        insufficient_quota credit_balance_exhausted billing_not_active billing_error
        organization_spend_limit_exceeded project_spend_limit_exceeded enforced_spend_limit_reached
        organization_usage_limit_exceeded usage_limit_exceeded servicequotaexceededexception""",
    "rate_limited": """
        rate_limit_exceeded rate_limit_error resource_exhausted throttlingexception""",
    "bad_request": """
        context_length_exceeded invalid_request_error invalid_request invalid_prompt
        request_too_large authentication_error permission_error not_found_error invalid_argument
        validationexception data_residency_mismatch
        invalid_image invalid_image_format invalid_base64_image invalid_image_url invalid_image_mode
        image_too_large image_too_small image_parse_error image_file_too_large image_file_not_found
        unsupported_image_media_type empty_image_file failed_to_download_image""",
    "provider_error": """
        server_error api_error overloaded_error timeout_error""",
}
_CODE_OF_WORD = {word: code for code, words in _WORDS_OF_CODE.items() for word in words.split()}


class Complaint(NamedTuple):
    status: int | None
    code: str | None  # None if nothing in the error tells of a provider's answer.
    retry_after: float | None


def complaint_in(error: object) -> Complaint:
    places = list(islice(_places(error), _MOST_PLACES))
    status = next(filter(None, map(_status, _values(places, _STATUSES))), None)
    words = [each.lower() for each in _values(places, _WORDS) if isinstance(each, str)]
    codes = [_CODE_OF_WORD[word] for word in words if word in _CODE_OF_WORD]
    messages = (each for each in _values(places, ["message"]) if isinstance(each, str))
    if status == 402 or "quota_exhausted" in codes or any(map(_NO_CREDIT.search, messages)):
        return Complaint(status, "quota_exhausted", None)
    code = code_of_status(status) if status else next(iter(codes), None)
    if (code == "bad_request" or not status) and any(map(_POLICY.fullmatch, words)):
        return Complaint(status, "content_filtered", None)
    advice = _header(places, "x-should-retry") if status else []
    if advice[:1] == ["false"] and code != "bad_request":
        return Complaint(status, "provider_rejected", None)
    if advice[:1] == ["true"] and code == "bad_request":
        code = "provider_error"
    return Complaint(status, code, next(_waits(places), None))


def code_of_status(status: object) -> str:
    """An error with no status is a lost connection, or came within a stream."""
    if status not in range(400, 500):
        return "provider_error"
    return _CODE_OF_STATUS.get(status, "bad_request")


def came_from_the_network(error: object) -> bool:
    """It carries a provider's answer, or it or a cause is a lost connection."""
    names = (base.__name__ for each in with_causes(error) for base in type(each).__mro__)
    return complaint_in(error).code is not None or any(map(_LOST_CONNECTION.search, names))


def with_causes(error: object) -> list[object]:
    chain = [error]
    while len(chain) < _MOST_CAUSES and (cause := read_field(chain[-1], "__cause__")) is not None:
        chain.append(cause)
    return chain


def read_field(owner: object, name: str) -> Any:
    try:
        return owner.get(name) if isinstance(owner, Mapping) else getattr(owner, name, None)
    except Exception:  # A property raised.
        return None


def _places(error: object) -> Iterator[object]:
    """The outermost come first."""
    found = [error]
    for place in found:
        yield place
        for inner in map(_parsed, _values([place], _INNER)):
            members = inner[:_MOST_PLACES] if isinstance(inner, list) else [inner]
            found += [each for each in members if not isinstance(each, str | int | float | None)]


def _values(places: list[object], names: tuple[str, ...] | list[str]) -> Iterator[Any]:
    return (read_field(place, name) for place in places for name in names)


def _parsed(body: object) -> object:
    if not (isinstance(body, str) and body.startswith(("{", "[")) and len(body) <= _LONGEST_BODY):
        return body
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _status(value: object) -> int | None:
    text = str(int(value)) if isinstance(value, int | float) and value in range(600) else value
    return int(text) if isinstance(text, str) and re.fullmatch("[45][0-9][0-9]", text) else None


def _header(places: list[object], name: str) -> list[str]:
    given = _values(list(_values(places, _HEADERS)), [name])
    return [each for each in given if isinstance(each, str)]


def _waits(places: list[object]) -> Iterator[float]:
    for given, unit, milliseconds in (
        (_header(places, "retry-after-ms"), "", 1),
        (_header(places, "retry-after"), "", 1000),
        (_values(places, ["retryDelay"]), "s", 1000),  # Google says it in the body.
    ):
        for text in given:
            if isinstance(text, str) and re.fullmatch(rf"[0-9]{{1,15}}(\.[0-9]+)?{unit}", text):
                yield min(int(float(text.rstrip("s")) * milliseconds + 0.5) / 1000, LONGEST_WAIT)
    # A date is on the server's clock, so it is compared with the date of the server's answer.
    until, now = (_date(_header(places, name)) for name in ("retry-after", "date"))
    if until and now and until > now:
        yield min((until - now).total_seconds(), LONGEST_WAIT)


def _date(texts: list[str]) -> datetime | None:
    from email.utils import format_datetime, parsedate_to_datetime  # It is slow to import.

    with suppress(ValueError, IndexError, OverflowError):
        date = parsedate_to_datetime(texts[0])
        return date if format_datetime(date, usegmt=True) == texts[0] else None
    return None
