"""Expands the short forms that keep cases readable (conformance/README.md lists them)."""

import json
import re
from typing import Any

from ..files.limits import MEBIBYTE

_MAX_EACH = 4 * MEBIBYTE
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


def expand(value: Any, key: str | None = None, size: int | None = None) -> Any:
    """`size` is what `$size` stands for, and how many items `$each` makes."""
    if isinstance(value, list):
        return [expand(item, key, size) for item in value]
    if isinstance(value, dict):
        if "$repeat" in value:
            return _repeat(expand(value["$repeat"], size=size))
        if "$each" in value:
            return _each(expand(value["$each"], key, size), size)
        return {name: expand(item, name, size) for name, item in value.items()}
    if value == "$size" and size:
        return size
    if key in _TERMINAL_KEYS and isinstance(value, str) and (match := _TERMINAL.fullmatch(value)):
        kind, source, detail, at = match.groups()
        return {"kind": kind, "source": source, "detail": detail} | ({"at": at} if at else {})
    return value


def _each(item: Any, size: int | None) -> Any:
    if not size:
        raise ValueError("$each needs the case to have `sizes`")
    text = json.dumps(item)
    if len(text) * size > _MAX_EACH:
        raise ValueError(f"$each makes more than the limit of {_MAX_EACH // MEBIBYTE} MiB")
    # The numbers have one width, so that they also sort as text.
    items = (text.replace("$n", f"{n:06}").replace('"$i"', str(n + 1)) for n in range(size))
    return list(map(json.loads, items))


def _repeat(parts: Any) -> str:
    if not isinstance(parts, list) or list(map(type, parts)) != [str, int] * (len(parts) // 2):
        raise ValueError("$repeat takes a list of texts, each followed by a count")
    pairs = list(zip(parts[::2], parts[1::2], strict=True))
    if sum(len(text) * abs(count) for text, count in pairs) > MEBIBYTE:
        raise ValueError("$repeat makes more than the limit of 1 MiB")
    return "".join(text * count for text, count in pairs)
