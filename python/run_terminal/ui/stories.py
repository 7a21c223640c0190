"""The pages that tell what happened: in one run, and in the runs of a key."""

from itertools import islice
from typing import Any

from starlette.exceptions import HTTPException

from ..contract.checks import is_id
from ..contract.text import quote
from ..ledger.ledger import Ledger
from ..views.runs import descendants, facts
from ..views.story import conversation, story_of
from .lookup import MOST, find_run, get_run
from .query import Query, read_count
from .rendering import link
from .totals import total

_TURNS = 20


def run(ledger: Ledger, query: Query) -> dict[str, Any]:
    record = find_run(ledger, query.one("id", str) or "")
    story = story_of(ledger, record)
    tree = list(islice(descendants(ledger, record.run_id, MOST + 1), MOST + 1))
    end = min(query.one("events_to", read_count) or len(story.passages), len(story.passages))
    return {
        "is_live": not record.sealed or record.delivery in ("owed", "parked"),
        "run": record,
        "story": story,
        "facts": facts(record),
        "inputs": ledger.inputs(record.run_id),
        # A tree that is too large gives way to the newest children, and a link to the others.
        "tree": tree if len(tree) <= MOST else [],
        "children": ledger.runs(parent=record.run_id, limit=MOST)[::-1] if tree[MOST:] else [],
        "passages": story.passages[max(end - MOST, 0) : end],
        "earlier_passages": max(end - MOST, 0),
        "has_later_passages": end < len(story.passages),
    }


def chat(ledger: Ledger, query: Query) -> dict[str, Any]:
    """The key's latest turns, or those around the run `at`."""
    key, at = query.one("key", str) or "", get_run(ledger, query.one("at", str))
    if not (is_id(key) and ledger.runs(key=key, limit=1)):
        raise HTTPException(404, f"No run has the key {quote(key)}. Its runs may have been pruned.")
    at = at if at and at.key == key else None
    turns = conversation(ledger, key, _TURNS, _later_than(ledger, at.run_id) if at else None)
    return {
        "is_live": not all(each.record.sealed for each in turns),
        "key": key,
        "at": at and at.run_id,
        "turns": turns,
        "total": total(ledger, key=key),
    }


def _later_than(ledger: Ledger, run_id: str) -> str:
    for _ in range(_TURNS // 2):
        run_id = (ledger.trail(run_id) or {}).get("after") or run_id
    return run_id


def find(ledger: Ledger, query: Query) -> str:
    """The address of the run or the key that someone has pasted."""
    given = query.one("text", str) or ""
    for text in filter(is_id, (given, given.strip())):
        if ledger.get(text):
            return link("run", id=text)
        if ledger.runs(key=text, limit=1):
            return link("chat", key=text)
    hint = "This finds only a whole id or key. Runs has filters for tags, models and owners."
    raise HTTPException(404, f"No run has the id or the key {quote(given)}. {hint}")
