"""The links between an export's runs. They are kept in a temporary file, to bound the memory."""

import sqlite3
from collections.abc import Iterator
from typing import Any

from ..contract.text import quote, storable
from ..files.schemas import Fault

_TABLES = """
CREATE TABLE runs (id PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE links (field, id, target, place, is_spared, PRIMARY KEY (field, id));
CREATE INDEX by_target ON links (field, target);
"""
# A run has one link of each kind, so a chain that never comes to an end goes in a circle.
_FINITE = """
WITH RECURSIVE finite (link, field, id) AS (
  SELECT rowid, field, id FROM links AS link
  WHERE NOT EXISTS (SELECT 1 FROM links WHERE field = link.field AND id = link.target)
  UNION ALL
  SELECT links.rowid, links.field, links.id
  FROM finite JOIN links ON links.field = finite.field AND links.target = finite.id
)
SELECT link FROM finite
"""
# An export goes by id, in pages. It misses a run that starts after its page has been read.
_LOST = """
is_spared AND target NOT IN runs
AND NOT EXISTS (SELECT 1 FROM runs WHERE runs.id > links.target AND runs.id < links.id)
"""
_FAULTY = f"""
SELECT place, field, target, target IN runs FROM links
WHERE rowid NOT IN ({_FINITE}) OR ({_LOST}) ORDER BY rowid
"""
_LOOSE = f"SELECT count(*) FROM links WHERE target NOT IN runs AND NOT ({_LOST})"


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
        # Pruning spares the run that this one resumes for as long as it spares this one (TURN-17).
        stays = not row.get("sealed") or row.get("delivery") in ("owed", "parked")
        for field in ("parent", "resumes", "passed_to"):
            if is_valid and row.get(field):
                link = [field, run_id, row[field], place, stays and field == "resumes"]
                self._database.execute("INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?, ?)", link)

    def faults(self) -> Iterator[tuple[object, Fault]]:
        for place, field, target, is_there in self._database.execute(_FAULTY):
            cause = "leads in a circle" if is_there else "is missing, though pruning would spare it"
            yield place, Fault(field, f"{quote(target)} {cause}", target)

    def count_loose(self) -> int:
        """Those that lead to no run here, and have a right to."""
        return int(self._database.execute(_LOOSE).fetchone()[0])
