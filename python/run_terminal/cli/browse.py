"""`runs` and `now`: list a ledger's runs, and change nothing."""

from typing import Any

import click

from ..contract.outcome import REASONS
from ..ledger.model.fields import DELIVERY_STATES
from ..ledger.opening import open_ledger
from ..ledger.ops.filters import STATUS_FILTERS
from ..ledger.ops.queries import GROUPS
from ..views.failures import failures
from ..views.filters import read_filters
from ..views.open_runs import STUCK_AFTER, open_runs
from ..views.runs import counted, duration
from .option_types import SECONDS, TIME_OR_AGE, tags_option
from .output import json_option, say, say_json, say_table
from .run_tables import say_runs
from .show import find_run
from .summaries import ORDERS, say_failures, say_groups, say_total

_TABLE_LIMIT = 50


def _choice(words: tuple[str, ...]) -> "click.Choice[str]":
    return click.Choice(words, case_sensitive=False)


@click.command()
@click.argument("ledger")
@click.option("--status", type=_choice(STATUS_FILTERS), multiple=True, help="May be repeated.")
@click.option("--reason", type=_choice(REASONS), multiple=True, help="May be repeated.")
@click.option("--ending", multiple=True, help="Such as stopped or idle_timeout. May be repeated.")
@click.option("--detail", help="Only the runs whose ending has this whole detail.")
@click.option("--code", help="Only the runs with this code, such as rate_limited.")
@tags_option(help="May be repeated.")
@click.option("--key", help="Only the runs with this key, or with the key of this run.")
@click.option("--parent", metavar="RUN_ID", help="Only this run's children.")
@click.option("--owner", help="Only the runs of the supervisor with this name.")
@click.option("--model", help="Only the runs that used this model.")
@click.option("--delivery", type=_choice(DELIVERY_STATES))
@click.option(
    "--since", type=TIME_OR_AGE, metavar="TIME", help="Such as 2h, today or 14:00, in UTC."
)
@click.option("--until", type=TIME_OR_AGE, metavar="TIME", help="Only the runs created before it.")
@click.option("--sealed/--open", default=None, help="Only sealed runs, or only open ones.")
@click.option("--started/--unstarted", default=None, help="A stop may come ahead of its run.")
@click.option("--silent-for", type=SECONDS, metavar="SECONDS", help="Only open runs this silent.")
@click.option(
    "--unfinished-tools",
    flag_value=True,
    default=None,
    help="Only the runs that ended with a call that may have taken effect.",
)
@click.option(
    "--before", metavar="RUN_ID", help="The page before the one that began with this run."
)
@click.option("--with-output", is_flag=True, help="Also each run's output, if that was kept.")
@click.option("--limit", type=click.IntRange(0), help=f"The newest N. [table: {_TABLE_LIMIT}]")
@click.option("--counts", "only_counts", is_flag=True, help="Only the counts by status and source.")
@click.option(
    "--by",
    metavar="GROUP",
    multiple=True,
    help=f"Only counts, durations and tokens, by {', '.join(GROUPS)} or tag:NAME. May be repeated.",
)
@click.option("--sort", type=_choice(tuple(ORDERS)), help="With --by: which groups come first.")
@click.option("--failures", "only_failures", is_flag=True, help="Only failures, by code.")
@json_option
def runs(
    ledger: str,
    before: str | None,
    with_output: bool,
    limit: int | None,
    only_counts: bool,
    by: tuple[str, ...],
    sort: str | None,
    only_failures: bool,
    as_json: bool,
    **filters: Any,
) -> None:
    """List a ledger's runs, with counts by status and source, and their tokens in all."""
    if sort and not by:
        raise click.UsageError("--sort orders groups, so it needs --by")
    if only_failures and (by or only_counts):
        raise click.UsageError("--failures has its own groups, so it takes no --by or --counts")
    if limit is None and not (as_json or by):
        limit = _TABLE_LIMIT
    filters = {name: value for name, value in filters.items() if value != ()}  # Flags left out.
    with open_ledger(ledger, read_only=True) as opened:
        filters = read_filters(opened, filters)
        filters["before"] = None if before is None else find_run(opened, before)
        if by:
            by = tuple(name.strip() for name in ",".join(by).split(","))
            groups = sorted(opened.summary(by, **filters), key=ORDERS[sort or "runs"], reverse=True)
            say_groups(groups[:limit], by, as_json)
            return
        if only_failures:
            say_failures(failures(opened, limit, **filters), as_json)
            return
        if not only_counts:
            records = opened.runs(limit=limit, with_outcomes=with_output, **filters)
            say_runs(records, as_json, with_output)
            if as_json:
                return
        counts = opened.counts(**filters)
        totals = [] if as_json else opened.summary([], **filters)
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
    for whole in totals:
        say_total(whole)


@click.command()
@click.argument("ledger")
@click.option(
    "--stuck-after", type=SECONDS, metavar="SECONDS", help=f"Of silence. [default: {STUCK_AFTER:g}]"
)
@click.option("--limit", type=click.IntRange(0), help=f"The first N. [table: {_TABLE_LIMIT}]")
@json_option
def now(ledger: str, stuck_after: float | None, limit: int | None, as_json: bool) -> None:
    """List the open runs with their owner, phase and silence, the stuck ones first."""
    if limit is None and not as_json:
        limit = _TABLE_LIMIT
    with open_ledger(ledger, read_only=True) as opened:
        found = open_runs(opened, stuck_after or STUCK_AFTER, limit)
        total = sum(runs for *_, runs in opened.counts(sealed=False, started=True))
    if as_json:
        say_json(
            each.record.to_dict() | {"silent_ms": each.silent_ms, "trouble": each.trouble}
            for each in found
        )
        return
    rows = (
        (run.run_id, run.key, run.owner, run.phase, duration(age), duration(silence), trouble)
        for run, silence, age, trouble in found
    )
    say_table(("RUN", "KEY", "OWNER", "PHASE", "AGE", "SILENT", "TROUBLE"), rows)
    if limit == len(found) < total:
        say(f"({len(found):,} of {counted(total, 'run')}; --limit shows more)")
