"""A model's calls of tools, and their results, made fit for a run's events.

Whatever a framework takes must pass here too, so nothing is refused for its form.
"""

import json
from dataclasses import asdict, dataclass, field, is_dataclass
from typing import Any

from ..contract.errors import ContractError
from ..contract.json_value import MAX_VALUE, check_json, json_text, read_json
from ..contract.text import MAX_ID, storable

_MOST_TEXT = MAX_VALUE // 8  # Its JSON fits into an event, however it is escaped.


@dataclass(slots=True)
class ToolCall:
    id: str = ""
    name: str = ""
    pieces: list[str] = field(default_factory=list)  # Of its arguments' JSON.
    is_running: bool = False  # It began before its call had ended.
    is_announced: bool = False

    def input(self) -> object:
        """Arguments that are not JSON, or are too long for an event, are given as text."""
        text = "".join(self.pieces) or "{}"
        try:
            value = read_json("input", text)
        except ContractError:
            return text[:_MOST_TEXT]
        return value if len(json_text(value)) <= MAX_VALUE else text[:_MOST_TEXT]

    def is_whole(self) -> bool:
        try:
            read_json("input", "".join(self.pieces))
        except ContractError:
            return False
        return True


def as_id(given: object) -> str:
    return storable(str(given or "unknown"), MAX_ID)


def as_json(value: object) -> object:
    try:
        plain = json.loads(json.dumps(value, default=_plainer, skipkeys=True))
        check_json("value", plain)
    except (ValueError, TypeError, RecursionError):
        return str(value)
    return plain


def _plainer(value: Any) -> object:
    if isinstance(value, type):
        return str(value)
    if hasattr(value, "model_dump"):
        return value.model_dump()
    return asdict(value) if is_dataclass(value) else str(value)  # type: ignore[arg-type]
