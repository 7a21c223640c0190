import subprocess
import sys
from functools import partial

import pytest

from run_terminal import open_ledger
from tests.support.owners import Owner
from tests.support.provider import Provider
from tests.support.scripts import LANGUAGES


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in the test's folder. No input may ever cause a traceback."""

    def run(*arguments, stdin=""):
        command = [sys.executable, "-m", "run_terminal", *map(str, arguments)]
        done = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", cwd=tmp_path
        )
        assert "Traceback (most recent call last):\n  File" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture
def ledger(target):
    with open_ledger(target, durable=False) as ledger:
        yield ledger


@pytest.fixture
def memory():
    with open_ledger(":memory:") as ledger:
        yield ledger


@pytest.fixture
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture(params=LANGUAGES)
def owner_of(request, typescript):
    return partial(Owner, request.param)
