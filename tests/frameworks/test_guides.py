"""The chats and bots of the guides and the README, with their real agents, as real processes."""

import hmac
import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from tests.docs.fake_platform import Platform
from tests.support.markdown import assert_compiles, blocks_of, write_guides
from tests.support.prompts import HEL, LO, STOP
from tests.support.waiting import until
from tools.node import ROOT
from tools.ports import reserve_port

languages = pytest.mark.parametrize("language", ["python", "typescript"])
ASKED, DONE = ["call refund", "approval-requested"], ["call refund", "output-available", "Hello"]


@pytest.fixture(autouse=True)
def readers_folder(tmp_path, monkeypatch):
    (tmp_path / "node_modules").symlink_to(ROOT / "tests/frameworks/node_modules")
    monkeypatch.chdir(tmp_path)
    write_guides()


@pytest.fixture
def serving(provider, node):
    @contextmanager
    def serving(language, name, **settings):
        def is_listening():
            assert server.poll() is None
            with socket.socket() as client:
                return client.connect_ex(("127.0.0.1", port)) == 0

        port = reserve_port()
        uvicorn = [sys.executable, "-m", "uvicorn", f"{name}:app", "--port", str(port)]
        command = uvicorn if language == "python" else [*node, f"{name}.mts"]
        environment = os.environ | settings | {"PORT": str(port)}
        with (
            Path("printed.txt").open("a") as printed,
            subprocess.Popen(command, env=environment, stdout=printed) as server,
        ):
            try:
                until(is_listening)
                yield f"http://127.0.0.1:{port}"
                server.terminate()
                assert server.wait(120) in (0, -signal.SIGTERM)  # Uvicorn raises the signal again.
            finally:
                server.kill()

    return serving


def refunds():
    return Path("printed.txt").read_text().count("refunded")


def say(origin, id, text):
    body = json.dumps({"id": id, "chat": "7", "text": text}).encode()
    signed = {"x-signature": hmac.digest(b"shared", body, "sha256").hex()}
    urlopen(Request(f"{origin}/webhook", body, signed)).close()


def screens_of_a_refund(node, origin):
    reader = Path(__file__).with_name("guide_reader.mjs")
    return json.loads(subprocess.check_output([*node, reader, origin]))


@languages
def test_a_refund_is_approved_after_a_reload(language, serving, node):
    with serving(language, "app") as origin:
        assert screens_of_a_refund(node, origin) == [ASKED, DONE, DONE]
    assert refunds() == 1


def test_the_readmes_back_end_does_the_same(serving, node):
    [block] = (each for each in blocks_of(ROOT / "README.md") if each.file)
    Path(block.file).write_text(block.code)
    Path("mine.py").write_text("from agent import agent\nkey_for = lambda request, chat: chat")
    with serving("python", "app") as origin:
        assert screens_of_a_refund(node, origin) == [ASKED, DONE, DONE]


@languages
def test_the_trial_with_curl_is_answered(language, serving):
    page = ROOT / f"docs/guide-{language}.md"
    [calls] = (each.code for each in blocks_of(page) if each.code.startswith("curl"))
    [(path, body)] = re.findall(r"-N localhost:8000(\S+) .* -d '(.*?)'", calls, re.DOTALL)
    with serving(language, "app") as origin:
        post = Request(origin + path, body.encode(), {"content-type": "application/json"})
        with urlopen(post) as stream:
            assert stream.read().endswith(b"data: [DONE]\n\n")
        with urlopen(origin + calls.rpartition("localhost:8000")[2].strip()) as history:
            assert [each["role"] for each in json.load(history)] == ["user", "assistant"]


@languages
def test_the_bot_refunds_once_and_only_when_it_is_approved(language, serving):
    asked = "May I run refund {}? Write /yes 1 or /no 1."
    with (
        Platform() as platform,
        serving(language, "bot", PLATFORM_URL=platform.url, PLATFORM_SECRET="shared") as origin,
    ):
        say(origin, "1", "call refund")
        platform.wait_for(asked)
        assert refunds() == 0
        for id in "223":
            say(origin, id, "/yes 1")
        platform.wait_for(asked, "Hello")
        say(
            origin, "4", "/yes 99"
        )  # There is no such request, so the model gets this as a message.
        platform.wait_for(asked, "Hello", "Hello")
    assert refunds() == 1


@languages
def test_the_bot_does_not_refund_after_a_no_or_a_newer_message(language, serving, provider):
    call, hello = [{"call": ["refund", "{}"]}, {"finish": "tool_calls"}], [HEL, LO, STOP]
    provider.scripts["Refund"] = [call, hello, call, hello]
    asked, screen = "May I run refund {{}}? Write /yes {0} or /no {0}.".format, []
    steps = [("Refund", asked(1)), ("/no 1", "Hello"), ("Again", asked(3))]
    steps += [("Never mind", "Hello"), ("/yes 3", "Hello")]
    with (
        Platform() as platform,
        serving(language, "bot", PLATFORM_URL=platform.url, PLATFORM_SECRET="shared") as origin,
    ):
        for id, (text, answer) in enumerate(steps, 1):
            say(origin, str(id), text)
            platform.wait_for(*(screen := [*screen, answer]))
    assert refunds() == 0


def test_the_typescript_guide_passes_a_strict_compiler(node):
    assert_compiles(node[0], [])  # It takes every file in the folder.


def test_the_page_uses_the_client_as_its_types_say(node):
    [page] = (each for each in blocks_of(ROOT / "docs/web.md") if each.file)
    Path(page.file).write_text(page.code, encoding="utf-8")
    tsc = [*node, ROOT / "node_modules/typescript/bin/tsc", "--strict", "--noEmit", page.file]
    flags = ["--skipLibCheck", "--jsx", "preserve", "--module", "preserve"]
    flags += ["--noImplicitAny", "false"]  # React's own types are not installed.
    done = subprocess.run([*tsc, *flags], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
