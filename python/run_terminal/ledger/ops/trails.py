"""Reads a run's place in its chat, its changes of owner and its marks of tools (OPERATOR-11)."""

from collections.abc import Iterator
from typing import Any

from ...contract.times import format_time, from_milliseconds
from ..model.journal import Entry
from ..stores.store import Ask
from .rows import to_entries, to_values


def read_trail(ask: Ask, run_id: str) -> dict[str, Any] | None:
    answers = ask("read", ("trail", {"run_id": run_id}), ("marks", {"run_id": run_id}))
    if not answers["trail"]:
        return None
    [row], journal = answers["trail"], to_entries(answers["marks"])
    released = [each.value for each in journal if each.type == "tool_released"]
    return {
        "input": next(iter(to_values(run_id, [row["input"]])), None),
        "before": row["run_before"],
        "after": row["run_after"],
        "superseded_by": row["superseded_by"],
        "owners": list(_changes_of_owner(journal)),
        "tools": [
            _when(each) | {"id": each.value, "released": each.number in released}
            for each in journal
            if each.type in ("tool", "untold_tool")
        ],
    }


def _changes_of_owner(journal: list[Entry]) -> Iterator[dict[str, Any]]:
    owner = None
    for each in journal:
        if each.type == "options" and isinstance(each.value, dict):
            owner = each.value.get("owner")
        elif each.type in ("handed_over", "taken_over"):
            yield _when(each) | {"type": each.type, "from": owner, "to": each.value}
            owner = each.value


def _when(entry: Entry) -> dict[str, Any]:
    return {"at": format_time(from_milliseconds(entry.written_at)), "events": entry.events}
