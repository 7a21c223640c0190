"""The TypeScript SDK's mutants."""

import json
import os
import shutil
import subprocess
from functools import partial

from ..node import CURRENT, ROOT
from .modules import Module
from .mutant import Variant
from .scratch import HERE, SCRATCH, is_stale

_HOME = SCRATCH / "stryker"
_BUNDLE = _HOME / "adapter.cjs"


def variants(module: Module) -> list[Variant]:
    """The original, and then its mutants."""
    _install()
    script = shutil.copy(HERE / "mutate.mjs", _HOME)  # There it finds Stryker.
    sources = ROOT / "typescript/src"
    found = subprocess.check_output([CURRENT.program, script, sources, module.file, _BUNDLE])
    (_, original), *mutants = json.loads(found)
    return [
        Variant(original, partial(_serve, "none")),
        *(Variant(text, partial(_serve, id), frozenset([int(id)])) for id, text in mutants),
    ]


def _serve(number: str) -> None:
    variables = {"__STRYKER_ACTIVE_MUTANT__": number, "NODE_COMPILE_CACHE": str(_HOME / "cache")}
    os.execve(CURRENT.program, ["node", str(_BUNDLE)], os.environ | variables)


def _install() -> None:
    with is_stale(_HOME, HERE / "package-lock.json") as stale:
        if stale:
            for name in ("package.json", "package-lock.json"):
                shutil.copy(HERE / name, _HOME)
            CURRENT.npm("ci", "--ignore-scripts", cwd=_HOME)
