"""The pages of the manual, and their code blocks."""

import doctest
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from tools.node import ROOT

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "CONTRIBUTING.md",
    *sorted(ROOT.glob("docs/*.md")),
    *sorted(ROOT.glob("conformance/*.md")),
]
_BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.DOTALL | re.M)

_FRAMEWORKS = "|".join(
    (
        r"import.* (langgraph|pydantic_ai|openai_agents)|from (strands|genai_prices|langchain)",
        r'"(ai|langchain|@openai/agents|@mastra/[\w/]+)"|opentelemetry|"\./agent\.mts"',
    )
)


class Block(NamedTuple):
    """`file` is a name after the language. `output` is the text block that follows, if any."""

    language: str
    file: str
    code: str
    output: str

    @property
    def needs_frameworks(self):
        """Such an example runs in the environment of `make frameworks`."""
        return bool(re.search(_FRAMEWORKS, self.code))


def blocks_of(page):
    return [Block(*parts) for parts in _BLOCK.findall(page.read_text(encoding="utf-8"))]


def write_guides():
    """Saves the files of both guides in the current folder, as their readers do."""
    for page in ROOT.glob("docs/guide-*.md"):
        for block in blocks_of(page):
            if block.file:
                Path(block.file).write_text(block.code, encoding="utf-8")


def assert_prints(expected, command, script):
    done = subprocess.run(command, input=script, capture_output=True, encoding="utf-8")
    matches = doctest.OutputChecker().check_output(expected, done.stdout, doctest.ELLIPSIS)
    assert (matches, done.stderr) == (True, ""), f"{script}\n{done.stdout}\n{done.stderr}"


def assert_compiles(node, examples):
    """In the current folder, under a strict compiler."""
    for number, block in enumerate(block for block in examples if block.language == "ts"):
        Path(f"{number}.mts").write_text(block.code, encoding="utf-8")
    tsc = [node, ROOT / "node_modules/typescript/bin/tsc", "--strict", "--noEmit"]
    flags = ["--skipLibCheck", "--preserveSymlinks", "--module", "nodenext"]
    flags += ["--allowImportingTsExtensions"]
    done = subprocess.run([*tsc, *flags, *Path().glob("*.mts")], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
