"""A write lands, and its connection is cut before the answer arrives."""

import json
import subprocess
from pathlib import Path

import psycopg
import pytest

from run_terminal import open_ledger
from tests.support.owners import Owner
from tests.support.scripts import LANGUAGES, script_command
from tools.postgres import Server
from tools.proxy import Proxy


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_start_whose_answer_is_lost_goes_on_once(language, typescript, postgres_binaries):
    with Server(postgres_binaries) as server, Proxy(server.url) as proxy:
        lost = proxy.lose_an_answer(b'"lease_ms"')
        command = script_command(language, Path(__file__).parent / "owner", proxy.url, 60)
        done = subprocess.run(command, input="Hello", capture_output=True, text=True, timeout=120)
        assert lost.is_set()
        assert done.returncode == 0, done.stderr
        *beginnings, ending = done.stdout.splitlines()
        assert (beginnings, json.loads(ending)) == (["began"], ["completed", "Hello", None])
        with open_ledger(server.url) as ledger:
            assert [(run.run_id, run.sealed) for run in ledger.runs()] == [("a", True)]


def test_a_message_that_was_acknowledged_elsewhere_is_answered(owner_of, postgres_binaries):
    """Its first worker stored it and superseded the one before, and then could not get back."""
    with (
        Server(postgres_binaries) as server,
        Proxy(server.url) as proxy,
        psycopg.connect(server.url, dbname="template1", autocommit=True) as administrator,
        owner_of(proxy.url, ledger_timeout=2) as cut_off,
        owner_of(server.url) as other,
    ):
        other.begin("m1", key="chat", input="one")
        cut_off.begin("connected")
        administrator.execute("ALTER DATABASE postgres ALLOW_CONNECTIONS false")
        proxy.lose_an_answer(b'"m2"')
        message = {"key": "chat", "input": "two"}
        cut_off.order("submit", "m2", **message)
        assert cut_off.ending("m2") == "unreachable"
        other.order("submit", "m2", **message)
        assert other.await_event("submitted", "m2") is False
        administrator.execute("ALTER DATABASE postgres ALLOW_CONNECTIONS true")
        cut_off.await_event("began", "m2")
        cut_off.order("inputs", "m2")
        assert cut_off.await_event("inputs", "m2") == ["one", "two"]
        cut_off.order("return", "m2", result="Both")
        other.order("wait", "m2")
        assert (other.await_event("waited", "m2"), other.ending("m1")) == ("Both", "cancelled")


def test_a_report_that_lands_after_the_seal_takes_no_tokens_away(postgres_binaries):
    with (
        Server(postgres_binaries) as server,
        Proxy(server.url) as proxy,
        Owner("python", proxy.url) as owner,
    ):
        owner.begin("a")
        proxy.hold_back(b'"own_usage"')
        owner.order("use", "a", model="m", tokens=7, how="added")
        send_on = proxy.await_held_back()
        owner.order("use", "a", model="m", tokens=30, how="added")
        owner.complete("a")
        send_on()
        with open_ledger(server.url) as ledger:
            assert ledger.summary([])[0]["input_tokens"] == 37
