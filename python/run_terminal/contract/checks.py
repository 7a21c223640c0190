"""Checks on single values. Each returns its value or raises a ContractError."""

import sys
from collections.abc import Mapping
from typing import Any, TypeGuard, TypeVar

from .errors import ContractError, unknown_word
from .text import MAX_ID, UNSTORABLE

Word = TypeVar("Word", bound=str)


def check_word(field: str, value: Any, allowed: tuple[Word, ...]) -> Word:
    if value not in allowed:
        raise unknown_word(field, value, allowed)
    return allowed[allowed.index(value)]


def check_object(field: str, value: object) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise ContractError("not_an_object", field, value)
    return value


def check_optional_text(field: str, value: object) -> str | None:
    if value is not None and not isinstance(value, str):
        raise ContractError("not_text", field, value)
    return value


def check_number(field: str, value: Any) -> float:
    if not _is_finite(value):
        raise ContractError("not_a_number", field, value)
    return float(value)


def check_duration(field: str, value: Any) -> float:
    if not (_is_finite(value) and value > 0):
        raise ContractError("invalid_duration", field, value)
    return float(value)


def check_count(field: str, value: Any, least: int = 1, most: int = 2**31 - 1) -> int:
    is_whole = type(value) is int or (_is_finite(value) and value % 1 == 0)
    if not (is_whole and least <= value <= most):
        raise ContractError("invalid_count", field, value, f"a whole number from {least} to {most}")
    return int(value)


def is_id(value: object) -> TypeGuard[str]:
    return isinstance(value, str) and 0 < len(value) <= MAX_ID and not UNSTORABLE.search(value)


def check_id(field: str, value: object) -> str:
    if not is_id(value):
        raise ContractError("invalid_id", field, value)
    return value


def check_optional_id(field: str, value: object) -> str | None:
    return None if value is None else check_id(field, value)


def check_boolean(field: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise ContractError("not_a_boolean", field, value)
    return value


def _is_finite(value: object) -> bool:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return is_number and abs(value) <= sys.float_info.max  # type: ignore[arg-type]
