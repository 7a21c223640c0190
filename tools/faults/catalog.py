"""Reads faults.yaml, and applies a fault's edits to the text of the sources."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import yaml

from tools.node import ROOT

CATALOG = Path(__file__).with_name("faults.yaml")

_FOLDER_OF_SUFFIX = {".sql": "schema/ledger", ".py": "python/run_terminal", ".ts": "typescript/src"}


class StaleFaultError(Exception):
    """A fault no longer fits the code that it is meant for."""


@dataclass(frozen=True)
class Edit:
    file: str
    old: str
    new: str

    @property
    def path(self) -> PurePosixPath:
        """From the root of the repository."""
        return PurePosixPath(_FOLDER_OF_SUFFIX[PurePosixPath(self.file).suffix], self.file)


@dataclass(frozen=True)
class Fault:
    name: str
    rule: str
    edits: tuple[Edit, ...]

    def faulty_sources(self) -> dict[PurePosixPath, str]:
        """The new text of each file that this fault changes. Nothing is written."""
        suffixes = {edit.path.suffix for edit in self.edits}
        if ".sql" not in suffixes and suffixes != {".py", ".ts"}:
            raise StaleFaultError(f"{self.name}: expected edits to the SQL, or to both SDKs")
        sources: dict[PurePosixPath, str] = {}
        for edit in self.edits:
            if not (ROOT / edit.path).is_file():
                raise StaleFaultError(f"{self.name}: there is no {edit.path}")
            text = sources.get(edit.path) or (ROOT / edit.path).read_text(encoding="utf-8")
            if (count := text.count(edit.old)) != 1:
                raise StaleFaultError(
                    f"{self.name}: expected {edit.old!r} once in {edit.path}, found {count}"
                )
            sources[edit.path] = text.replace(edit.old, edit.new)
        return sources


def load_faults(catalog: Path = CATALOG) -> list[Fault]:
    return [
        Fault(entry["fault"], entry["breaks"], tuple(Edit(**edit) for edit in entry["edits"]))
        for entry in yaml.safe_load(catalog.read_text(encoding="utf-8"))
    ]
