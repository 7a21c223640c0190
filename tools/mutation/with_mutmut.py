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
    mutants = json.loads(subprocess.check_output(mutate, cwd=_HOME))
    # The originals take the same way in as the mutants, so that the way itself kills nothing.
    if set(controls := _judge([*originals.items()])) != {"survived"}:
        raise RuntimeError(f"the judge fails modules that are not mutated: {controls}")
    return [
        Mutant.of(module, originals[module], source, verdict)
        for (module, source), verdict in zip(mutants, _judge(mutants), strict=True)
    ]


def _judge(modules: list[tuple[str, str]]) -> list[str]:
    judge = [sys.executable, "-m", "tools.mutation.judge"]
    given = json.dumps(modules)
    return subprocess.check_output(judge, cwd=ROOT, input=given, text=True).splitlines()


def _install() -> None:
    requirements = HERE / "requirements.txt"
    with is_stale(_HOME, requirements) as stale:
        if stale:
            subprocess.run([sys.executable, "-m", "venv", _HOME / "venv"], check=True)
            subprocess.run([_PYTHON, "-m", "pip", "install", "-qr", requirements], check=True)
    # mutmut will not start without settings that name some source.
    (_HOME / "setup.cfg").write_text(f"[mutmut]\nsource_paths={_CONTRACT}\n")
