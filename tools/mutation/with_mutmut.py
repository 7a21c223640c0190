"""The Python SDK's mutants."""

import ast
import gc
import json
import subprocess
import sys
from functools import partial
from itertools import zip_longest

from .modules import Module
from .mutant import Spots, Variant
from .scratch import HERE, SCRATCH, is_stale
from .serve import serve

_HOME = SCRATCH / "mutmut"
_PYTHON = _HOME / "venv/bin/python"


def variants(module: Module) -> list[Variant]:
    """The original, and then its mutants."""
    _install()
    # mutmut will not start without settings that name some source.
    (_HOME / "setup.cfg").write_text(f"[mutmut]\nsource_paths={module.file}\n")
    sources = subprocess.check_output([_PYTHON, HERE / "mutate.py", module.file], cwd=_HOME)
    gc.freeze()  # Or the collector of each fork would copy all that it has inherited.
    original, *mutants = json.loads(sources)
    statements = [node for node in ast.walk(ast.parse(original)) if isinstance(node, ast.stmt)]

    def lines_around(mutant: str) -> Spots:
        """Those of the innermost statement that differs."""
        pairs = enumerate(zip_longest(original.split("\n"), mutant.split("\n")), 1)
        line = next((number for number, (old, new) in pairs if old != new), 0)
        spans = (range(each.lineno, (each.end_lineno or 0) + 1) for each in statements)
        return frozenset(min((span for span in spans if line in span), key=len, default=()))

    return [
        Variant(original, partial(serve, module.name, original, traced=True)),
        *(Variant(each, partial(serve, module.name, each), lines_around(each)) for each in mutants),
    ]


def _install() -> None:
    requirements = HERE / "requirements.txt"
    with is_stale(_HOME, requirements) as stale:
        if stale:
            subprocess.run([sys.executable, "-m", "venv", _HOME / "venv"], check=True)
            subprocess.run([_PYTHON, "-m", "pip", "install", "-qr", requirements], check=True)
