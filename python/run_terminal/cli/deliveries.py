"""`deliveries`: list, retry and discard the deliveries that were parked."""

import sys
from collections.abc import Callable

import click

from ..contract.text import quote
from ..contract.times import format_time
from ..ledger.ledger import Ledger
from ..ledger.opening import open_ledger
from .output import FAULTS_FOUND, complain, json_option, say, say_json, say_table

_all_option = click.option("--all", "takes_all", is_flag=True, help="Every parked delivery.")


@click.group()
def deliveries() -> None:
    """List, retry or discard parked deliveries."""


@deliveries.command("list")
@click.argument("ledger")
@json_option
def list_(ledger: str, as_json: bool) -> None:
    """List the parked deliveries, oldest first."""
    with open_ledger(ledger, read_only=True) as opened:
        parked = opened.runs(delivery="parked")
    if as_json:
        say_json(run.to_dict() for run in parked)
        return
    rows = (
        (
            run.run_id,
            run.key,
            run.status,
            format_time(run.created_at),
            run.attempts,
            run.delivery_error,
        )
        for run in parked
    )
    say_table(("RUN", "KEY", "STATUS", "CREATED", "ATTEMPTS", "LAST ERROR"), rows)


@deliveries.command()
@click.argument("ledger")
@click.argument("run_ids", nargs=-1)
@_all_option
@json_option
def retry(ledger: str, run_ids: tuple[str, ...], takes_all: bool, as_json: bool) -> None:
    """Make parked deliveries due again."""
    _unpark(ledger, run_ids, takes_all, as_json, Ledger.retry_delivery, "owed")


@deliveries.command()
@click.argument("ledger")
@click.argument("run_ids", nargs=-1)
@_all_option
@json_option
def discard(ledger: str, run_ids: tuple[str, ...], takes_all: bool, as_json: bool) -> None:
    """Give parked deliveries up. Their runs can then be pruned."""
    _unpark(ledger, run_ids, takes_all, as_json, Ledger.discard_delivery, "discarded")


def _unpark(
    ledger: str,
    run_ids: tuple[str, ...],
    takes_all: bool,
    as_json: bool,
    act: Callable[[Ledger, str], bool],
    state: str,
) -> None:
    if bool(run_ids) == takes_all:
        raise click.UsageError("give either RUN_IDS or --all")
    missed = []
    with open_ledger(ledger, create=False) as opened:
        for run_id in run_ids or [run.run_id for run in opened.runs(delivery="parked")]:
            if not act(opened, run_id):
                missed.append(run_id)
            elif as_json:
                say_json([{"run_id": run_id, "delivery": state}])
            else:
                say(f"{run_id}: {state}")
    if missed:
        complain(*(f"{quote(run_id)} has no parked delivery" for run_id in missed))
        sys.exit(FAULTS_FOUND)
