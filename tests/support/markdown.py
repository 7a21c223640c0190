"""The pages of the manual, and their code blocks."""

import re
from typing import NamedTuple

from tools.node import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
_BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.DOTALL | re.M)


class Block(NamedTuple):
    """`file` is a name after the language. `output` is the text block that follows, if any."""

    language: str
    file: str
    code: str
    output: str


def blocks_of(page):
    return [Block(*parts) for parts in _BLOCK.findall(page.read_text(encoding="utf-8"))]
