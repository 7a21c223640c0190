"""Tells a failure of a provider's own tool, which frameworks pass on as any other output."""

from collections.abc import Mapping

from ..reply.chunks import account_of


def failure_in(output: object) -> str | None:
    if not isinstance(output, Mapping):
        return None
    is_marked = output.get("is_error") is True or output.get("status") == "failed"
    if not (is_marked or output.get("error") or str(output.get("type")).endswith("_error")):
        return None
    return account_of(output.get("error") or output) or "the tool failed"
