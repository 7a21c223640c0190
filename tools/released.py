"""The first release, taken from git's history, so that its processes can run beside today's."""

import io
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

from .node import ROOT

COMMIT = "0077887"
HOME = ROOT / "build" / f"release-{COMMIT}"


def is_in_history() -> bool:
    check = ["git", "cat-file", "-e", f"{COMMIT}^{{commit}}"]
    return subprocess.run(check, cwd=ROOT, capture_output=True).returncode == 0


def build(node: str) -> None:
    if (HOME / ".built").exists():
        return
    shutil.rmtree(HOME, ignore_errors=True)
    parts = ("python", "typescript", "schema", "conformance", "package.json")
    archive = subprocess.check_output(["git", "archive", COMMIT, *parts], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(HOME, filter="data")
    subprocess.run([node, HOME / "typescript/build.mjs"], check=True)
    (HOME / ".built").touch()


def adopt(script: Path) -> tuple[Path, dict[str, str]]:
    """A copy of the script, and an environment, in which the package is the released one."""
    copy = Path(shutil.copy(script, HOME))
    return copy, os.environ | {"PYTHONPATH": str(HOME / "python")}
