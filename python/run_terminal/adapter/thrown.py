"""Makes the exception that a case describes."""

import asyncio
from typing import Any

from .. import RunFailedError

_FAMILIES: dict[str | None, type[BaseException]] = {
    None: Exception,
    "os": OSError,
    "cancellation": asyncio.CancelledError,
    "declared": RunFailedError,
    "provider": type("APIError", (type("OpenAIError", (Exception,), {}),), {}),
}


def build_exception(thrown: dict[str, Any]) -> BaseException:
    name, message = thrown["type"], thrown.get("message", "")
    members = [list(map(build_exception, thrown["members"]))] if "members" in thrown else []
    base = BaseExceptionGroup if members else _FAMILIES[thrown.get("family")]
    exception: BaseException = type(name, (base,), {})(message, *members)
    for field in thrown.keys() & {"code", "status", "sqlstate", "body", "headers"}:
        setattr(exception, "status_code" if field == "status" else field, thrown[field])
    if "cause" in thrown:
        exception.__cause__ = build_exception(thrown["cause"])
    return exception
