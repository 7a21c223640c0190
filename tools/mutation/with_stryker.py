"""The TypeScript SDK's mutants."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

from ..node import CURRENT, ROOT
from .mutant import Mutant
from .scratch import CHECKS, HERE, SCRATCH, is_stale

_HOME = SCRATCH / "stryker"
_REPORT = _HOME / "reports/mutation/mutation.json"


def run() -> list[Mutant]:
    _install()
    shutil.rmtree(_HOME / "src", ignore_errors=True)
    shutil.copytree(ROOT / "typescript/src", _HOME / "src")
    contract = (_HOME / "src/contract").glob("*.ts")
    subprocess.run([CURRENT.program, HERE / "uncast.mjs", *contract], check=True)
    for file in (CHECKS, HERE / "judge.mjs", HERE / "judge.sh", HERE / "stryker.config.mjs"):
        shutil.copy(file, _HOME)
    stryker = [CURRENT.program, "node_modules/@stryker-mutator/core/bin/stryker.js", "run"]
    _REPORT.unlink(missing_ok=True)
    subprocess.run(stryker, cwd=_HOME, env=CURRENT.environment, check=True)
    return [
        _read(Path(name).stem, file["source"], mutant)
        for name, file in json.loads(_REPORT.read_bytes())["files"].items()
        for mutant in file["mutants"]
    ]


def _install() -> None:
    with is_stale(_HOME, HERE / "package-lock.json") as stale:
        if stale:
            for name in ("package.json", "package-lock.json"):
                shutil.copy(HERE / name, _HOME)
            CURRENT.npm("ci", "--ignore-scripts", cwd=_HOME)


def _read(module: str, source: str, mutant: Any) -> Mutant:
    start, end = (_offset(source, **mutant["location"][side]) for side in ("start", "end"))
    mutated = source[:start] + mutant["replacement"] + source[end:]
    return Mutant.of(module, source, mutated, _verdict(mutant))


def _verdict(mutant: Any) -> str:
    """Stryker takes any failed command for a kill, a crash too. Only the judge's word counts."""
    if mutant["status"] == "Survived":
        return "survived"
    output = mutant.get("statusReason", "")
    said = re.search("^verdict: (.*)", output, re.MULTILINE)
    return said[1] if said else f"{mutant['status']}: {output}"


def _offset(source: str, line: int, column: int) -> int:
    return sum(len(text) + 1 for text in source.split("\n")[: line - 1]) + column - 1
