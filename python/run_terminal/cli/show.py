"""`show`: all that a ledger has about one run."""

import click

from ..contract.text import quote
from ..contract.times import format_time
from ..files.limits import InputError
from ..ledger.ledger import Ledger
from ..ledger.model.record import RunRecord
from ..ledger.opening import open_ledger
from ..views import explain
from ..views.filters import run_named
from ..views.runs import descendants, duration, facts
from ..views.story import Story, explain_change, story_of
from ..views.tools import ToolUse
from .events import EventPrinter
from .output import json_option, say, say_json, say_table, say_text
from .run_tables import ending, output_keys


@click.command()
@click.argument("ledger")
@click.argument("run_id")
@json_option
def show(ledger: str, run_id: str, as_json: bool) -> None:
    """Show one run: why each signal won or lost; its owners, tools, children and output."""
    with open_ledger(ledger, read_only=True) as opened:
        story = story_of(opened, record := find_run(opened, run_id))
        history, tree = opened.history(record.run_id), list(descendants(opened, record.run_id))
    events, extras = story.events, output_keys(story.outcome)
    output, is_cut = extras.get("output"), extras.get("output_cut")
    if as_json:
        extras |= {"events": [event.to_dict() for event in events]} if events else {}
        extras |= {"descendants": [each.to_dict() for _, each in tree]} if tree else {}
        steps = [step.to_dict() for step in explain.explain_fold(history)]
        say_json([record.to_dict() | extras | _story_keys(story) | {"history": steps}])
        return
    _say_facts(story)
    say("")
    say_table(explain.HEADER, (step.cells() for step in story.signals))
    if story.owners:
        say("")
        rows = ((format_time(each.at), explain_change(each)) for each in story.owners)
        say_table(("AT", "CHANGE OF OWNER"), rows)
    if story.tools:
        say("")
        say_table(
            ("CALL", "TOOL", "BEGAN", "FATE"), ([*_tool(each).values()] for each in story.tools)
        )
    if tree:
        say("")
        say(record.run_id)
    for branch, child in tree:
        took = duration(child.duration_ms)
        say(
            f"{branch}{child.run_id}: " + ", ".join(filter(None, (ending(child), child.code, took)))
        )
    if events:
        say("")
        say("events")
        printer = EventPrinter()
        for event in events:
            printer.show(event)
        printer.end_line()
    if output is not None:
        say("")
        say("output, of which only the beginning was kept" if is_cut else "output")
        say_text(output, margin="│ ")  # So that no line of it can pass for one of ours.


def find_run(ledger: Ledger, run_id: str) -> RunRecord:
    if record := run_named(ledger, run_id):
        return record
    raise InputError(f"the ledger has no run {quote(run_id)}")


def _story_keys(story: Story) -> dict[str, object]:
    keys = {
        "before": story.before,
        "after": story.after,
        "superseded_by": story.superseded_by,
        "owners": [each._asdict() | {"at": format_time(each.at)} for each in story.owners],
        "tools": list(map(_tool, story.tools)),
    }
    return {name: value for name, value in keys.items() if value}


def _tool(use: ToolUse) -> dict[str, object]:
    return use._asdict() | {"began_at": use.began_at and format_time(use.began_at)}


def _say_facts(story: Story) -> None:
    record = story.record
    key = "" if record.key is None else f", key {record.key}"
    say(f"{record.run_id}: {ending(record)}{key}")
    if story.trouble:
        say(story.trouble)
    for name, fact in facts(record).items():
        error = f", {record.delivery_error}" if name == "delivery" and record.delivery_error else ""
        say(f"{name:<10} {fact}{error}")
    links = {"previous": story.before, "next": story.after, "superseded": story.superseded_by}
    for name, run_id in links.items():
        if run_id:
            say(f"{name:<10} {'by ' if name == 'superseded' else ''}{run_id}")
