"""The bots of the two guides, as real processes on one ledger."""

import hmac
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from http.client import HTTPConnection
from itertools import pairwise
from pathlib import Path

import pytest

from run_terminal import open_ledger
from tests.docs.fake_platform import Platform
from tests.support.markdown import write_guides
from tests.support.prompts import HEL, LO, STOP, steps_for
from tests.support.waiting import until
from tools.node import CURRENT
from tools.ports import reserve_port

pytestmark = pytest.mark.slow

COMMANDS = {
    "python": [sys.executable, "-m", "uvicorn", "bot:app"],
    "node": [CURRENT.program, "bot.mts"],
}
SORRY = "Sorry, I could not finish."


class Bot:
    def __init__(self, name, platform):
        self.port = reserve_port()
        settings = {"PORT": str(self.port), "UVICORN_PORT": str(self.port)}
        settings |= {"PLATFORM_URL": platform.url, "PLATFORM_SECRET": "shared"}
        self.process = subprocess.Popen(COMMANDS[name], env=os.environ | settings)

    def post(self, id, text, chat="7", secret=b"shared"):
        """Like a platform, it tries again until the bot is there."""
        while self.process.poll() is None:
            with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
                try:
                    connection.connect()
                except ConnectionRefusedError:
                    time.sleep(0.02)
                    continue
                body = json.dumps({"id": id, "chat": chat, "text": text}).encode()
                signed = (
                    {"x-signature": hmac.digest(secret, body, "sha256").hex()} if secret else {}
                )
                connection.request("POST", "/webhook", body, signed)
                with connection.getresponse() as response:
                    return response.status
        raise AssertionError("the bot has exited")


@pytest.fixture(params=COMMANDS)
def name(request):
    return request.param


@pytest.fixture
def platform():
    with Platform() as platform:
        yield platform


@pytest.fixture
def start(readers_folder, platform, provider):
    def start(name):
        bot = Bot(name, platform)
        bots.callback(bot.process.wait)
        bots.callback(bot.process.kill)
        return bot

    # Of a chat's prompts, the provider obeys the last that has a script.
    provider.scripts |= {each: [steps_for(each, False)] for each in ("wait", "c", "cut", "400")}
    write_guides()
    for kind in ("py", "mts"):
        shutil.copy(Path(__file__).with_name(f"plain_agent.{kind}"), f"agent.{kind}")
    with ExitStack() as bots:
        yield start


def chats_to(provider):
    return [[each["content"] for each in request["messages"]] for request in provider.requests]


def test_each_message_is_answered_once_and_a_burst_together(name, start, platform, provider):
    bot = start(name)
    assert [bot.post("1", "wait"), bot.post("1", "wait")] == [200, 200]
    platform.wait_for("Hel…")
    for id, text in ("2a", "3b", "2a", "4c"):
        assert bot.post(id, text) == 200
    provider.go_on.release()
    platform.wait_for("Hello", "Hello")
    bot.post("3", "b")
    bot.post("5", "cut")
    screen = ["Hello", "Hello", f"Hel\n\n{SORRY} Ask again."]
    platform.wait_for(*screen)
    bot.post("6", "400")
    platform.wait_for(*screen, SORRY)
    chat = ["wait", "Hello", "a", "b", "c", "Hello", "cut", "Hel", "400"]
    assert chats_to(provider) == [chat[:1], chat[:5], chat[:7], chat]


def test_only_the_platform_is_heard_and_chats_may_share_an_id(name, start, platform, provider):
    bot = start(name)
    assert [bot.post("1", "unsigned", secret=each) for each in (None, b"other")] == [401, 401]
    assert [bot.post("1", "a"), bot.post("1", "b", chat="8")] == [200, 200]
    platform.wait_for("Hello", "Hello")
    assert sorted(chats_to(provider)) == [["a"], ["b"]]


def test_a_long_reply_is_sent_in_parts_within_the_rate_limit(name, start, platform, provider):
    parts = ["a" * 2000, "🙂" * 2000, "c"]
    pieces = [{"text": "a" * 20}] * 100
    provider.scripts["Hi"] = [[*pieces, "wait", {"text": parts[1] + parts[2]}, STOP]]
    refusals = {"…": 429, "c": 429, parts[1]: 500}
    platform.status_for = lambda text: refusals.pop(text if platform.calls else "…", 200)
    start(name).post("1", "Hi")
    platform.wait_for("a" * 1999 + "…")
    provider.go_on.release()
    platform.wait_for(*parts)
    assert not refusals
    assert [
        call.text for call in platform.calls if call.text in parts and call.status == 200
    ] == parts
    for call, following in pairwise(platform.calls):
        assert call.status != 429 or following.at - call.at >= 2


def test_a_stop_counts_once_and_no_edit_lands_after_it(name, start, platform, provider):
    def hold_the_edit(text):
        if text == "Hello…":
            pauses.append(time.monotonic() - platform.calls[-1].at)
            is_editing.set()
            may_land.wait(30)
        return 200

    is_editing, may_land, pauses = threading.Event(), threading.Event(), []
    provider.scripts["Hi"] = [[HEL, "wait", LO, "stall"]]
    platform.status_for, bot = hold_the_edit, start(name)
    bot.post("1", "Hi")
    platform.wait_for("Hel…")
    provider.go_on.release()
    assert is_editing.wait(30)
    assert pauses[0] > 0.9
    assert bot.post("2", "/stop") == 200
    assert provider.client_left.wait(30)
    bot.post("3", "wait")
    with platform.changed:  # A bot that did not wait for its edit would use this time.
        assert not platform.changed.wait(0.5)
    may_land.set()
    platform.wait_for("Hello\n\nStopped.", "Hel…")
    assert bot.post("2", "/stop") == 200
    provider.go_on.release()
    platform.wait_for("Hello\n\nStopped.", "Hello")


def test_a_draining_bot_finishes_its_reply_and_the_next_answers_what_waited(
    name, start, platform, provider
):
    bot = start(name)
    bot.post("1", "wait")
    platform.wait_for("Hel…")
    assert bot.post("2", "c") == 200
    bot.process.terminate()
    with closing(open_ledger("bot.db", read_only=True)) as ledger:
        until(lambda: ledger.get("7/2").lease_expires_at <= datetime.now(UTC))  # Handed over.
    provider.go_on.release()
    assert bot.process.wait(60) in (0, -signal.SIGTERM)  # Uvicorn raises the signal again.
    assert platform.screen == ["Hello"]
    start(*COMMANDS.keys() - {name})
    platform.wait_for("Hello", "Hello")
    assert chats_to(provider) == [["wait"], ["wait", "Hello", "c"]]


def test_the_other_bot_answers_in_the_place_of_one_that_died(name, start, platform, provider):
    for file in map(Path, ("bot.py", "bot.mts")):
        code = file.read_text("utf-8").replace("lease=30", "lease=3")
        file.write_text(code.replace("leaseMs: 30_000", "leaseMs: 3000"), "utf-8")
    provider.scripts["Hi"] = [[{"text": "Good"}, "stall"], [HEL, "wait", LO, STOP]]
    owner, other = start(name), start(*COMMANDS.keys() - {name})
    owner.post("1", "Hi")
    platform.wait_for("Good…")
    assert other.post("1", "Hi") == 200
    with closing(open_ledger("bot.db", read_only=True)) as ledger:
        until(lambda: ledger.runs(tags={"placeholder": "1"}))
    owner.process.kill()
    platform.wait_for("Hel…")
    provider.go_on.release()
    platform.wait_for("Hello")
    assert chats_to(provider) == [["Hi"], ["Hi"]]


def test_a_stop_is_told_once_though_a_message_was_waiting(name, start, platform):
    bot = start(name)
    bot.post("1", "wait")
    platform.wait_for("Hel…")
    assert [bot.post("2", "a"), bot.post("3", "/stop"), bot.post("4", "c")] == [200] * 3
    platform.wait_for("Hel\n\nStopped.", "Hello")


@pytest.mark.parametrize("status", [400, 404])
def test_a_reply_whose_edit_is_refused_comes_as_a_new_message(
    name, start, platform, provider, status
):
    def take(number, text, usual=platform.take):
        return (status, number) if (number, text) == (1, "Hello") else usual(number, text)

    platform.take, bot = take, start(name)
    bot.post("1", "wait")
    platform.wait_for("Hel…")
    provider.go_on.release()
    until(lambda: platform.screen[1:] == ["Hello"])
    bot.post("2", "c")
    until(lambda: platform.screen[1:] == ["Hello", "Hello"])
