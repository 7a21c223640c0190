"""Fixtures that conformance/ and tests/ share: the built SDKs, their adapters, and the stores."""

import fcntl
import os
import sys
from contextlib import ExitStack, contextmanager

import pytest

from run_terminal.conformance.client import Adapter
from run_terminal.conformance.stores import throwaway_ledger
from tools import node, pgbouncer, postgres, released

pytest.register_assert_rewrite("tests.support.cases")
os.environ.update(PRAISONAI_TELEMETRY_DISABLED="true", DO_NOT_TRACK="1")

# A test is slow if it says so, or has one of these as a parameter, or uses one of these fixtures.
SLOW_PARAMETERS = ("node18", "postgres", "pgbouncer")
SLOW_FIXTURES = {"postgres_binaries", "pgbouncer_program", "release", "repository"}


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail any test that would be skipped.")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        values = item.callspec.params.values() if hasattr(item, "callspec") else ()
        if SLOW_FIXTURES & {*item.fixturenames} or any(each in SLOW_PARAMETERS for each in values):
            item.add_marker("slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@contextmanager
def building():
    """Each of pytest's workers has its own session, and they all build into the same folders."""
    with (node.ROOT / "pyproject.toml").open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


@pytest.fixture(scope="session")
def typescript():
    with building():
        node.build()


@pytest.fixture(scope="session")
def adapter_command(request):
    def command(name):
        if name == "python":
            return [sys.executable, "-m", "run_terminal.adapter"]
        request.getfixturevalue("typescript")
        runtime = {"node18": node.OLDEST, "node24": node.CURRENT}[name]
        return [runtime.program, str(node.ADAPTER)]

    return command


@pytest.fixture(scope="session")
def adapter(adapter_command):
    """Gives the one running adapter for `python`, `node18` or `node24`."""
    running = {}
    with ExitStack() as stack:

        def get(name):
            if name not in running:
                running[name] = stack.enter_context(Adapter(adapter_command(name), timeout=120))
            return running[name]

        yield get


@pytest.fixture(scope="session")
def postgres_binaries():
    return postgres.find_binaries() or pytest.skip(postgres.HOW_TO_GET)


@pytest.fixture(scope="session")
def postgres_url(request):
    if url := os.environ.get(postgres.URL_VARIABLE):
        yield url
    else:
        with postgres.Server(request.getfixturevalue("postgres_binaries")) as server:
            yield server.url


@pytest.fixture(scope="session")
def pgbouncer_program():
    return pgbouncer.find_program() or pytest.skip(pgbouncer.HOW_TO_GET)


@pytest.fixture(
    scope="session",
    params=[released.FIRST, released.LAST, released.END_OF_FORMAT_1],
    ids=lambda each: each[0],
)
def release(request, typescript):
    if not request.param.is_in_history():
        pytest.skip("needs the whole history: git fetch --unshallow")
    with building():
        request.param.build(node.CURRENT.program)
    return request.param


@pytest.fixture(params=["sqlite", "postgres"])
def server_url(request):
    """`None` for SQLite."""
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else None


@pytest.fixture
def target(server_url):
    """An empty place for a ledger, on each store."""
    with throwaway_ledger(server_url) as target:
        yield target
