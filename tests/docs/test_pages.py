"""Each page's examples run in order in one folder, and print what the page says."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from tests.support.markdown import PAGES, assert_compiles, assert_prints, blocks_of
from tools.node import CURRENT, ROOT

RUNNERS = {
    "python": [sys.executable, "-"],
    "ts": [CURRENT.program, "--no-warnings", "--input-type=module-typescript"],
}
WITH_EXAMPLES = [
    page
    for page in PAGES
    if any(block.language in (*RUNNERS, "console") for block in blocks_of(page))
]


def examples_of(page):
    return [block for block in blocks_of(page) if not block.needs_frameworks]


def in_the_clone(pytest_call, table):
    """It plays only the areas whose rows the page shows, since the suite itself plays the rest."""
    areas = " or ".join(f"-{area}/" for area in re.findall(r"^(\w+) +\d+/", table, re.M))
    return shlex.join(["cd", str(ROOT)]) + f" && {pytest_call} -k 'test_case and ({areas})'"


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples(page, readers_folder):
    for language, file, code, output in examples_of(page):
        if file:
            Path(file).write_text(code, encoding="utf-8")
        elif language in RUNNERS:
            assert_prints(output, RUNNERS[language], code)
        elif language == "console":
            for call in re.split(r"^\$ ", code, flags=re.M)[1:]:
                line, _, expected = call.partition("\n")
                if line.startswith("pytest "):
                    line, expected = in_the_clone(line, expected), expected.replace("...\n", "...")
                assert_prints(expected, ["sh"], line)


def test_the_typescript_examples_pass_a_strict_compiler(readers_folder):
    assert_compiles(CURRENT.program, [block for page in PAGES for block in examples_of(page)])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub("[`']", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
