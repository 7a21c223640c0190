"""Endings that come from Python's own errors, and from those of real dependencies."""

import asyncio
import dataclasses
import pickle

import psycopg
import pytest

from run_terminal import RunFailedError, Supervisor


def outcome_of(work, **options):
    return Supervisor().run_sync(work, **options)


def raising(error):
    async def work(run):
        raise error

    return work


def test_a_databases_shutdown_is_a_failure(postgres_url):
    def work(run):
        with psycopg.connect(postgres_url) as connection:
            connection.execute("SELECT pg_terminate_backend(pg_backend_pid())")

    outcome = outcome_of(work)
    assert (outcome.reason, outcome.code) == ("failed", "AdminShutdown")
    assert "terminating connection" in outcome.error


@pytest.mark.parametrize(
    "status",
    [
        {"code": lambda self: "StatusCode.ABORTED"},
        {"grpc_status_code": "ABORTED"},
        {"status_code": 409},
        {"response": type("Response", (), {"status_code": 409})},
        {"pgcode": "57P01"},
    ],
    ids=lambda status: next(iter(status)),
)
def test_where_clients_keep_a_status(status):
    assert outcome_of(raising(type("Aborted", (Exception,), status)())).reason == "failed"


def test_a_task_group_gives_its_members_messages():
    async def work(run):
        async with asyncio.TaskGroup() as tools:
            for error in (KeyError("id"), ValueError("no city")):
                tools.create_task(raising(error)(run))

    assert outcome_of(work).error == "'id'; no city"


def test_an_inner_timeout_is_not_the_runs():
    async def work(run):
        async with asyncio.timeout(0):
            await asyncio.Future()

    outcome = outcome_of(work, timeout=600)
    assert (outcome.reason, outcome.code, outcome.retryable) == ("failed", "TimeoutError", False)


def test_an_error_of_ten_megabytes_is_cut():
    outcome = outcome_of(raising(ValueError("token=abc " * 1_000_000)))
    assert len(outcome.error) <= 16_384
    assert "abc" not in outcome.error


def test_the_exception_is_kept_but_never_shown_or_serialized():
    error = RunFailedError("token=hunter22", code="quota")
    outcome = outcome_of(raising(error), run_id="a")
    assert (outcome.exception, outcome.code) == (error, "quota")
    forms = (repr(outcome), outcome.to_dict(), dataclasses.asdict(outcome), pickle.dumps(outcome))
    assert "hunter22" not in str(forms)
    assert pickle.loads(pickle.dumps(outcome)).to_dict() == outcome.to_dict()
    assert pickle.loads(pickle.dumps(error)).code == "quota"


def test_a_warning_is_one_line_without_the_secret(caplog):
    error = type("PoolDrained", (Exception,), {})("one\ntoken=hunter22")
    assert Supervisor(strict=False).run_sync(raising(error), run_id="a").reason == "aborted"
    assert [(record.name, record.getMessage()) for record in caplog.records] == [
        (
            "run_terminal",
            'run "a": it ended as aborted only because of its error\'s name: '
            '"PoolDrained: one\\ntoken=[REDACTED]"',
        )
    ]
