"""`stop`, `recover`, `prune`, `erase` and `migrate`: change a ledger that already exists."""

import sys
from datetime import datetime

import click

from ..contract.text import quote
from ..ledger.errors import LedgerError
from ..ledger.opening import FORMAT, open_ledger
from ..views.actions import stop_key, stop_run
from ..views.filters import run_named
from ..views.runs import counted
from .option_types import EXACT_TIME_OR_AGE, tags_option
from .output import FAULTS_FOUND, complain, json_option, say, say_json
from .run_tables import say_runs


@click.command()
@click.argument("ledger")
@click.argument("run_id", required=False)
@click.option("--key", help="Stop this key's open runs, instead of one run.")
@click.option("--detail", help="A few words on why.")
@json_option
def stop(
    ledger: str, run_id: str | None, key: str | None, detail: str | None, as_json: bool
) -> None:
    """Stop a run, in whichever process owns it, and show the ending that it now has."""
    if (run_id is None) == (key is None):
        raise click.UsageError("give either a RUN_ID or --key")
    with open_ledger(ledger, create=False) as opened:
        if run_id is not None:
            found = run_named(opened, run_id)
            if not found and opened.runs(key=run_id, limit=1):
                raise click.UsageError(f"{quote(run_id)} is a key, not a run: use --key")
            had_ended = bool(found and found.sealed)
            records = [stop_run(opened, found.run_id if found else run_id, detail)]
        elif key is not None:
            had_ended, records = False, stop_key(opened, key, detail)
    if not records:
        complain(f"no open run has the key {quote(key)}")
        return
    say_runs(records, as_json)
    for record in records:
        if had_ended or (record.terminal and record.terminal.source != "external"):
            complain(f"{quote(record.run_id)} already had its ending, which stands")
        elif record.started_at is None:
            complain(
                f"no such run has started: {quote(record.run_id)}",
                "if it does start, it stops at once; `prune --unstarted` clears such rows away",
            )


@click.command()
@click.argument("ledger")
@json_option
def recover(ledger: str, as_json: bool) -> None:
    """Seal the runs whose owner's lease ran out, and list them."""
    errors: list[LedgerError] = []
    with open_ledger(ledger, create=False) as opened:
        records = opened.recover(errors.append)
    if records:
        say_runs(records, as_json)
    complain(*map(str, errors), f"recovered {counted(len(records), 'run')}")
    if errors:
        sys.exit(FAULTS_FOUND)


@click.command()
@click.argument("ledger")
@click.option(
    "--before",
    type=EXACT_TIME_OR_AGE,
    metavar="TIME",
    required=True,
    help="A time with its offset, or an age such as 30d.",
)
@click.option(
    "--unstarted", is_flag=True, help="Also the runs that were signalled but never started."
)
@json_option
def prune(ledger: str, before: datetime, unstarted: bool, as_json: bool) -> None:
    """Delete the runs that were sealed before a time, and owe no delivery."""
    with open_ledger(ledger, create=False) as opened:
        pruned = opened.prune(before, unstarted=unstarted)
    if as_json:
        say_json([{"pruned": pruned}])
    else:
        say(f"pruned {counted(pruned, 'run')}")


@click.command()
@click.argument("ledger")
@click.option("--key", help="The runs with this key.")
@tags_option(
    help="The runs with this tag. May be repeated, and a run must then have them all.",
)
@json_option
def erase(ledger: str, key: str | None, tags: dict[str, str], as_json: bool) -> None:
    """Stop a user's runs and delete their texts. Their ids, endings and usage stay."""
    if key is None and not tags:
        raise click.UsageError("give --key or --tag, to say whose runs to erase")
    with open_ledger(ledger, create=False) as opened:
        erased = opened.erase(key=key, tags=tags)
    if as_json:
        say_json([{"erased": erased}])
    else:
        say(f"erased {counted(erased, 'run')}")


@click.command()
@click.argument("ledger")
def migrate(ledger: str) -> None:
    """Bring a ledger of an earlier release up to date. Drain that release's processes first."""
    open_ledger(ledger, create=False).close()
    say(f"the ledger has format {FORMAT}")
