"""Holds the TypeScript to the layers that pyproject.toml gives import-linter for the Python."""

import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent
SOURCE = ROOT / "typescript/src"


def upward_imports(container: Path, layers: list[str]) -> Iterator[str]:
    """A layer may import from itself and from those after it, and not from its `|` neighbours."""
    depth = {name: at for at, layer in enumerate(layers) for name in re.findall(r"\w+", layer)}

    def layer_of(file: Path) -> str | None:
        name = file.is_relative_to(container) and Path(file.relative_to(container).parts[0]).stem
        return name if name and name in depth else None

    for file in container.rglob("*.ts"):
        for path in re.findall(r'(?:from |import\()"(\.[^"]+)"', file.read_text()):
            own, other = layer_of(file), layer_of((file.parent / path).resolve())
            if own and other and own != other and depth[other] <= depth[own]:
                yield f"{file.relative_to(ROOT)}: {own} may not import from {other}"


def main() -> str | None:
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    faults = [
        fault
        for contract in settings["tool"]["importlinter"]["contracts"]
        for container in contract.get("containers", ())
        for fault in upward_imports(SOURCE.joinpath(*container.split(".")[1:]), contract["layers"])
    ]
    return "\n".join(faults) or None


sys.exit(main())
