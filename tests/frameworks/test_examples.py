"""The manual's examples that need a framework, and the types that a reader of them gets."""

import sys
from pathlib import Path

import pytest

from tests.support.markdown import PAGES, assert_compiles, assert_prints, blocks_of
from tools.node import ROOT

EXAMPLES = [block for page in PAGES for block in blocks_of(page) if block.needs_frameworks]
EXAMPLES = [block for block in EXAMPLES if not block.file]  # Those are parts of a server.


@pytest.fixture(autouse=True)
def readers_folder(tmp_path, monkeypatch):
    (tmp_path / "node_modules").symlink_to(ROOT / "tests/frameworks/node_modules")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda block: block.language)
def test_an_example_prints_what_the_page_says(example, provider, node):
    runners = {"python": [sys.executable, "-"], "ts": [*node, "--input-type=module-typescript"]}
    assert_prints(example.output, runners[example.language], example.code)


def test_the_examples_and_the_results_types_pass_a_strict_compiler(node):
    Path("types.mts").write_bytes((Path(__file__).parent / "result_types.mts").read_bytes())
    assert_compiles(node[0], EXAMPLES)
