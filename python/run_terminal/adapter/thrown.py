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
    "anthropic": type("APIError", (type("AnthropicError", (Exception,), {}),), {}),
    "google": type("APIError", (Exception,), {"__module__": "google.genai.errors"}),
    "ollama": type("ResponseError", (Exception,), {"__module__": "ollama._types"}),
    "bedrock": type("ClientError", (Exception,), {"operation_name": "ConverseStream"}),
}


def build_exception(thrown: dict[str, Any]) -> BaseException:
    name, message = thrown["type"], thrown.get("message", "")
    members = [list(map(build_exception, thrown["members"]))] if "members" in thrown else []
    base = BaseExceptionGroup if members else _FAMILIES[thrown.get("family")]
    exception: BaseException = type(name, (base,), {})(message, *members)
    vars(exception).update(_fields(thrown))
    if "cause" in thrown:
        exception.__cause__ = build_exception(thrown["cause"])
    return exception


def _fields(thrown: dict[str, Any]) -> dict[str, object]:
    """Where the family's client keeps what it was sent."""
    family, status = thrown.get("family"), thrown.get("status")
    if family == "bedrock":
        metadata = {"HTTPStatusCode": status, "HTTPHeaders": thrown.get("headers")}
        return {"response": {"Error": {"Code": thrown["type"]}, "ResponseMetadata": metadata}}
    names = {"status": "code" if family == "google" else "status_code"}
    kept = thrown.keys() & {"code", "status", "sqlstate", "body", "headers"}
    return {names.get(field, field): thrown[field] for field in kept}
