"""Plants each fault of faults.yaml in a copy of both SDKs, and prints the case that catches it.

python -m tools.faults          every fault
python -m tools.faults TEXT...  the faults whose name has one of these texts
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import yaml

from run_terminal.conformance.cases import load_cases
from run_terminal.conformance.client import Adapter
from run_terminal.conformance.judge import judge
from run_terminal.conformance.model import Case

from .node import CURRENT, ROOT

_FOLDERS = {".sql": "schema/ledger", ".py": "python/run_terminal", ".ts": "typescript/src"}
# How the adapters report a slip in an edit, such as an unknown name or bad SQL.
_CRASH = re.compile(
    r'(?:"error": {"code": |"raised": |"stops": \[[^]]*)"(?:\w*Error|store_error)[^"]*"'
)


class Fault(NamedTuple):
    rule: str
    name: str
    edits: list[list[str]]

    def sources(self) -> dict[Path, str]:
        """The new text of each file that this fault changes, by its path in the repository."""
        sources: dict[Path, str] = {}
        for file, old, new in self.edits:
            path = Path(_FOLDERS[Path(file).suffix], file)
            text = sources.get(path) or (ROOT / path).read_text(encoding="utf-8")
            if (count := text.count(old)) != 1:
                raise ValueError(f"{self.name}: expected {old!r} once in {path}, found {count}")
            sources[path] = text.replace(old, new)
        return sources


def load_faults() -> list[Fault]:
    rules = yaml.safe_load((ROOT / "tools/faults.yaml").read_bytes())
    return [Fault(rule, *fault) for rule, faults in rules.items() for fault in faults.items()]


def try_sources(sources: dict[Path, str], cases: list[Case]) -> dict[str, str]:
    """What becomes of each SDK when these files replace its own."""
    with tempfile.TemporaryDirectory(prefix="run-terminal-faults-") as folder:
        copy = Path(folder)
        for part in ("python", "schema", "typescript/src"):
            shutil.copytree(ROOT / part, copy / part)
        for path, text in sources.items():
            (copy / path).write_text(text, encoding="utf-8")
        python = ["env", f"PYTHONPATH={copy}/python", sys.executable, "-m", "run_terminal.adapter"]
        return {"Python": _fate(python, cases), "TypeScript": _fate(_bundle(copy), cases)}


def _bundle(copy: Path) -> list[str]:
    """As typescript/build.mjs does, but with esbuild: tsc would take seconds for each fault."""
    files = [each for each in copy.glob("schema/ledger/*") if each.name != "README.md"]
    sql = {file.name: file.read_text(encoding="utf-8") for file in files}
    source, bundle = copy / "typescript/src", copy / "adapter.mjs"
    for generated in source.rglob("sql.generated.ts"):
        generated.write_text(f"export const SQL_FILES = {json.dumps(sql)};")
    esbuild = [CURRENT.program, ROOT / "node_modules/esbuild/bin/esbuild", "--log-level=error"]
    flags = ["--bundle", "--packages=external", "--platform=node", "--format=esm", "--keep-names"]
    paths = [f"--tsconfig={ROOT / 'typescript/tsconfig.json'}", f"--outfile={bundle}"]
    subprocess.run([*esbuild, source / "adapter/main.ts", *flags, *paths], check=True)
    return [CURRENT.program, str(bundle)]


def _fate(command: list[str], cases: list[Case]) -> str:
    """Only a wrong answer is a catch. A crash says nothing of the cases."""
    with Adapter(command, timeout=120) as adapter:
        for verdict in (judge(adapter, case) for case in cases):
            if verdict.status == "failed" and not _CRASH.search(json.dumps(verdict.answer)):
                return f"caught by {verdict.case.id}"
            if verdict.status != "passed":
                return f"broken in {verdict.explain()}"
    return "survived"


def main(texts: list[str]) -> str | None:
    faults = [fault for fault in load_faults() if any(text in fault.name for text in texts or [""])]
    if not faults:
        return f"no fault's name has {' or '.join(map(repr, texts))}"
    cases, missed = load_cases(validate=False), 0
    if {*(control := try_sources({}, cases)).values()} != {"survived"}:
        return f"a copy fails with no fault in it: {control}"
    for fault in faults:
        likeliest_first = sorted(cases, key=lambda case: fault.rule not in case.rules)
        for sdk, fate in try_sources(fault.sources(), likeliest_first).items():
            missed += not fate.startswith("caught")
            print(f"{fault.name:45} {sdk:11} {fate}", flush=True)
    print(f"\n{2 * len(faults) - missed} of {2 * len(faults)} caught: {len(faults)} in each SDK")
    return f"{missed} not caught" if missed else None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
