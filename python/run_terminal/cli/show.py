"""`show`: all that a ledger has about one run."""

import click

from ..contract.text import quote
from ..files.limits import InputError
from ..ledger.ledger import Ledger
from ..ledger.model.record import RunRecord
from ..ledger.opening import open_ledger
from ..views import explain
from ..views.runs import descendants, duration, facts
from .events import EventPrinter
from .output import json_option, say, say_json, say_table, say_text
from .run_tables import ending, output_keys


@click.command()
@click.argument("ledger")
@click.argument("run_id")
@json_option
def show(ledger: str, run_id: str, as_json: bool) -> None:
    """Show one run: why each signal won, lost or came late; its children, events and output."""
    with open_ledger(ledger, read_only=True) as opened:
        record, history = find_run(opened, run_id), opened.history(run_id)
        outcome, tree = opened.outcome(run_id), list(descendants(opened, run_id))
        events = [event for event in opened.events(run_id) if event.type != "end"]
    steps, extras = list(explain.explain_fold(history)), output_keys(outcome)
    output, is_cut = extras.get("output"), extras.get("output_cut")
    if as_json:
        extras |= {"events": [event.to_dict() for event in events]} if events else {}
        extras |= {"descendants": [each.to_dict() for _, each in tree]} if tree else {}
        say_json([record.to_dict() | extras | {"history": [step.to_dict() for step in steps]}])
        return
    _say_facts(record)
    say("")
    say_table(explain.HEADER, (step.cells() for step in steps))
    if tree:
        say("")
        say(run_id)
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
    if record := ledger.get(run_id):
        return record
    raise InputError(f"the ledger has no run {quote(run_id)}")


def _say_facts(record: RunRecord) -> None:
    key = "" if record.key is None else f", key {record.key}"
    say(f"{record.run_id}: {ending(record)}{key}")
    for name, fact in facts(record).items():
        error = f", {record.delivery_error}" if name == "delivery" and record.delivery_error else ""
        say(f"{name:<10} {fact}{error}")
