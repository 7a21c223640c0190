"""Loads the SQL that both SDKs share, from schema/ledger."""

import re
from functools import cache

from ..packaged import SCHEMA_DIRECTORY

PARAMETER = re.compile(r":(\w+)")


@cache
def load_statements(store: str, placeholder: str) -> dict[str, list[str]]:
    """Each named block as a list of statements. `placeholder` rewrites a parameter's name."""
    files = (SCHEMA_DIRECTORY / "ledger" / f"{name}.sql" for name in ("common", store))
    blocks: dict[str, str] = {}
    for file in files:
        for block in file.read_text(encoding="utf-8").split("\n-- name: ")[1:]:
            name, _, body = block.partition("\n")
            blocks[name] = re.sub(r"--.*", "", body).strip()

    def expand(sql: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda match: expand(blocks[match[1]]), sql)

    return {
        name: [PARAMETER.sub(placeholder, sql) for sql in expand(body).split(";") if sql]
        for name, body in blocks.items()
    }
