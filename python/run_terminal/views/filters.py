"""Filters as people type them. Each reader raises a ValueError that says what to write."""

import re
from collections.abc import Iterable

from ..contract.text import quote

_SECONDS_IN = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}


def read_tags(pairs: Iterable[str]) -> dict[str, str]:
    tags: dict[str, str] = {}
    for name, equals, value in (pair.partition("=") for pair in pairs):
        if not equals:
            raise ValueError(f"expected NAME=VALUE, got {quote(name)}")
        if tags.setdefault(name, value) != value:
            raise ValueError(f"{quote(name)} is given twice, and a run has only one value")
    return tags


def read_seconds(text: str) -> float:
    parts = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([smhd]?)", text.strip())
    if not (parts and float(parts[1])):
        raise ValueError(f"expected a duration above zero, such as 30 or 5m, got {quote(text)}")
    return float(parts[1]) * _SECONDS_IN[parts[2]]
