"""`validate` against a plain jsonschema loop, and how `fold` grows. All in CPU time."""

import json
import tempfile
import time
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

from run_terminal import RunTerminal, open_ledger
from run_terminal.contract.terminal import KINDS, SOURCES
from run_terminal.files.schemas import validator

from .contract import ROWS
from .figures import Figure, Stores
from .measuring import run_command

MILLION = 1_000_000
LEDGER_ROWS, BASELINE_ROWS = 100_000, 5000
# The least that a user could write, and so the fastest baseline: it has no reference to look up.
MINIMAL_SCHEMA = {
    "type": "object",
    "required": ["kind", "source"],
    "properties": {
        "kind": {"enum": list(KINDS)},
        "source": {"enum": list(SOURCES)},
        "detail": {"type": ["string", "null"]},
    },
}


def measure(_: Stores) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "rows.jsonl"
        _write(file, (ROWS[n % 24] for n in range(MILLION)))
        minimal = Draft202012Validator(MINIMAL_SCHEMA)
        schemas = {"a minimal schema": minimal, "our schema": validator("terminal")}
        yield from _validate(file, MILLION, "terminals", schemas)
        _write(file, _ledger_rows())
        yield from _validate(
            file, LEDGER_ROWS, "ledger rows", {"our schema": validator("ledger-row")}
        )
        tenth, _ = run_command("fold", "--json", _write(file, _observations(20_000)))
        whole, peak = run_command("fold", "--json", _write(file, _observations(200_000)))
    yield Figure("`fold`, 200,000 rows against 20,000", "s", whole, tenth)
    yield Figure("`fold`, 200,000 rows, peak memory", "MB", peak)


def _validate(
    file: Path, count: int, rows: str, schemas: dict[str, Draft202012Validator]
) -> Iterator[Figure]:
    seconds, peak = run_command("validate", file)
    what = f"`validate`, {count:,} {rows}"
    for name, schema in schemas.items():
        baseline = _plain_rate(file, schema)
        yield Figure(f"{what}, against {name}", "rows/s", count / seconds, baseline)
    yield Figure(f"{what}, peak memory", "MB", peak, at_most=80)


def _plain_rate(file: Path, schema: Draft202012Validator) -> float:
    began = time.process_time()
    with file.open() as lines:
        for line in islice(lines, BASELINE_ROWS):
            schema.validate(json.loads(line))
    return BASELINE_ROWS / (time.process_time() - began)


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
    return (samples[n % 24] | {"run_id": f"run-{n}"} for n in range(LEDGER_ROWS))


def _observations(count: int) -> Iterator[dict[str, Any]]:
    for n in range(count):
        at = f"2026-03-01T09:{n % 59:02}:{n % 53:02}.{n % 997:03}Z"
        yield ROWS[n % 23] | {"run_id": f"run-{n % (count // 4)}", "at": at}
