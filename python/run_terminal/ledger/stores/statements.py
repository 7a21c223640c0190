"""Loads the SQL that both SDKs share, from schema/ledger. common.sql explains its notation."""

import re
from functools import cache
from typing import NamedTuple

from ...packaged import SCHEMA_DIRECTORY

DATABASES = ("sqlite", "postgres")
_SHARED = (
    *("common", "tables", "signals", "starts", "inputs", "approvals", "leases"),
    *("deliveries", "events", "queries", "transfer", "erasure"),
)
_FROM_THE_STORE = {"now", "spared_ms", "lock_timeout", "read_only", "durable"}
_INCLUSION = re.compile(r"\{(\w+)(?:\(([\w()]+)\))?\}")
_PARAMETER = re.compile(r":(\w+)(\??)")


class Statement(NamedTuple):
    sql: str
    names: tuple[str, ...]  # Its parameters, in the order of their numbers.
    block: str


class Block(NamedTuple):
    statements: list[Statement]
    required: set[str]
    allowed: set[str]


@cache
def load_block(name: str, files: tuple[str, ...]) -> Block:
    """`files` are the database's own, and then any that add some blocks."""
    blocks, sent = read_files(*files)
    if name not in sent:
        raise TypeError(f"the SQL does not list {name} as sent")

    def parse(sql: str) -> Statement:
        names = tuple(dict.fromkeys(each for each, _ in _PARAMETER.findall(sql)))
        if files[0] == "sqlite":
            return Statement(_PARAMETER.sub(r":\1", sql), names, name)
        return Statement(_PARAMETER.sub(lambda at: f"${names.index(at[1]) + 1}", sql), names, name)

    # Those of both databases, so that a mistake shows on either.
    both = " ".join(_expand(f"{{{name}}}", read_files(each, *files[1:])[0]) for each in DATABASES)
    parameters = [each for each in _PARAMETER.findall(both) if each[0] not in _FROM_THE_STORE]
    return Block(
        [parse(sql) for sql in re.split(r"; *\n", _expand(f"{{{name}}}", blocks)) if sql.strip()],
        required={each for each, is_optional in parameters if not is_optional},
        allowed={each for each, _ in parameters},
    )


@cache
def read_files(*files: str) -> tuple[dict[str, str], list[str]]:
    """Every block's text, and the blocks that may be sent."""
    blocks, sent = {}, []
    for file in (*_SHARED, *files):
        text = (SCHEMA_DIRECTORY / "ledger" / f"{file}.sql").read_text(encoding="utf-8")
        sent += " ".join(re.findall(r"\n-- sent: (.*)", text)).split()
        for block in text.split("\n-- name: ")[1:]:
            name, _, body = block.partition("\n")
            blocks[name] = re.sub(r"--.*", "", body).strip()
    return blocks, sent


def _expand(sql: str, blocks: dict[str, str]) -> str:
    return _INCLUSION.sub(lambda at: _expand(blocks[at[1]].replace("@", at[2] or ""), blocks), sql)
