"""Users' values that must be JSON: checked, so that they come back as they went in (EVENT-4)."""

import json
import re
import sys
from decimal import Decimal

from .errors import ContractError

MAX_DEPTH = 100
MAX_VALUE = 1_000_000  # Code points of JSON, for one value that a user gives.
MAX_INPUT = 16_000_000  # For a run's input, which may hold photos.
_FIRST_INEXACT = 2**53  # From here on, a float stands for several whole numbers.
_FIRST_WITH_AN_EXPONENT = 1e21  # Node writes a smaller float in full, and Python reads an int.
_SURROGATE = re.compile("[\ud800-\udfff]")
_compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def check_json(field: str, value: object, depth: int = 0) -> None:
    """The error's field is the path to the part at fault, such as `value.rows[2]`."""
    _check(field, value, depth, is_new=True)


def check_stored(field: str, value: object) -> object:
    """A value that a ledger or an export already has is kept, whatever its size and its numbers."""
    _check(field, value, 0, is_new=False)
    return value


def _check(field: str, value: object, depth: int, *, is_new: bool) -> None:
    if value is None or isinstance(value, str):
        return
    if isinstance(value, int | float):
        if not abs(value) <= sys.float_info.max:
            raise ContractError("not_json", field, value, "JSON, whose numbers are finite")
        if is_new and not _is_portable(value):
            expected = "a number that every language reads exactly (write a long id as text)"
            raise ContractError("not_json", field, value, expected)
    elif not isinstance(value, dict | list | tuple):
        expected = f"JSON, which a value of type {type(value).__name__} is not"
        raise ContractError("not_json", field, value, expected)
    elif depth == MAX_DEPTH:
        outermost = re.split(r"[.\[]", field)[0]
        raise ContractError("not_json", outermost, value, f"JSON, at most {MAX_DEPTH} levels deep")
    elif isinstance(value, dict):
        for name, member in value.items():
            if not isinstance(name, str):
                raise ContractError("not_json", field, name, "JSON, whose keys are text")
            _check(f"{field}.{name[:60]}", member, depth + 1, is_new=is_new)
    else:
        for at, member in enumerate(value):
            _check(f"{field}[{at}]", member, depth + 1, is_new=is_new)


def _is_portable(number: float) -> bool:
    """Whether both SDKs read it as the same number, whichever of them wrote it (EVENT-9)."""
    if abs(number) < _FIRST_INEXACT:
        return True
    if abs(number) >= _FIRST_WITH_AN_EXPONENT:
        return isinstance(number, float)
    return float(number) == number == int(Decimal(f"{number:.15g}"))


def same_json(left: object, right: object) -> bool:
    """Equality as JSON has it: 1 is 1.0, but not true, and keys have no order."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same_json(left[k], right[k]) for k in left)
    if isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return len(left) == len(right) and all(map(same_json, left, right))
    if isinstance(left, bool) or isinstance(right, bool):
        return left is right
    if isinstance(left, int | float) and isinstance(right, int | float):
        return Decimal(json_text(left)) == Decimal(json_text(right))
    return left == right


def is_json_result(result: object) -> bool:
    """Text, and nothing, are results of their own kinds."""
    if result is None or isinstance(result, str):
        return False
    try:
        check_json("result", result)
    except ContractError:
        return False
    return True


def json_text(value: object) -> str:
    """Compact, and with nothing in it that a store cannot hold."""
    return escaped(_compact(value), _SURROGATE)


def escaped(text: str, characters: re.Pattern[str]) -> str:
    """The same JSON, with an escape for each of these characters, which are not ASCII."""
    if text.isascii():
        return text
    return characters.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def read_json(field: str, text: object) -> object:
    """For text that was stored, as `check_stored` is."""
    try:
        value = json.loads(text)  # type: ignore[arg-type]
    except (TypeError, ValueError, RecursionError):
        raise ContractError("not_json", field, text, "the text of a JSON value") from None
    return check_stored(field, value)


def check_size(field: str, value: object, limit: int = MAX_VALUE) -> object:
    check_json(field, value)
    if value is not None and len(json_text(value)) > limit:
        raise ContractError("too_large", field, value, f"at most {limit} code points of JSON")
    return value


def optional_json(field: str, value: object, limit: int = MAX_VALUE) -> str | None:
    """Its text, which later changes to the value cannot reach."""
    return None if value is None else json_text(check_size(field, value, limit))
