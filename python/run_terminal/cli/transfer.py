"""`export` and `import`: move a ledger between stores, with its history."""

import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import click

from ..contract.errors import ContractError
from ..contract.json_value import json_text
from ..files.limits import MAX_LEDGER_ROW_BYTES, InputError
from ..files.rows import display_name, read_rows
from ..files.schemas import Fault
from ..ledger.errors import LedgerError
from ..ledger.opening import open_ledger
from .output import FAULTS_FOUND, complain, json_option, say, say_json
from .progress import track
from .row_checks import check_row


@click.command()
@click.argument("ledger")
@click.option("-o", "--output", metavar="FILE", help="A new file, instead of standard output.")
def export(ledger: str, output: str | None) -> None:
    """Write every run with its history, as JSON Lines."""
    with open_ledger(ledger, read_only=True) as opened:
        rows = track(opened.export_rows(), "exporting", "runs")
        if output:
            _write_new_file(rows, output)
        elif sys.stdout.isatty():
            say_json(rows)
        else:
            _write(rows, sys.stdout)


def _write_new_file(rows: Iterable[object], name: str) -> None:
    path = Path(name)
    try:
        file = path.open("x", encoding="utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None
    try:
        with file:
            _write(rows, file)
    except BaseException:
        path.unlink()  # Half an export would pass for a whole one.
        raise


def _write(rows: Iterable[object], file: TextIO) -> None:
    file.writelines(f"{json_text(row)}\n" for row in rows)


@click.command("import")
@click.argument("ledger")
@click.argument("file")
@json_option
def import_(ledger: str, file: str, as_json: bool) -> None:
    """Store the runs of an export: all of them or none, and never over a different ending."""
    name = display_name(file)
    numbered = iter(track(read_rows(file, limit=MAX_LEDGER_ROW_BYTES), name))
    first = list(islice(numbered, 1))  # So that an unreadable file creates no ledger.
    line, row = 0, object()

    def rows() -> Iterator[object]:
        nonlocal line, row
        for line, row in chain(first, numbered):  # noqa: B007
            yield row

    with open_ledger(ledger) as opened:
        try:
            counts = opened.import_rows(rows())
        except ContractError as error:
            faults = check_row(row, "ledger-row") or [Fault.from_error(error)]
            complain(*(f"{name}:{line}: {fault}" for fault in faults), "nothing was imported")
            sys.exit(FAULTS_FOUND)
        except LedgerError as error:
            if error.code != "import_conflict":
                raise
            complain(str(error), "nothing was imported")
            sys.exit(FAULTS_FOUND)
    if as_json:
        say_json([counts])
    else:
        say(", ".join(f"{count:,} {what}" for what, count in counts.items()))
