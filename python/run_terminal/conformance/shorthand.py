"""Expands the short forms that keep cases readable (docs/conformance.md lists them)."""

import re
from typing import Any

from ..files.limits import MEBIBYTE

_TERMINAL = re.compile(r"(\w+)/(\w+)(?: \((.*)\))?(?: @ (\S+))?", re.DOTALL)
_TERMINAL_KEYS = (
    "terminal",
    "terminals",
    "observations",
    "history",
    "classify",
    "stored",
    "verdict",
    "late",
)


def expand(value: Any, key: str | None = None) -> Any:
    if isinstance(value, list):
        return [expand(item, key) for item in value]
    if isinstance(value, dict):
        if "$repeat" in value:
            return _repeat(value["$repeat"])
        return {name: expand(item, name) for name, item in value.items()}
    if key in _TERMINAL_KEYS and isinstance(value, str) and (match := _TERMINAL.fullmatch(value)):
        kind, source, detail, at = match.groups()
        return {"kind": kind, "source": source, "detail": detail} | ({"at": at} if at else {})
    return value


def _repeat(parts: Any) -> str:
    if not isinstance(parts, list) or list(map(type, parts)) != [str, int] * (len(parts) // 2):
        raise ValueError("$repeat takes a list of texts, each followed by a count")
    pairs = list(zip(parts[::2], parts[1::2], strict=True))
    if sum(len(text) * abs(count) for text, count in pairs) > MEBIBYTE:
        raise ValueError("$repeat makes more than the limit of 1 MiB")
    return "".join(text * count for text, count in pairs)
