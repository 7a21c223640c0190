"""Users' values that must be JSON: checked, so that they come back as they went in (EVENT-4)."""

import json
import re
import sys

from .errors import ContractError

MAX_DEPTH = 100
MAX_VALUE = 1_000_000  # Code points of JSON, for one value that a user gives.
_SURROGATE = re.compile("[\ud800-\udfff]")


def check_json(field: str, value: object, depth: int = 0) -> None:
    """The error's field is the path to the part at fault, such as `value.rows[2]`."""
    if value is None or isinstance(value, str):
        return
    if isinstance(value, int | float):
        if not abs(value) <= sys.float_info.max:
            raise ContractError("not_json", field, value, "JSON, whose numbers are finite")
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
            check_json(f"{field}.{name[:60]}", member, depth + 1)
    else:
        for at, member in enumerate(value):
            check_json(f"{field}[{at}]", member, depth + 1)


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
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return _SURROGATE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def read_json(field: str, text: object) -> object:
    try:
        value = json.loads(text)  # type: ignore[arg-type]
    except (TypeError, ValueError, RecursionError):
        raise ContractError("not_json", field, text, "the text of a JSON value") from None
    check_json(field, value)
    return value


def check_size(field: str, value: object) -> object:
    check_json(field, value)
    if value is not None and len(json_text(value)) > MAX_VALUE:
        raise ContractError("too_large", field, value, f"at most {MAX_VALUE} code points of JSON")
    return value


def optional_json(field: str, value: object) -> str | None:
    """Its text, which later changes to the value cannot reach."""
    return None if value is None else json_text(check_size(field, value))
