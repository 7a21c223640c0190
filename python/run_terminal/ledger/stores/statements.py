"""Loads the SQL that both SDKs share, from schema/ledger. Its README explains the notation."""

import json
import re
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from ...packaged import SCHEMA_DIRECTORY

Database = Literal["sqlite", "postgres"]
DATABASES: tuple[Database, ...] = ("sqlite", "postgres")

_FOLDER = SCHEMA_DIRECTORY / "ledger"
_HEADING = re.compile(r"^-- (name|fragment|signal|listed signal): (\w+)$", re.MULTILINE)
_BRACES = re.compile(r"\{(\w+)\}")
_PARAMETER = re.compile(r":(\w+)")
_END_OF_STATEMENT = re.compile(r";\s*\n(?=\S)(?!END\b|BEGIN\n)")  # Not within a trigger.


class Statement(NamedTuple):
    sql: str
    names: tuple[str, ...]  # Its parameters, in the order of their numbers.
    block: str


@cache
def slots_of(database: Database, block: str) -> list[str]:
    """The places for which its sender chooses the fragments."""
    texts = read_files(database)
    return sorted(set(_BRACES.findall(texts.get(block, ""))) - texts.keys())


@lru_cache(maxsize=1024)
def statements_of(database: Database, block: str, *choices: str) -> list[Statement]:
    """Each choice is for one of its slots, and names some fragments, with spaces between them."""
    texts = dict(read_files(database))
    if not any(block in read_files(each) for each in DATABASES):
        raise TypeError(f"the SQL has no block {block}")
    for slot, choice in zip(slots_of(database, block), choices, strict=True):
        texts[slot] = " AND ".join(texts[name] for name in choice.split()) or "TRUE"
    sql = texts.get(block, "")
    while _BRACES.search(sql):
        sql = _BRACES.sub(lambda at: texts[at[1]], sql)
    for pattern, replacement in json.loads((_FOLDER / "dialects.json").read_bytes())[database]:
        sql = re.sub(pattern, re.sub(r"\$(\d)", r"\\g<\1>", replacement), sql)
    return [_to_statement(database, each, block) for each in _END_OF_STATEMENT.split(sql) if each]


@cache
def read_files(database: Database) -> dict[str, str]:
    """The text of every block and fragment."""
    kinds, texts = {}, {}
    for file in _FOLDER.glob("*.sql"):
        if file.stem == database or file.stem not in DATABASES:
            _, *parts = _HEADING.split(file.read_text(encoding="utf-8"))
            for kind, name, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
                kinds[name], texts[name] = kind, re.sub(r"--.*", "", text).strip()
    merge = texts.pop("merge_signals")
    listing = f"{texts.pop('list_signals')};\n" if "list_signals" in texts else ""
    for name, kind in kinds.items():
        if kind in ("signal", "listed signal"):
            around = listing + merge if kind == "listed signal" else merge
            texts[name] = around.replace("{signals}", texts[name])
    return texts


def _to_statement(database: Database, sql: str, block: str) -> Statement:
    names = tuple(dict.fromkeys(_PARAMETER.findall(sql)))
    if database == "postgres":
        sql = _PARAMETER.sub(lambda at: f"${names.index(at[1]) + 1}", sql)
    return Statement(sql, names, block)
