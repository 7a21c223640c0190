"""The tables of STORE-1, read from the specification, from which the test ports make theirs."""

import re
from collections import defaultdict

from run_terminal.conformance.spec import rules

PREFIX = "run_terminal_"
TYPES = {"id": "TEXT", "time": "BIGINT"}


def rows_under(heading):
    (table,) = re.findall(rf"^\| {heading} .*\n.*\n((?:\|.*\n?)+)", rules()["STORE-1"], re.M)
    for line in table.splitlines():
        yield [cell.strip() for cell in line.replace("`", "").split("|")[1:-1]]


COLUMNS = defaultdict(
    list
)  # Each one's name, its type as the rule words it, and if it is required.
table = ""
for named, names, kind, _ in rows_under(r"table \| column"):
    table, word = named or table, kind.removesuffix(", required")
    COLUMNS[table] += [(name, word, word != kind) for name in names.split(", ")]

KEYS, TRIGGERS = {}, defaultdict(list)
for table, key, trigger in rows_under(r"table \| primary key"):
    KEYS[table] = key
    if trigger:
        TRIGGERS[trigger].append(table)

INDEXES = {
    name: on + (where and f" WHERE {where}") for name, on, where in rows_under(r"index \| on")
}
