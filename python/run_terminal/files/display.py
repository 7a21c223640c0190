"""Keeps users' text from acting on the terminal or the document that shows it."""

import json
import re

# Controls, line separators, the marks that reorder text, surrogates, and what XML forbids.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_ESCAPE = re.compile(r"\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\u[0-9a-f]{4}|\\.")


def readable(message: str) -> str:
    """The SDK quotes values in ASCII, for logs. People get back each character that can be seen."""

    def unescape(escape: re.Match[str]) -> str:
        character = json.loads(f'"{escape[0]}"') if len(escape[0]) > 2 else ""
        return character if character.isprintable() and not character.isascii() else escape[0]

    return _QUOTED.sub(lambda quoted: _ESCAPE.sub(unescape, quoted[0]), message)


def harmless(text: str) -> str:
    """The text on one line, with each unsafe character written as a JSON escape."""
    return _UNSAFE.sub(lambda match: json.dumps(match[0])[1:-1], text)


def json_line(value: object) -> str:
    return harmless(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
