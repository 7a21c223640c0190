import uuid
from contextlib import ExitStack

import pytest

from run_terminal.conformance.stores import throwaway_ledger
from tests.support.scripts import LANGUAGES
from tests.support.sql import run_sql
from tests.support.writers import Writer, all_at_once
from tools.pgbouncer import Pooler


@pytest.fixture(scope="session")
def pooler(pgbouncer_program, postgres_url):
    with Pooler(pgbouncer_program, postgres_url, size=4) as pooler:
        yield pooler


@pytest.fixture
def pooled_target(pooler, postgres_url):
    """A database of its own, since a pooler passes on no search path."""
    name = f"run_terminal_test_{uuid.uuid4().hex}"
    run_sql(postgres_url, f"CREATE DATABASE {name}")
    yield f"{pooler.url.rpartition('/')[0]}/{name}"
    run_sql(postgres_url, f"DROP DATABASE {name} (FORCE)")


@pytest.fixture(params=["sqlite", "postgres", "pgbouncer"])
def target(request):
    if request.param == "pgbouncer":
        yield request.getfixturevalue("pooled_target")
    else:
        url = request.getfixturevalue("postgres_url") if request.param == "postgres" else None
        with throwaway_ledger(url) as target:
            yield target


@pytest.fixture
def postgres_target(postgres_url):
    with throwaway_ledger(postgres_url) as target:
        yield target


@pytest.fixture
def start_writers(typescript):
    """Starts processes, Python and Node by turns, with the ledger open."""
    with ExitStack() as stack:

        def start(target, count, languages=LANGUAGES, script="writer"):
            writers = [
                stack.enter_context(Writer(languages[index % len(languages)], script))
                for index in range(count)
            ]
            all_at_once(writers, "open", lambda _: {"target": target})
            return writers

        yield start


@pytest.fixture(params=LANGUAGES)
def writer(request, typescript):
    with Writer(request.param) as writer:
        yield writer
