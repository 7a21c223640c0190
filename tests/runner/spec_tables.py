"""The tables and views as the specification gives them. The test ports make theirs from these."""

import re
from collections import defaultdict

from run_terminal.conformance.spec import rules

PREFIX = "run_terminal_"
TYPES = {"id": "TEXT", "time": "BIGINT"}


def rows_under(heading, rule="STORE-1"):
    (table,) = re.findall(rf"^\| {heading} .*\n.*\n((?:\|.*\n?)+)", rules()[rule], re.M)
    for line in table.splitlines():
        yield [cell.strip() for cell in line.replace("`", "").split("|")[1:-1]]


# Each one's name, its type as the rule words it, and if it is required.
COLUMNS = defaultdict(list)
table = ""
for named, names, kind, _ in rows_under(r"table \| column"):
    table, word = named or table, kind.removesuffix(", required")
    COLUMNS[table] += [(name, word, word != kind) for name in names.split(", ")]

KEYS, GO_WITH_THEIR_RUN = {}, []
for tables, key, is_deleted in rows_under(r"table \| primary key"):
    KEYS |= dict.fromkeys(tables.split(", "), key)
    if is_deleted == "yes":
        GO_WITH_THEIR_RUN += tables.split(", ")

INDEXES = {
    name: on + (where and f" WHERE {where}") for name, on, where in rows_under(r"index \| on")
}

VIEWS = {}  # The names of each one's columns.
view = ""
for named, base, names, _ in rows_under("view", "STORE-18"):
    if named:
        view = named
        VIEWS[view] = [*VIEWS[base]] if base in VIEWS else [name for name, *_ in COLUMNS[base]]
    VIEWS[view] += names.split(", ")
