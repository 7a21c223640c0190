"""Builds plain values from PyYAML's events, within the limits.

PyYAML's own constructor follows YAML 1.1, where `no` is false, `007` is 7 and `12:30` is 750, and
it lets a repeated key replace the first in silence. Here only JSON's literals are typed.
"""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, NoReturn

import yaml

from .limits import MAX_ALIAS_EXPANSION, MAX_DEPTH, MEBIBYTE, TOO_DEEP, InputError

_NULLS = ("", "~", "null", "Null", "NULL")
_LITERAL = re.compile(
    r"true|false|-?(0|[1-9][0-9]{0,308})(\.[0-9]+)?([eE][+-]?[0-9]{1,3})?", re.IGNORECASE | re.ASCII
)


def parse_items(name: str, text: str, *, typed: bool = True) -> Iterator[tuple[int, object]]:
    """Each item of a top-level list, or else each document, with the line where it starts.

    Without `typed`, every scalar but null is the text that was written.
    """
    try:
        yield from _Builder(name, text, typed).items()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{name}:{line}: not valid YAML: {error.problem}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{name}:{line}: not valid YAML: {error.reason}") from None
    except (ValueError, OverflowError):
        raise InputError(f"{name}: not valid YAML: an escape names no character") from None


class _Builder:
    def __init__(self, name: str, text: str, typed: bool) -> None:
        self._name = name
        self._typed = typed
        # Not libyaml, which refuses an escaped lone surrogate.
        self._events: Iterator[Any] = yaml.parse(text, yaml.SafeLoader)
        self._anchors: dict[str, tuple[object, int, int]] = {}
        self._size = 0  # of all values so far, as if aliases were written out
        self._expansion = 0  # the part of that size that aliases added
        self._deepest = 0

    def items(self) -> Iterator[tuple[int, object]]:
        for event in self._events:
            if isinstance(event, yaml.SequenceStartEvent):
                for item in self._children():
                    yield item.start_mark.line + 1, self._value(item, 1)
            elif isinstance(event, yaml.NodeEvent):
                line = event.start_mark.line + 1  # type: ignore[union-attr]
                if (document := self._value(event, 1)) is not None:
                    yield line, document

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _value(self, event: Any, depth: int) -> object:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        size_before, deepest_before, self._deepest = self._size, self._deepest, depth - 1
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
        else:
            self._reach(event, depth)
            if isinstance(event, yaml.SequenceStartEvent):
                value = [self._value(child, depth + 1) for child in self._children()]
            else:
                value = self._mapping(depth)
        self._size += 1
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - size_before, self._deepest - depth)
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _alias(self, event: Any, depth: int) -> object:
        if event.anchor not in self._anchors:
            self._refuse(event, f"the alias *{event.anchor} has no finished anchor before it")
        value, size, height = self._anchors[event.anchor]
        self._reach(event, depth + height)
        self._size += size
        self._expansion += size
        if self._expansion > MAX_ALIAS_EXPANSION:
            limit = MAX_ALIAS_EXPANSION // MEBIBYTE
            self._refuse(event, f"aliases expand to more than the limit of {limit} MiB")
        return value

    def _scalar(self, event: Any) -> object:
        text: str = event.value
        self._size += len(text)
        if event.style or event.tag == "tag:yaml.org,2002:str":
            # As in JSON, two escaped halves of a UTF-16 pair are one character.
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        if text in _NULLS:
            return None
        value = json.loads(text.lower()) if self._typed and _LITERAL.fullmatch(text) else text
        return text if value in (math.inf, -math.inf) else value

    def _mapping(self, depth: int) -> dict[str, object]:
        own: dict[str, object] = {}
        for key in self._children():
            if not isinstance(key, yaml.ScalarEvent):
                self._refuse(key, "a key must be plain text")
            if key.value in own:
                self._refuse(key, f"the key {key.value!r} is repeated (is a '-' missing?)")
            self._size += len(key.value)
            own[key.value] = self._value(next(self._events), depth + 1)
        merged = own.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict):
                self._refuse(key, "<< must be given a mapping")
            own = base | own
        return own

    def _reach(self, event: Any, depth: int) -> None:
        if depth > MAX_DEPTH:
            self._refuse(event, TOO_DEEP)
        self._deepest = max(self._deepest, depth)

    def _refuse(self, event: Any, cause: str) -> NoReturn:
        raise InputError(f"{self._name}:{event.start_mark.line + 1}: {cause}")
