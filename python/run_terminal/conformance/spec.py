"""The numbered rules of SPEC.md."""

import re
from functools import cache

from ..packaged import CONFORMANCE_DIRECTORY

_RULE = re.compile(r"^- \*\*([A-Z-]+-\d+)\*\* (.*(?:\n+  .*)*)", re.MULTILINE)


@cache
def rules() -> dict[str, str]:
    """Each rule's text, by its number."""
    spec = (CONFORMANCE_DIRECTORY / "SPEC.md").read_text(encoding="utf-8")
    return {number: text.replace("\n  ", "\n") for number, text in _RULE.findall(spec)}
