"""`validate` against a plain jsonschema loop, and how `fold` grows."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from run_terminal import RunTerminal, open_ledger
from run_terminal.files.schemas import validator

from .contract import ROWS
from .figures import Figure, Stores
from .measuring import run_command, seconds

MILLION = 1_000_000
BASELINE_ROWS = 50_000


def measure(_: Stores) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "rows.jsonl"
        yield from _validate(file, "terminal", (ROWS[n % 24] for n in range(MILLION)))
        yield from _validate(file, "ledger-row", _ledger_rows())
        tenth, _ = run_command("fold", "--json", _write(file, _observations(MILLION // 10)))
        whole, peak = run_command("fold", "--json", _write(file, _observations(MILLION)))
    yield Figure("`fold`, a million rows against 100,000", "s", whole, tenth, at_most=12)
    yield Figure("`fold`, a million rows, peak memory", "MB", peak)


def _validate(file: Path, schema: str, rows: Iterable[object]) -> Iterator[Figure]:
    time, peak = run_command("validate", _write(file, rows))
    check = validator(schema).validate
    with file.open() as lines:
        plain = seconds(lambda: [check(json.loads(line)) for line in islice(lines, BASELINE_ROWS)])
    what = f"`validate`, a million {schema.replace('-', ' ')}s"
    yield Figure(what, "rows/s", MILLION / time, BASELINE_ROWS / plain, at_least=10)
    yield Figure(f"{what}, peak memory", "MB", peak, at_most=80)


def _write(file: Path, rows: Iterable[object]) -> Path:
    with file.open("w") as lines:
        lines.writelines(f"{json.dumps(row)}\n" for row in rows)
    return file


def _ledger_rows() -> Iterator[dict[str, Any]]:
    with open_ledger(":memory:") as ledger:
        for number, row in enumerate(ROWS):
            ledger.start(str(number))
            ledger.finish(str(number), RunTerminal.from_dict(row))
        samples = list(ledger.export_rows())
    return (samples[n % 24] | {"run_id": f"run-{n}"} for n in range(MILLION))


def _observations(count: int) -> Iterator[dict[str, Any]]:
    for n in range(count):
        at = f"2026-03-01T09:{n % 59:02}:{n % 53:02}.{n % 997:03}Z"
        yield ROWS[n % 23] | {"run_id": f"run-{n % (count // 4)}", "at": at}
