"""The Python SDK's mutants."""

import json
import subprocess
import sys

from ..node import ROOT
from .mutant import Mutant
from .scratch import HERE, SCRATCH, is_stale

_CONTRACT = ROOT / "python/run_terminal/contract"
_HOME = SCRATCH / "mutmut"
_PYTHON = _HOME / "venv/bin/python"


def run() -> list[Mutant]:
    _install()
    originals = {file.stem: file.read_text(encoding="utf-8") for file in _CONTRACT.glob("*.py")}
    mutate = [_PYTHON, HERE / "mutate.py", *sorted(_CONTRACT.glob("*.py"))]
    mutants = subprocess.check_output(mutate, cwd=_HOME, text=True)
    judge = [sys.executable, "-m", "tools.mutation.judge"]
    verdicts = subprocess.check_output(judge, cwd=ROOT, input=mutants, text=True).splitlines()
    return [
        Mutant.of(module, originals[module], source, verdict)
        for (module, source), verdict in zip(json.loads(mutants), verdicts, strict=True)
    ]


def _install() -> None:
    requirements = HERE / "requirements.txt"
    with is_stale(_HOME, requirements) as stale:
        if stale:
            subprocess.run([sys.executable, "-m", "venv", _HOME / "venv"], check=True)
            pip = [_PYTHON, "-m", "pip", "install", "--quiet", "--requirement", requirements]
            subprocess.run(pip, check=True)
    # mutmut will not start without settings that name some source.
    (_HOME / "setup.cfg").write_text(f"[mutmut]\nsource_paths={_CONTRACT}\n")
