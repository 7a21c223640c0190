"""Reads a request's body within its limit, and says what went wrong with a request."""

import json

from starlette.requests import Request
from starlette.responses import Response

from ..contract.errors import ContractError
from ..contract.json_value import json_text
from ..ledger.errors import KeyBusyError, LedgerError
from ..ledger.outages import is_outage
from ..supervisor.errors import DrainingError
from ..supervisor.runtime.log import warn

MAX_BODY = 64_000_000  # Bytes. By default, a client posts the whole chat with all its files.

_STATUSES = {
    "forbidden": 403,
    "not_found": 404,
    "wrong_method": 405,
    "not_resumable": 409,
    "not_replaceable": 409,
    "already_started": 409,
    "too_large": 413,
    "too_many_inputs": 413,
    "wrong_content_type": 415,
    "not_registered": 500,
}


async def read_body(request: Request, limit: int) -> object:
    """An empty body counts as an empty object."""
    too_large = ContractError("too_large", "body", "more", f"at most {limit} bytes")
    if (length := request.headers.get("content-length", "")).isdecimal() and int(length) > limit:
        raise too_large
    body, kind = bytearray(), request.headers.get("content-type", "")
    # Any site can post another type, or nothing, with the user's cookies. For JSON it needs CORS.
    is_json = kind.partition(";")[0].strip().lower() == "application/json"
    wrong_type = ContractError("wrong_content_type", "content-type", kind, "application/json")
    if not is_json and _is_from_another_origin(request):
        raise wrong_type
    async for piece in request.stream():
        if piece and not is_json:
            raise wrong_type
        if len(body) + len(piece) > limit:
            raise too_large
        body += piece
    try:
        # `int` refuses NaN and Infinity, which are not JSON.
        return json.loads(body.decode() or "{}", parse_constant=int)
    except (ValueError, RecursionError):
        start = body[:100].decode(errors="replace")
        raise ContractError("not_json", "body", start, "JSON in UTF-8") from None


def _is_from_another_origin(request: Request) -> bool:
    """Over plain HTTP a browser sends only `Origin`, and other clients send neither header."""
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        return site != "same-origin"
    hosts = (headers.get("host"), headers.get("x-forwarded-host"))
    return "origin" in headers and headers["origin"].partition("://")[2] not in hosts


def as_json(value: object, status: int = 200) -> Response:
    headers = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
    return Response(json_text(value), status, headers, "application/json")


def refusal(error: Exception) -> Response:
    """Only a client's own mistake is told in full."""
    if isinstance(error, ContractError) and (status := _STATUSES.get(error.code, 400)) < 500:
        return as_json({"code": error.code, "message": str(error)}, status)
    if isinstance(error, KeyBusyError):
        return as_json({"code": error.code, "message": "A reply is under way."}, 409)
    if isinstance(error, DrainingError):
        return as_json({"code": error.code, "message": "The server is shutting down."}, 503)
    warn("a chat's request failed", error)
    if isinstance(error, LedgerError) and (is_outage(error) or error.code == "closed"):
        return as_json({"code": "unavailable", "message": "The chat cannot be reached."}, 503)
    return as_json({"code": "failed", "message": "The request failed."}, 500)
