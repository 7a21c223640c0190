"""A model's calls of tools, and their results, made fit for a run's events.

Whatever a framework takes must pass here too, so nothing is refused for its form.
"""

import json
from dataclasses import asdict, dataclass, field, is_dataclass
from typing import Any

from ..contract.errors import ContractError
from ..contract.json_value import MAX_VALUE, check_json, check_size, json_text, read_json
from ..contract.part import Part
from ..contract.text import MAX_ID, storable, with_whole_pairs

_MOST_TEXT = MAX_VALUE // 8  # Its JSON fits into an event, however it is escaped.


@dataclass(slots=True)
class ToolCall:
    id: str = ""
    name: str = ""
    pieces: list[str] = field(default_factory=list)  # Of its arguments' JSON.
    is_running: bool = False  # It began before its call had ended.
    is_announced: bool = False
    is_unchecked: bool = False  # The framework has yet to check its input.
    note: Part | None = None  # What a screen is told of it beside its name and input.

    def input(self) -> object:
        """Arguments that an event cannot hold as a value are given as text."""
        text = with_whole_pairs("".join(self.pieces)) or "{}"
        try:
            return check_size("input", read_json("input", text))
        except ContractError:
            return text[:_MOST_TEXT]

    def is_whole(self) -> bool:
        try:
            read_json("input", "".join(self.pieces))
        except ContractError:
            return False
        return True


def as_id(given: object) -> str:
    return storable(str(given or "unknown"), MAX_ID)


def as_json(value: object) -> object:
    """A value that is too deep, or has a number that Node would round, is given as JSON text."""
    plain = _plain(value)
    try:
        check_json("value", plain)
    except ContractError:
        return json_text(plain)
    return plain


def as_json_text(value: object) -> str:
    return json_text(_plain(value))


def _plain(value: object) -> object:
    try:
        return json.loads(json.dumps(value, default=_plainer, skipkeys=True, allow_nan=False))
    except (ValueError, TypeError, RecursionError):
        return str(value)


def _plainer(value: Any) -> object:
    if isinstance(value, type):
        return str(value)
    if hasattr(value, "model_dump"):
        return value.model_dump()
    return asdict(value) if is_dataclass(value) else str(value)  # type: ignore[arg-type]
