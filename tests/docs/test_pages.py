"""Each page's examples run in order in one folder, and print what the page says."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.markdown import PAGES, blocks_of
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


def assert_prints(expected, command, script):
    done = subprocess.run(command, input=script, capture_output=True, encoding="utf-8")
    matches = doctest.OutputChecker().check_output(expected, done.stdout, doctest.ELLIPSIS)
    assert (matches, done.stderr) == (True, ""), f"{script}\n{done.stdout}\n{done.stderr}"


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples(page, readers_folder):
    for language, file, code, output in blocks_of(page):
        if file:
            Path(file).write_text(code, encoding="utf-8")
        elif language in RUNNERS:
            assert_prints(output, RUNNERS[language], code)
        elif language == "console":
            for call in re.split(r"^\$ ", code, flags=re.M)[1:]:
                line, _, expected = call.partition("\n")
                assert_prints(expected, ["sh"], line)


def test_the_typescript_examples_pass_a_strict_compiler(readers_folder):
    examples = [block.code for page in PAGES for block in blocks_of(page) if block.language == "ts"]
    for number, code in enumerate(examples):
        Path(f"{number}.mts").write_text(code, encoding="utf-8")
    tsc = [CURRENT.program, ROOT / "node_modules/typescript/bin/tsc", "--strict", "--noEmit"]
    flags = ["--skipLibCheck", "--module", "nodenext"]
    done = subprocess.run([*tsc, *flags, *Path().glob("*.mts")], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize("page", [*PAGES, ROOT / "conformance/SPEC.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
