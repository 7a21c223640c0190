"""Makes a JSON value smaller for as long as it keeps some property."""

from collections.abc import Callable, Iterator
from typing import Any

_MAX_TRIES = 5000


def shrink(value: Any, still_holds: Callable[[Any], bool]) -> Any:
    """A value from which no one item, key or character can go without losing the property."""
    candidates = _smaller(value)
    for _ in range(_MAX_TRIES):
        candidate = next(candidates, ...)
        if candidate is ...:
            break
        if still_holds(candidate):
            value, candidates = candidate, _smaller(candidate)
    return value


def _smaller(value: Any) -> Iterator[Any]:
    if isinstance(value, list | str):
        yield from (value[:index] + value[index + 1 :] for index in range(len(value)))  # type: ignore[operator]
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from ([*value[:index], small, *value[index + 1 :]] for small in _smaller(item))
    elif isinstance(value, dict):
        yield from ({k: v for k, v in value.items() if k != key} for key in value)
        for key, item in value.items():
            yield from (value | {key: small} for small in _smaller(item))
