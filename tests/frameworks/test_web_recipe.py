"""The servers of docs/recipes.md, as real processes on one ledger, before the official clients."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from uuid import uuid4

import pytest

from run_terminal import RunFailedError, RunTerminal, Supervisor, open_ledger
from tests.support.markdown import blocks_of
from tests.support.prompts import HEL, LO, STOP
from tests.support.provider import Provider
from tools.node import ROOT

FILES = {block.file: block.code for block in blocks_of(ROOT / "docs/recipes.md")}
# The tools note each use, and never return if their input says so.
SPIES = {
    "shop.py": """
import asyncio
real_tool = use_tool
async def use_tool(name, input):
    with open("used.txt", "a") as file:
        print(input.get("chat"), file=file)
    if input.get("hangs"):
        await asyncio.Event().wait()
    return await real_tool(name, input)
""",
    "shop.mts": """
import { appendFileSync } from "node:fs";
import { once } from "node:events";
const realTool = useTool;
useTool = async (name, input, signal) => {
  appendFileSync("used.txt", `${input.chat}\\n`);
  if (input.hangs) await once(signal, "abort");
  return realTool(name, input, signal);
};
""",
}
SHORT_LEASE = {
    "keep_events=": "lease=2, keep_events=",
    "keepEventsMs:": "leaseMs: 2e3, keepEventsMs:",
}
FAILED = "The reply could not be completed."
HELLO = (["Hello"], "completed", None)


def write_recipe(folder, spies=SPIES):
    (folder / "node_modules").symlink_to(ROOT / "tests/frameworks/node_modules")
    for name, code in FILES.items():
        (folder / name).write_text(code + spies.get(name, ""), encoding="utf-8")


class Site:
    def __init__(self, folder, provider, node):
        self.folder, self.provider = folder, provider
        self.commands = {"python": [sys.executable, "serve.py"], "node": [*node, "serve.mts"]}
        write_recipe(folder)

    @contextmanager
    def serving(self, language, drain_seconds=0, folder=None):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        settings = {"PORT": str(port), "DRAIN_SECONDS": str(drain_seconds)}
        environment = os.environ | self.provider.environment | settings
        command = self.commands[language]
        command = [*command[:-1], (folder or self.folder) / command[-1]]
        with subprocess.Popen(command, cwd=self.folder, env=environment) as server:
            try:
                while not is_listening(port):
                    assert server.poll() is None
                    time.sleep(0.02)
                server.port, server.root = port, f"http://127.0.0.1:{port}"
                yield server
            finally:
                server.kill()


class Tab:
    """Its methods are the commands of browser.mjs. `settle` gives a screen, ending and error."""

    def __init__(self, browser, number=None):
        self.browser, self.number = browser, number

    def __getattr__(self, command):
        def call(*given):
            print(json.dumps([command, self.number, *given]), file=self.browser.stdin, flush=True)
            answer = json.loads(self.browser.stdout.readline())
            return tuple(answer) if command == "settle" else answer

        return call

    def on(self, server):
        return Tab(self.browser, self.copy(server.root))

    def reloaded_on(self, server):
        tab = self.on(server)
        self.leave()
        tab.resume()
        return tab


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def ask(server, method, path, body=None):
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request(method, path, json.dumps(body), {"content-type": "application/json"})
        response = connection.getresponse()
        return response.status, response.read()


def stop(server, chat):
    return json.loads(ask(server, "POST", f"/api/chat/{chat}/stop")[1])["stopped"]


def calls(tool, chat, **input):
    return [{"call": [tool, json.dumps({"chat": chat, **input})]}, {"finish": "tool_calls"}]


@pytest.fixture(scope="module")
def site(tmp_path_factory, node):
    with Provider() as provider:
        yield Site(tmp_path_factory.mktemp("site"), provider, node)


@pytest.fixture(scope="module")
def servers(site):
    with ExitStack() as stack:
        yield {name: stack.enter_context(site.serving(name)) for name in site.commands}


@pytest.fixture(scope="module")
def browser(node):
    command, pipe = [*node, Path(__file__).with_name("browser.mjs")], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8") as process:
        yield process
        process.kill()


@pytest.fixture(params=["python", "node"])
def language(request):
    return request.param


@pytest.fixture(params=["ai-sdk", "ag-ui"])
def client(request):
    return request.param


@pytest.fixture
def other(servers, language):
    return servers["node" if language == "python" else "python"]


@pytest.fixture
def chat():
    """A chat's id, and the prompt for its script."""
    return uuid4().hex


@pytest.fixture
def tab(browser, client, servers, language, chat):
    return Tab(browser, Tab(browser).open(client, servers[language].root, chat))


def test_a_whole_reply_with_reasoning_and_tools(site, tab, chat, other):
    text = "a\n\ndata: [DONE]\r\u2028é😀"
    site.provider.scripts[chat] = [["reasoning", *calls("balance", chat)], [{"text": text}, STOP]]
    tab.send(chat)
    assert tab.settle() == (whole := (["(Hm. )", "balance: 25", text], "completed", None))
    assert tab.reloaded_on(other).settle() == whole


def test_a_reload_in_mid_reply(site, tab, chat, other):
    site.provider.scripts[chat] = [[HEL, "wait", LO, STOP]]
    tab.send(chat)
    assert tab.wait_for("Hel") == ["Hel"]
    tab = tab.reloaded_on(other)
    assert tab.wait_for("Hel") == ["Hel"]
    site.provider.go_on.release()
    assert tab.settle() == HELLO
    assert site.provider.asked[chat] == 1


@pytest.mark.parametrize("during", ["text", "tool"])
def test_a_stop(site, tab, chat, other, during):
    script, before, after = {
        "text": ([HEL, "stall"], "Hel", "Hel"),
        "tool": (
            calls("balance", chat, hangs=True),
            "balance: ...",
            "balance: The tool did not finish.",
        ),
    }[during]
    site.provider.scripts[chat] = [script]
    tab.send(chat)
    assert tab.wait_for(before) == [before]
    assert stop(other, chat)
    assert tab.settle() == ([after], "stopped", None)
    assert not stop(other, chat)
    site.provider.scripts["Go on"] = [[HEL, LO, STOP]]
    tab.send("Go on")
    assert tab.settle() == ([after, "Hello"], "completed", None)


@pytest.mark.parametrize("approved", [True, False])
def test_an_approval(site, tab, chat, other, servers, language, client, approved):
    site.provider.scripts[chat] = [
        [{"text": "Sure."}, *calls("refund", chat)],
        [HEL, "wait", LO, STOP],
    ]
    tab.send(chat)
    assert tab.settle() == (paused := (["Sure.", "refund: ..."], "input_required", None))
    tab = tab.reloaded_on(other)
    assert tab.settle() == paused
    second_reviewer = tab.on(servers[language])
    tab.answer(approved)
    shown = ["Sure.", "refund: Refunded." if approved else "refund: The call was denied."]
    assert tab.wait_for("Hel") == [*shown, "Hel"]
    reloaded = tab.on(servers[language])
    reloaded.resume()
    site.provider.go_on.release()
    assert tab.settle() == reloaded.settle() == ([*shown, "Hello"], "completed", None)
    second_reviewer.answer(True)
    if client == "ai-sdk":
        assert second_reviewer.settle() == tab.settle()
    else:
        assert "409" in second_reviewer.settle()[2]
    (used := site.folder / "used.txt").touch()
    assert (used.read_text().count(chat), site.provider.asked[chat]) == (approved, 2)


@pytest.mark.parametrize("client", ["ag-ui"])
def test_an_old_answer_is_not_taken_for_a_newer_request(site, tab, chat, other):
    again = uuid4().hex
    site.provider.scripts[chat] = [calls("refund", chat), [HEL, LO, STOP]]
    site.provider.scripts[again] = [calls("refund", again), [HEL, LO, STOP]] * 2
    tab.send(chat)
    tab.settle()
    stale = tab.on(other)
    tab.answer(False)
    tab.settle()
    tab.send(again)
    assert tab.settle()[1] == "input_required"
    stale.answer(True)
    assert "409" in (stale.settle()[2] or "")


def test_a_message_after_an_approval_waits_for_its_reply(site, tab, chat, other):
    site.provider.scripts[chat] = [calls("refund", chat), [HEL, "wait", LO, STOP]]
    tab.send(chat)
    tab.settle()
    tab.answer(True)
    tab.wait_for("Hel")
    site.provider.scripts["Thanks"] = [[HEL, LO, STOP]]
    thanking = tab.on(other)
    thanking.send("Thanks")
    with open_ledger(site.folder / "chats.db") as ledger:
        while len(ledger.runs(key=chat)) < 3:
            time.sleep(0.02)
    site.provider.go_on.release()
    assert tab.settle() == (["refund: Refunded.", "Hello"], "completed", None)
    assert thanking.settle()[1:] == ("completed", None)


def test_no_id_names_a_run_of_another_thread(site, servers, language, chat):
    def say(thread, run_id, prompt):
        body = {
            "threadId": thread,
            "runId": run_id,
            "messages": [{"role": "user", "content": prompt}],
        }
        return ask(servers[language], "POST", "/agent", body)[1]

    site.provider.scripts[chat] = [[{"text": "private"}, STOP]]
    assert b"private" in say(f"{chat}/ann", "1", chat)
    assert b"private" not in say(chat, "ann/1", "Hi")


def test_a_lapsed_request(site, tab, chat):
    with open_ledger(site.folder / "chats.db") as ledger:
        ledger.start(run_id := f"{chat}/elsewhere", key=chat)
        ledger.finish(
            run_id, RunTerminal("ok", "completion"), code="input_lapsed", output="private"
        )
    tab.resume()
    sentence = "A newer message came first, so the request has lapsed and its tool did not run."
    assert tab.settle() == ([], "input_lapsed", sentence)


def test_a_retry_after_partial_text(site, tab, chat, client, other):
    site.provider.scripts[chat] = [[{"text": "Broken"}], [HEL, LO, STOP]]
    tab.send(chat)
    shown = ["Hello"] if client == "ai-sdk" else ["Broken", "Hello"]
    assert tab.settle() == tab.reloaded_on(other).settle() == (shown, "completed", None)


@pytest.mark.parametrize(
    ("prompt", "shown", "code", "sentence"),
    [
        ("400", [], "bad_request", FAILED),
        ("429", [], "rate_limited", "The model is busy. Try again in a moment."),
        ("500", [], "provider_error", FAILED),
        ("empty", [], "empty_reply", FAILED),
        ("refusal", ["Hel"], "refused", "The model declined to answer."),
        ("length", ["Hello"], "length_truncated", "The reply was cut off because it was too long."),
        (
            "content_filter",
            ["Hello"],
            "content_filtered",
            "The reply was blocked by a content filter.",
        ),
    ],
)
def test_a_failure_of_the_model(tab, prompt, shown, code, sentence):
    tab.send(prompt)
    assert tab.settle() == (shown, code, sentence)


@pytest.mark.parametrize(
    ("code", "limits"),
    [
        ("hard_timeout", {"timeout": 0.05}),
        ("idle_timeout", {"idle_timeout": 0.05}),
        ("token_budget", {"token_budget": 1}),
        ("output_limit", {"output_limit": 4}),
        *((code, {}) for code in ("guardrail", "step_limit", "quota_exhausted", "OSError")),
    ],
)
def test_any_other_failure_of_a_run_whose_events_have_expired(site, tab, chat, code, limits):
    async def work(run):
        run.emit("Hel")
        if not limits:
            raise OSError("private") if code == "OSError" else RunFailedError("private", code=code)
        run.add_usage("m", input_tokens=2)
        run.emit("lo")
        await asyncio.Event().wait()

    with open_ledger(site.folder / "chats.db") as ledger:
        supervisor = Supervisor(ledger, keep_events=0.001)
        supervisor.run_sync(work, run_id=f"{chat}/elsewhere", key=chat, **limits)
        output = ledger.outcome(f"{chat}/elsewhere").output
    tab.resume()
    shown, ending, error = tab.settle()
    assert (shown, ending) == ([output] if output else [], "failed" if code == "OSError" else code)
    assert error.startswith("The reply ")


def test_a_killed_owner(site, tab, chat, language, other, tmp_path):
    write_recipe(tmp_path)
    for file in tmp_path.glob("app.*"):
        for old, new in SHORT_LEASE.items():
            file.write_text(file.read_text().replace(old, new))
    with site.serving(language, folder=tmp_path) as owner:
        tab = tab.on(owner)
        tab.send("stall")
        assert tab.wait_for("Hel") == ["Hel"]
        with open_ledger(site.folder / "chats.db") as ledger:
            [run] = ledger.runs(key=chat)
            while not ledger.events(run.run_id):
                time.sleep(0.02)
    shown, ending, error = tab.settle()
    assert (shown, ending, bool(error)) == (["Hel"], None, True)
    assert tab.reloaded_on(other).settle() == (["Hel"], "idle_timeout", "The reply stalled.")


@pytest.mark.parametrize("client", ["ai-sdk"])
def test_on_sigterm_a_short_run_finishes(site, tab, language):
    with site.serving(language, drain_seconds=600) as server:
        tab = tab.on(server)
        tab.send("wait")
        tab.wait_for("Hel")
        server.terminate()
        message = {"role": "user", "parts": [{"type": "text", "text": "Hi"}]}
        while ask(server, "POST", "/api/chat", {"id": "late", "messages": [message]})[0] != 503:
            pass  # The drain has not begun yet.
        site.provider.go_on.release()
        assert tab.settle() == HELLO
        assert server.wait(60) in (
            0,
            -signal.SIGTERM,
        )  # Uvicorn raises the signal again at its end.


def test_on_sigterm_a_long_run_is_aborted(site, tab, language):
    with site.serving(language) as server:
        tab = tab.on(server)
        tab.send("stall")
        tab.wait_for("Hel")
        server.terminate()
        sentence = "The server shut down before the reply was complete."
        assert tab.settle() == (["Hel"], "aborted", sentence)


def test_a_chat_with_nothing_to_resume(other):
    assert ask(other, "GET", "/api/chat/none/stream") == (204, b"")


@pytest.mark.parametrize("name", ["app.py", "app.mts"])
def test_the_back_end_is_at_most_50_lines(name):
    lines = FILES[name].splitlines()
    assert len(lines) <= 50
    assert max(map(len, lines)) <= 100


def test_the_typescript_passes_a_strict_compiler(tmp_path, node):
    write_recipe(tmp_path, spies={})
    flags = ["--strict", "--noEmit", "--skipLibCheck", "--preserveSymlinks", "--module", "nodenext"]
    tsc = [
        node[0],
        ROOT / "node_modules/typescript/bin/tsc",
        "--allowImportingTsExtensions",
        *flags,
    ]
    done = subprocess.run([*tsc, *tmp_path.glob("*.mts")], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout.decode()) == (0, "")


def test_a_hot_reload_keeps_the_supervisor(tmp_path, node):
    write_recipe(tmp_path)
    script = """
    const [first, second] = [await import("./shared.mts?1"), await import("./shared.mts?2")];
    console.log(first !== second && first.supervisor === second.supervisor);
    await first.ledger.close();
    """
    command = [*node, "--input-type=module", "--eval", script]
    assert subprocess.check_output(command, cwd=tmp_path) == b"true\n"
