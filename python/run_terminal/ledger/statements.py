"""Loads the SQL that both SDKs share, from schema/ledger. common.sql explains its notation."""

import re
from functools import cache
from typing import NamedTuple

from ..packaged import SCHEMA_DIRECTORY

_SHARED = ("common", "tables", "signals", "starts", "leases", "deliveries", "queries", "transfer")
_INCLUSION = re.compile(r"\{(\w+)(?:\((\w+)\))?\}")
_PARAMETER = re.compile(r":(\w+)")


class Statement(NamedTuple):
    sql: str
    names: tuple[str, ...]  # Its parameters, in the order of their numbers.
    block: str


@cache
def statements_of(block: str, files: tuple[str, ...]) -> list[Statement]:
    """`files` are the store's own, and then any that replace some blocks."""
    blocks = _read_blocks(*_SHARED, *files)

    def expand(match: re.Match[str]) -> str:
        return _INCLUSION.sub(expand, blocks[match[1]].replace("@", match[2] or ""))

    def parse(sql: str) -> Statement:
        names = tuple(dict.fromkeys(_PARAMETER.findall(sql)))
        if files[0] == "postgres":
            sql = _PARAMETER.sub(lambda match: f"${names.index(match[1]) + 1}", sql)
        return Statement(sql, names, block)

    text = _INCLUSION.sub(expand, f"{{{block}}}")
    return [parse(sql) for sql in re.split(r"; *\n", text) if sql.strip()]


@cache
def _read_blocks(*files: str) -> dict[str, str]:
    blocks = {}
    for file in files:
        text = (SCHEMA_DIRECTORY / "ledger" / f"{file}.sql").read_text(encoding="utf-8")
        for block in text.split("\n-- name: ")[1:]:
            name, _, body = block.partition("\n")
            blocks[name] = re.sub(r"--.*", "", body).strip()
    return blocks
