"""Writes docs/generated: the ledger's SQL in full, and the phases of the supervisor's machine."""

import json
import re
import subprocess
from collections.abc import Iterator
from itertools import pairwise
from typing import get_args

from run_terminal.ledger.stores.statements import DATABASES, Statement, load_block, read_files
from run_terminal.supervisor.core.state import Phase
from tools import node

FOLDER = node.ROOT / "docs/generated"

_NOTICE = "Written by `make generate`. Do not edit."
_HOW_TO_PASTE = {
    "sqlite": """\
-- To paste a statement into sqlite3, set its parameters first. A list is JSON, and others are NULL:
--   .parameter set :run_ids "'[\\"a\\"]'"
--   .parameter set :now "unixepoch() * 1000"
--   .parameter set :spared_ms 0""",
    "postgres": """\
-- To paste a statement into psql, set its parameters first, as SQL. A list is JSON:
--   \\set run_ids '''["a"]'''
-- These are the ones that the store supplies:
\\set now NULL
\\set spared_ms 0
\\set lock_timeout '''5000'''
\\set read_only 0
\\set durable 1""",
}
_WITHOUT_A_BLOCK = re.compile(r'["`]((?:PRAGMA|SELECT|LISTEN|ROLLBACK)\b[^"`{$]*)([{$]?)')
_WIDTH = 100
_BRACKET = re.compile(r"'[^']*'|(\(|\bCASE\b)|(\)|\bEND\b)")
# Where a long line breaks, the most preferred place first.
_BREAKS = (
    r"(?<!DISTINCT) (?=(?:SELECT|FROM|WHERE|GROUP|ORDER|UNION|CROSS|LEFT|SET|RETURNING|ON CON))",
    r" (?=WHEN |ELSE |LIMIT |FOR UPDATE)",
    r"(?<=,) ",
    r" (?=THEN )",
    r" (?=OR )",
    r" (?=AND (?!\d))",
)


def sql_page(database: str) -> str:
    names = read_files(database)[1]
    current = {name: load_block(name, (database,)).statements for name in names}
    parts = [
        f"-- Every statement that the SDKs send to {database}, from schema/ledger.\n-- {_NOTICE}",
        _HOW_TO_PASTE[database],
        "-- == What a connection sends by itself ==\n" + "\n".join(_own_statements(database)),
        *(_block(name, current[name]) for name in names if current[name]),
    ]
    return "\n\n".join(parts) + "\n"


def phases_page(moves: list[str]) -> str:
    """Each move is a phase, a trigger and the next phase, as the explorers print it."""
    phases = get_args(Phase)
    rows = []
    for phase in phases:
        for trigger in sorted({move.split()[1] for move in moves}):
            if after := [each for each in phases if f"{phase} {trigger} {each}" in moves]:
                rows.append(f"| {phase} | `{trigger}` | {', '.join(after)} |\n")
    return (
        f"<!-- {_NOTICE} -->\n\n# A run's phases\n\n"
        "These are the moves that the explorer finds in the supervisor's state machine. Where a\n"
        "trigger has several next phases, the rest of the run's state decides between them.\n\n"
        "| phase | trigger | next phases |\n|---|---|---|\n" + "".join(rows)
    )


def _own_statements(database: str) -> list[str]:
    found = set()
    for sdk in ("python/run_terminal", "typescript/src"):
        for file in (node.ROOT / sdk / "ledger/stores" / database).glob("*.[pt][ys]"):
            found.update(_WITHOUT_A_BLOCK.findall(file.read_text()))
    return sorted({f"-- {sql}{'...' if goes_on else ''}" for sql, goes_on in found})


def _block(name: str, statements: list[Statement]) -> str:
    texts = ("\n".join(_lay_out(_in_one_line(each))) + ";" for each in statements)
    return "\n".join([f"-- name: {name}", *texts])


def _in_one_line(statement: Statement) -> str:
    sql = re.sub(r"\$(\d+)", lambda at: f":{statement.names[int(at[1]) - 1]}", statement.sql)
    return " ".join(sql.split()).replace("( ", "(").replace(" )", ")")


def _lay_out(sql: str, indent: str = "") -> list[str]:
    """Breaks it outside its brackets if it can, and otherwise opens the longest pair."""
    spans = list(_bracketed(sql))
    if len(indent + sql) < _WIDTH:
        return [indent + sql]
    for pattern in _BREAKS:
        cuts = [at.start() for at in re.finditer(pattern, sql)]
        if cuts := [cut for cut in cuts if not any(a <= cut < b for a, b in spans)]:
            is_a_list = "," in pattern  # Its items share lines.
            fitting = [cut for cut in cuts if is_a_list and len(indent) + cut < _WIDTH]
            cuts = fitting[-1:] or (cuts[:1] if is_a_list else cuts)
            first, *rest = (sql[a + 1 : b] for a, b in pairwise([-1, *cuts, len(sql)]))
            goes_on = pattern not in _BREAKS[:2] and re.match(r"(?!AND|OR)[A-Z]{3,} ", first)
            deeper = indent + "  " if goes_on and not first.startswith("CASE") else indent
            return _lay_out(first, indent) + [each for p in rest for each in _lay_out(p, deeper)]
    start, end = max(spans, key=lambda span: span[1] - span[0], default=(0, 0))
    if end - start < _WIDTH // 5:
        return [indent + sql]
    inside = _lay_out(sql[start:end].strip(), indent + "  ")
    return [*_lay_out(sql[:start], indent), *inside, *_lay_out(sql[end:], indent)]


def _bracketed(sql: str) -> Iterator[tuple[int, int]]:
    """The inside of each pair of brackets, of which CASE and END are one."""
    opened = []
    for at in _BRACKET.finditer(sql):
        if at[1]:
            opened.append(at.end())
        elif at[2] and opened:
            yield opened.pop(), at.start()


def main() -> None:
    node.build()
    explorer = [node.CURRENT.program, node.ROOT / "tests/supervisor/explore.mjs"]
    FOLDER.mkdir(exist_ok=True)
    moves = json.loads(subprocess.check_output(explorer))["moves"]
    (FOLDER / "phases.md").write_text(phases_page(moves))
    for database in DATABASES:
        (FOLDER / f"{database}.sql").write_text(sql_page(database))


if __name__ == "__main__":
    main()
