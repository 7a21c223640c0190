"""A throwaway copy of both SDKs, with some files replaced."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from tools.node import CURRENT, ROOT

SDKS = ("Python", "TypeScript")


class BuildError(Exception):
    """The copy does not compile."""


@contextmanager
def scratch_copy(sources: Mapping[PurePosixPath, str]) -> Iterator[dict[str, list[str]]]:
    """Gives the command that starts each SDK's adapter from the copy."""
    with tempfile.TemporaryDirectory(prefix="run-terminal-faults-") as folder:
        copy = Path(folder)
        for part in ("python", "schema", "typescript/src"):
            shutil.copytree(ROOT / part, copy / part)
        for path, text in sources.items():
            (copy / path).write_text(text, encoding="utf-8")
        yield dict(zip(SDKS, (_python_adapter(copy), _typescript_adapter(copy)), strict=True))


def _python_adapter(copy: Path) -> list[str]:
    # A script's folder comes first on the path, ahead of the installed package.
    script = shutil.copy(Path(__file__).with_name("strict_adapter.py"), copy / "python")
    return [sys.executable, str(script)]


def _typescript_adapter(copy: Path) -> list[str]:
    """As typescript/build.mjs does, but with esbuild: tsc would take seconds for each fault."""
    sql = {file.stem: file.read_text(encoding="utf-8") for file in copy.glob("schema/ledger/*.sql")}
    source, bundle = copy / "typescript/src", copy / "adapter.mjs"
    (source / "ledger/sql.generated.ts").write_text(f"export const SQL_FILES = {json.dumps(sql)};")
    esbuild = [CURRENT.program, str(ROOT / "node_modules/esbuild/bin/esbuild")]
    flags = ["--bundle", "--packages=external", "--platform=node", "--format=esm", "--keep-names"]
    files = [f"--tsconfig={ROOT / 'typescript/tsconfig.json'}", f"--outfile={bundle}"]
    command = [*esbuild, str(source / "adapter/main.ts"), *flags, *files]
    built = subprocess.run(command, capture_output=True, text=True)
    if built.returncode:
        raise BuildError(built.stderr)
    return [CURRENT.program, str(bundle)]
