"""`runs` and `show`: look into a ledger, and change nothing."""

from collections.abc import Iterable
from datetime import datetime

import click

from ..contract.text import quote
from ..contract.times import format_time
from ..files.limits import InputError
from ..ledger.filters import STATUS_FILTERS
from ..ledger.opening import open_ledger
from ..ledger.record import RunRecord
from . import explain
from .iso_time import TIME_OR_AGE
from .output import counted, json_option, say, say_json, say_table

_TABLE_LIMIT = 50


@click.command()
@click.argument("ledger")
@click.option("--status", type=click.Choice(STATUS_FILTERS, case_sensitive=False))
@click.option("--key", help="Only the runs with this key.")
@click.option("--since", type=TIME_OR_AGE, metavar="TIME", help="A time, or an age such as 2h.")
@click.option("--sealed/--open", default=None, help="Only sealed runs, or only open ones.")
@click.option("--limit", type=click.IntRange(0), help=f"The newest N. [table: {_TABLE_LIMIT}]")
@click.option("--counts", "only_counts", is_flag=True, help="Only the counts by status and source.")
@json_option
def runs(
    ledger: str,
    status: str | None,
    key: str | None,
    since: datetime | None,
    sealed: bool | None,
    limit: int | None,
    only_counts: bool,
    as_json: bool,
) -> None:
    """List a ledger's runs, with counts by status and source."""
    if limit is None and not as_json:
        limit = _TABLE_LIMIT
    with open_ledger(ledger, read_only=True) as opened:
        if not only_counts:
            records = opened.runs(status, key, since, sealed=sealed, limit=limit)
            say_runs(records, as_json)
            if as_json:
                return
        counts = opened.counts(status, key, since, sealed=sealed)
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


@click.command()
@click.argument("ledger")
@click.argument("run_id")
@json_option
def show(ledger: str, run_id: str, as_json: bool) -> None:
    """Show one run's timeline: each signal, and why it won, lost or came late."""
    with open_ledger(ledger, read_only=True) as opened:
        record, history = opened.get(run_id), opened.history(run_id)
    if record is None:
        raise InputError(f"the ledger has no run {quote(run_id)}")
    steps = list(explain.explain_fold(history))
    if as_json:
        say_json([record.to_dict() | {"history": [step.to_dict() for step in steps]}])
        return
    key = "" if record.key is None else f", key {record.key}"
    ending = f" ({explain.label(record.terminal)})" if record.terminal else ""
    say(f"{record.run_id}: {record.status or 'running'}{ending}{key}")
    for event, at in (
        ("started", record.started_at),
        ("sealed", record.sealed_at),
        ("lease ends", record.lease_expires_at),
    ):
        if at:
            say(f"{event:<11}{format_time(at)}")
    say("")
    say_table(explain.HEADER, (step.cells() for step in steps))


def say_runs(records: Iterable[RunRecord], as_json: bool) -> None:
    if as_json:
        say_json(record.to_dict() for record in records)
    else:
        header = ("RUN", "KEY", "STATUS", "TERMINAL", "SEALED", "CREATED", "DETAIL")
        say_table(header, map(_cells, records))


def _cells(record: RunRecord) -> list[object]:
    terminal = record.terminal
    return [
        record.run_id,
        record.key,
        record.status or "running",
        terminal and explain.label(terminal),
        "yes" if record.sealed else "no",
        format_time(record.created_at),
        terminal and terminal.detail,
    ]
