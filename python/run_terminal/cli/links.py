"""The links between an export's runs. They are kept in a temporary file, to bound the memory."""

import sqlite3
from collections.abc import Iterator
from typing import Any

from ..contract.text import quote, storable
from ..files.schemas import Fault

_TABLES = """
CREATE TABLE runs (id PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE links (field, id, target, place, PRIMARY KEY (field, id));
CREATE INDEX by_target ON links (field, target);
"""
# A run has one link of each kind, so a chain that never comes to an end goes in a circle.
_CIRCULAR = """
WITH RECURSIVE finite (link, field, id) AS (
  SELECT rowid, field, id FROM links AS link
  WHERE NOT EXISTS (SELECT 1 FROM links WHERE field = link.field AND id = link.target)
  UNION ALL
  SELECT links.rowid, links.field, links.id
  FROM finite JOIN links ON links.field = finite.field AND links.target = finite.id
)
SELECT place, field, target FROM links WHERE rowid NOT IN (SELECT link FROM finite) ORDER BY rowid
"""


class Links:
    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(_TABLES)

    def close(self) -> None:
        self._database.close()

    def add(self, place: object, row: dict[str, Any], is_valid: bool) -> None:
        """A bad row is still a run that others may name."""
        run_id = storable(str(row["run_id"]))
        self._database.execute("INSERT OR IGNORE INTO runs VALUES (?)", [run_id])
        for field in ("parent", "resumes", "passed_to"):
            if is_valid and row.get(field):
                link = [field, run_id, row[field], place]
                self._database.execute("INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?)", link)

    def faults(self) -> Iterator[tuple[object, Fault]]:
        for place, field, target in self._database.execute(_CIRCULAR):
            yield place, Fault(field, f"{quote(target)} leads in a circle", target)

    def count_loose(self) -> int:
        """Those that lead to no run here. That is no fault, since pruning leaves such links."""
        query = "SELECT count(*) FROM links WHERE target NOT IN runs"
        return int(self._database.execute(query).fetchone()[0])
