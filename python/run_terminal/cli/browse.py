"""`runs` and `show`: look into a ledger, and change nothing."""

from typing import Any

import click

from ..contract.outcome import REASONS
from ..contract.text import quote
from ..contract.times import format_time
from ..contract.usage import Usage
from ..files.display import harmless
from ..files.limits import InputError
from ..ledger.ledger import Ledger
from ..ledger.model.record import DELIVERY_STATES, RunRecord
from ..ledger.opening import open_ledger
from ..ledger.ops.filters import STATUS_FILTERS
from . import explain
from .events import EventPrinter
from .iso_time import TIME_OR_AGE
from .output import counted, json_option, say, say_json, say_table, say_text
from .run_tables import descendants, duration, ending, say_runs

_TABLE_LIMIT = 50


def _read_tags(_: object, __: object, pairs: tuple[str, ...]) -> dict[str, str]:
    tags: dict[str, str] = {}
    for name, equals, value in (pair.partition("=") for pair in pairs):
        if not equals:
            raise click.BadParameter(f"expected NAME=VALUE, got {quote(name)}")
        if tags.setdefault(name, value) != value:
            raise click.BadParameter(f"{quote(name)} is given twice, and a run has only one value")
    return tags


def _choice(words: tuple[str, ...]) -> "click.Choice[str]":
    return click.Choice(words, case_sensitive=False)


@click.command()
@click.argument("ledger")
@click.option("--status", type=_choice(STATUS_FILTERS), multiple=True, help="May be repeated.")
@click.option("--reason", type=_choice(REASONS), multiple=True, help="May be repeated.")
@click.option("--code", help="Only the runs with this code, such as rate_limited.")
@click.option(
    "--tag",
    "tags",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_read_tags,
    help="May be repeated.",
)
@click.option("--key", help="Only the runs with this key.")
@click.option("--parent", metavar="RUN_ID", help="Only this run's children.")
@click.option("--delivery", type=_choice(DELIVERY_STATES))
@click.option("--since", type=TIME_OR_AGE, metavar="TIME", help="A time, or an age such as 2h.")
@click.option("--until", type=TIME_OR_AGE, metavar="TIME", help="Only the runs created before it.")
@click.option("--sealed/--open", default=None, help="Only sealed runs, or only open ones.")
@click.option("--limit", type=click.IntRange(0), help=f"The newest N. [table: {_TABLE_LIMIT}]")
@click.option("--counts", "only_counts", is_flag=True, help="Only the counts by status and source.")
@click.option(
    "--by",
    metavar="GROUP",
    multiple=True,
    help="Only counts and durations, by status, source, reason, code or tag:NAME. May be repeated.",
)
@json_option
def runs(
    ledger: str,
    limit: int | None,
    only_counts: bool,
    by: tuple[str, ...],
    as_json: bool,
    **filters: Any,
) -> None:
    """List a ledger's runs, with counts by status and source."""
    if limit is None and not (as_json or by):
        limit = _TABLE_LIMIT
    with open_ledger(ledger, read_only=True) as opened:
        if by:
            by = tuple(",".join(by).split(","))
            _say_summary(opened.summary(by, **filters)[:limit], by, as_json)
            return
        if not only_counts:
            records = opened.runs(limit=limit, **filters)
            say_runs(records, as_json)
            if as_json:
                return
        counts = opened.counts(**filters)
    if as_json:
        say_json(dict(zip(("status", "source", "runs"), row, strict=True)) for row in counts)
        return
    if not only_counts:
        total = sum(count for *_, count in counts)
        if total > len(records):
            say(f"(the newest {len(records):,} of {counted(total, 'run')}; --limit shows more)")
        say("")
    rows = ((ended or "running", source, f"{count:,}") for ended, source, count in counts)
    say_table(("STATUS", "SOURCE", "RUNS"), rows)


def _say_summary(groups: list[dict[str, Any]], by: tuple[str, ...], as_json: bool) -> None:
    if as_json:
        say_json(groups)
        return
    header = (
        *(harmless(name.removeprefix("tag:").upper()) for name in by),
        "RUNS",
        "MEDIAN",
        "P95",
    )
    rows = (
        (
            *map(each.get, by),
            f"{each['runs']:,}",
            duration(each["median_ms"]),
            duration(each["p95_ms"]),
        )
        for each in groups
    )
    say_table(header, rows)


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
    steps, ended = list(explain.explain_fold(history)), outcome.to_dict() if outcome else {}
    output, is_cut = ended.get("output"), ended.get("output_cut")
    if as_json:
        extras: dict[str, object] = {} if output is None else {"output": output}
        extras |= {mark: True for mark in ("output_cut", "output_json") if mark in ended}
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


def _tokens(usage: Usage) -> str:
    parts = [
        f"{each.input_tokens:,} in and {each.output_tokens:,} out by {model}"
        for model, each in usage.by_model.items()
    ]
    unmeasured = [f"{counted(usage.unmeasured, 'call')} unmeasured"] if usage.unmeasured else []
    return "; ".join(parts + unmeasured)


def _say_facts(record: RunRecord) -> None:
    key = "" if record.key is None else f", key {record.key}"
    say(f"{record.run_id}: {ending(record)}{key}")
    times = {
        "started": record.started_at,
        "sealed": record.sealed_at,
        "lease ends": record.lease_expires_at,
    }
    attempts = counted(record.attempts, "attempt")
    facts = {name: at and format_time(at) for name, at in times.items()} | {
        "took": duration(record.duration_ms),
        "code": record.code,
        "tokens": _tokens(record.usage),
        "parent": record.parent,
        "tags": ", ".join(f"{name}={value}" for name, value in record.tags.items()),
        "delivery": record.delivery
        and ", ".join(filter(None, (record.delivery, attempts, record.delivery_error))),
    }
    for name, fact in facts.items():
        if fact:
            say(f"{name:<11}{fact}")
