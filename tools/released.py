"""Earlier releases, taken from git's history, so that real processes of theirs can be run."""

import io
import os
import shutil
import subprocess
import tarfile
from pathlib import Path
from typing import NamedTuple

from .node import ROOT


class Release(NamedTuple):
    commit: str

    @property
    def home(self) -> Path:
        return ROOT / "build" / f"release-{self.commit}"

    def is_in_history(self) -> bool:
        check = ["git", "cat-file", "-e", f"{self.commit}^{{commit}}"]
        return subprocess.run(check, cwd=ROOT, capture_output=True).returncode == 0

    def build(self, node: str) -> None:
        if (self.home / ".built").exists():
            return
        shutil.rmtree(self.home, ignore_errors=True)
        parts = ("python", "typescript", "schema", "conformance", "package.json")
        archive = subprocess.check_output(["git", "archive", self.commit, *parts], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(self.home, filter="data")
        subprocess.run([node, self.home / "typescript/build.mjs"], check=True)
        (self.home / ".built").touch()

    def adopt(self, script: Path) -> tuple[Path, dict[str, str]]:
        """A copy of the script, and an environment, in which the package is the released one."""
        copy = Path(shutil.copy(script, self.home))
        return copy, os.environ | {"PYTHONPATH": str(self.home / "python")}


FIRST, LAST = Release("0077887"), Release("2969119")
END_OF_FORMAT_1 = Release("afa590f")
