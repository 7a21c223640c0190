"""Keeps users' text from acting on the terminal or the document that shows it."""

import json
import re

# Controls, line separators, the marks that reorder text, surrogates, and what XML forbids.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def harmless(text: str) -> str:
    """The text on one line, with each unsafe character written as a JSON escape."""
    return _UNSAFE.sub(lambda match: json.dumps(match[0])[1:-1], text)


def json_line(value: object) -> str:
    return harmless(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
