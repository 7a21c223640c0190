"""Finds where an answer differs from what was expected."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Difference:
    path: str
    expected: Any
    actual: Any


def first_difference(
    expected: Any, actual: Any, partial: bool, path: str = ""
) -> Difference | None:
    """Compare as JSON does: 1 equals 1.0 but not true. `...` stands for any value."""
    if expected is ...:
        return None
    if isinstance(expected, dict) and isinstance(actual, dict):
        keys = expected.keys()
        if keys <= actual.keys() if partial else keys == actual.keys():
            pairs = [(key, expected[key], actual[key]) for key in keys]
            return _first_among(pairs, partial, path)
    elif isinstance(expected, list) and isinstance(actual, list):
        if len(expected) == len(actual):
            pairs = [(index, item, actual[index]) for index, item in enumerate(expected)]
            return _first_among(pairs, partial, path)
    elif expected == actual and isinstance(expected, bool) == isinstance(actual, bool):
        return None
    return Difference(path, expected, actual)


def _first_among(pairs: list[tuple[Any, Any, Any]], partial: bool, path: str) -> Difference | None:
    for key, expected, actual in pairs:
        # A refusal's message is free unless the case spells it out.
        is_partial = partial or (key == "error" and isinstance(expected, dict))
        if found := first_difference(expected, actual, is_partial, f"{path}.{key}".lstrip(".")):
            return found
    return None
