"""`run-terminal validate`: could both SDKs read every stored row?"""

import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import click

from ..contract.redact import redact
from ..contract.text import quote
from ..files.display import readable
from ..files.limits import MAX_LEDGER_ROW_BYTES, MAX_ROW_BYTES, InputError, Unreadable
from ..files.rows import SQLITE_HEADER, display_name, read_rows
from ..files.schemas import Fault
from ..ledger.errors import LedgerError
from ..ledger.opening import open_ledger
from ..ledger.stores import target as ledger_target
from ..views.runs import counted
from .links import Links
from .output import FAULTS_FOUND, UNUSABLE, complain, json_option, say, say_json
from .progress import track
from .row_checks import READERS, FieldCheck, FieldHint, check_row, is_exported_run
from .user_table import read_column

PlacedRows = Iterable[tuple[object, object]]


@click.command()
@click.argument("targets", metavar="TARGET...", nargs=-1, required=True)
@click.option("--field", metavar="PATH", help="Check this dotted path in your own rows.")
@click.option("--table", help="Check your own table, with --column.")
@click.option("--column", help="The column of --table that holds JSON.")
@click.option("--as", "schema", type=click.Choice(list(READERS)), help="What each row must be.")
@json_option
def validate(
    targets: tuple[str, ...],
    field: str | None,
    table: str | None,
    column: str | None,
    schema: str | None,
    as_json: bool,
) -> None:
    """Check stored terminals and ledgers, and report each bad row.

    A TARGET is a file of terminals or ledger rows (JSON Lines, .json or .yaml; - is standard
    input), a SQLite database, or a postgresql:// URL. Nothing is written.
    """
    if (table is None) != (column is None):
        raise click.UsageError("--table and --column go together")
    status = 0
    for target in targets:
        try:
            name, rows = _open(target, table, column, field, schema)
            nested = FieldCheck(field or "") if field or table else None
            hint = FieldHint(schema)
            with closing(Links()) as links:
                total, bad = _check_rows(name, rows, nested, schema, hint, links, as_json)
                loose = links.count_loose()
            if nested and field and not nested.found:
                raise InputError(f"{name}: {nested.why_not_found()}")
        except (InputError, LedgerError) as error:
            complain(f"run-terminal: {error}")
            status = UNUSABLE
            continue
        if not total:
            complain(f"{name}: warning: no rows, so nothing was checked")
            continue
        summary = f"{name}: {counted(total, 'row')}, {f'{bad:,} bad' if bad else 'all valid'}"
        if nested and nested.empty:
            summary += f", {nested.empty:,} with no value to check"
        if loose:
            summary += f", with {counted(loose, 'link')} to runs that are pruned or elsewhere"
        if as_json:
            complain(summary)
        else:
            say(summary)
        if hint.path and hint.path != field:
            complain(f"{name}: to check the nested value, use --field {shlex.quote(hint.path)}")
        status = max(status, FAULTS_FOUND if bad else 0)
    sys.exit(status)


def _open(
    target: str, table: str | None, column: str | None, field: str | None, schema: str | None
) -> tuple[str, PlacedRows]:
    is_url = ledger_target.is_postgres(target)
    name = ledger_target.display_name(target) if is_url else display_name(target)
    if table is not None and column is not None:
        return f"{name}:{table}", read_column(target, table, column)
    if not (is_url or _is_sqlite(Path(target))):
        limit = MAX_LEDGER_ROW_BYTES if schema == "ledger-row" else MAX_ROW_BYTES
        return name, read_rows(target, limit=limit)
    if field:
        raise InputError(f"{name}: in a database, --field needs --table and --column")
    return name, _ledger_rows(target)


def _is_sqlite(path: Path) -> bool:
    if path.suffix.lower() in (".db", ".sqlite", ".sqlite3"):
        return True
    if not path.is_file():  # Reading from a pipe would use up its first bytes.
        return False
    with path.open("rb") as file:
        return file.read(len(SQLITE_HEADER)) == SQLITE_HEADER.encode()


def _ledger_rows(target: str) -> Iterator[tuple[object, object]]:
    damaged: list[LedgerError] = []

    def report_damage() -> Iterator[tuple[object, object]]:
        yield from ((None, Unreadable(str(error))) for error in damaged)
        damaged.clear()

    with open_ledger(target, read_only=True) as ledger:
        for row in ledger.export_rows(on_error=damaged.append):
            yield from report_damage()
            yield row["run_id"], row
    yield from report_damage()


def _check_rows(
    name: str,
    rows: PlacedRows,
    nested: FieldCheck | None,
    schema: str | None,
    hint: FieldHint,
    links: Links,
    as_json: bool,
) -> tuple[int, int]:
    total = bad = 0
    check = nested or check_row
    may_be_an_export = not nested and schema in (None, "ledger-row")
    for place, row in track(rows, name):
        total += 1
        if faults := check(row, schema):
            bad += 1
            hint.consider(row, faults)
            for fault in faults:
                _report(name, place, fault, as_json)
        if may_be_an_export and is_exported_run(row):
            links.add(place, row, is_valid=not faults)
    for place, of_one_row in groupby(links.faults(), itemgetter(0)):
        bad += 1
        for _, fault in of_one_row:
            _report(name, place, fault, as_json)
    return total, bad


def _report(name: str, place: object, fault: Fault, as_json: bool) -> None:
    if not as_json:
        say(f"{name}: {fault}" if place is None else f"{name}:{place}: {fault}")
        return
    value = redact(fault.value) if isinstance(fault.value, str) else fault.value
    if not isinstance(value, str | int | None):
        value = quote(value)
    where = {"file": name, "line" if isinstance(place, int) else "row": place}
    cause = readable(fault.cause)
    say_json([where | {"field": fault.field or None, "value": value, "cause": cause}])
