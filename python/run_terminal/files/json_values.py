"""Parses JSON within the limits: one row at a time, or the items of one array."""

import json
import re
from collections.abc import Iterator
from typing import NoReturn

import msgspec

from .limits import MAX_DEPTH, MAX_ROW_BYTES, TOO_DEEP, InputError, Unreadable, too_long

_SPACE = re.compile(r"[ \t\r\n]*")
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def _refuse_constant(word: str) -> NoReturn:
    raise ValueError(f"{word} is not a JSON value")


_decode_fast = msgspec.json.Decoder().decode
_decoder = json.JSONDecoder(parse_constant=_refuse_constant)


def parse_row(text: str, limit: int = MAX_ROW_BYTES) -> object:
    """The value of one JSON text, or an `Unreadable`."""
    if len(text) > limit // 4 and _size(text) > limit:
        return too_long(limit)
    try:
        value = _decode_fast(text)
    except (msgspec.DecodeError, ValueError, RecursionError):  # In 0.19, the first stands apart.
        value = _parse_slowly(text)
    if len(text) > 2 * MAX_DEPTH and _is_too_deep(text, value):
        return Unreadable(TOO_DEEP)
    return value


def _parse_slowly(text: str) -> object:
    """msgspec refuses an escaped lone surrogate, which is legal; `json` also explains better."""
    if _UNDECODED_BYTE.search(text):
        return Unreadable("not valid UTF-8: the row was cut short, or saved in another encoding")
    try:
        # Joining files with `cat` leaves their byte-order marks in the middle.
        return _decoder.decode(text.lstrip("\ufeff").rstrip("\n"))
    except json.JSONDecodeError as error:
        return Unreadable(f"not valid JSON at column {error.colno}: {_cause(error)}")
    except ValueError as error:
        return Unreadable(f"not valid JSON: {error}")
    except RecursionError:
        return Unreadable(TOO_DEEP)


def parse_items(name: str, text: str, limit: int) -> Iterator[tuple[int, object]]:
    """Each item of an array, or else each top-level value, with the line where it starts."""
    line, counted, at = 1, 0, _skip_space(text, 0)
    in_array = text.startswith("[", at)
    if in_array:
        at = _skip_space(text, at + 1)
    try:
        more = not text.startswith("]", at) if in_array else at < len(text)
        while more:
            line, counted = line + text.count("\n", counted, at), at
            value, end = _decoder.raw_decode(text, at)
            if _size(text[at:end]) > limit:
                value = too_long(limit)
            yield line, Unreadable(TOO_DEEP) if _is_too_deep(text[at:end], value) else value
            at = _skip_space(text, end)
            more = text.startswith(",", at) if in_array else at < len(text)
            if in_array and more:
                at = _skip_space(text, at + 1)
        if in_array and text[at:].rstrip() != "]":
            raise json.JSONDecodeError("Expecting ',' or the array's final ']'", text, at)
    except json.JSONDecodeError as error:
        place = f"{name}:{error.lineno}"
        raise InputError(
            f"{place}: not valid JSON at column {error.colno}: {_cause(error)}"
        ) from None
    except ValueError as error:
        raise InputError(f"{name}:{line}: not valid JSON: {error}") from None
    except RecursionError:
        raise InputError(f"{name}:{line}: {TOO_DEEP}") from None


def _skip_space(text: str, at: int) -> int:
    match = _SPACE.match(text, at)
    return match.end() if match else at


def _cause(error: json.JSONDecodeError) -> str:
    return error.msg.removesuffix(" at").removesuffix(" starting")


def _size(text: str) -> int:
    return len(text.rstrip("\n").encode(errors="replace"))


def _is_too_deep(text: str, value: object) -> bool:
    if text.count("{") + text.count("[") <= MAX_DEPTH:
        return False
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
    return any(isinstance(item, dict | list) for item in level)
