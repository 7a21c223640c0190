"""The ready routes, as real servers on one ledger with no sticky sessions, before real clients."""

import base64
import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from itertools import repeat
from pathlib import Path
from random import Random
from threading import Event
from uuid import uuid4

import pytest

from run_terminal import RunFailedError, Supervisor, open_ledger
from tests.frameworks.strict_provider import StrictProvider, chat_in
from tests.support.prompts import HEL, LO, STOP
from tools.node import ROOT

HERE = Path(__file__).parent
PROTOCOLS = ("ai-sdk", "ai-sdk-6", "ag-ui")
DENIED = "refund: The call was denied."
ASKING = (["On it.", "refund: ..."], "input_required", None)


class Site:
    def __init__(self, folder, provider, node, browser):
        self.folder, self.provider, self.browser = folder, provider, browser
        self.gates = []
        uvicorn = ["-m", "uvicorn", "app:app", "--app-dir", HERE / "chat_site", "--no-access-log"]
        self.commands = {
            "python": [sys.executable, *uvicorn, "--port"],
            "node": [*node, HERE / "chat_site/app.mts"],
        }

    @contextmanager
    def serving(self, language, **settings):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command, environment = (
            self.commands[language],
            os.environ | self.provider.environment | settings,
        )
        with subprocess.Popen([*command, str(port)], cwd=self.folder, env=environment) as server:
            try:
                while not is_listening(port):
                    assert server.poll() is None
                    time.sleep(0.02)
                server.port, server.root = port, f"http://127.0.0.1:{port}"
                yield server
            finally:
                server.kill()

    def script(self, *replies):
        """A new message, to which the model gives these replies."""
        self.provider.scripts[text := uuid4().hex] = list(replies)
        return text

    def slow_hello(self):
        """A reply that waits in its middle, and what lets it go on."""
        self.gates.append(gate := Event())
        return [HEL, lambda _: gate.wait() and (), LO, STOP], gate.set

    def refunds(self, chat):
        (file := self.folder / "refunds.txt").touch()
        return file.read_text().count(chat)

    def runs(self, chat):
        with open_ledger(self.folder / "chats.db") as ledger:
            return ledger.runs(key=f"ann/{chat}")

    def last_told(self):
        return [each.text for each in chat_in(self.provider.requests[-1])]


class Tab:
    """Its methods are the commands of browser.mjs. `settle` gives a screen, ending and error."""

    def __init__(self, site, protocol, chat, servers):
        self.site, self.protocol, self.chat, self.servers = site, protocol, chat, servers
        self.number = None
        self.number = self.open(protocol, chat, [each.root for each in servers])

    def __getattr__(self, command):
        def call(*given):
            browser = self.site.browser
            print(json.dumps([command, self.number, *given]), file=browser.stdin, flush=True)
            answer = json.loads(browser.stdout.readline())
            assert "error" not in answer, answer["error"]
            return tuple(answer["value"]) if command == "settle" else answer.get("value")

        return call

    def another(self):
        return Tab(self.site, self.protocol, self.chat, self.servers[::-1])

    def say(self, *given):
        self.send(*given)
        return self.settle()

    def check_one_story(self):
        self.settle()
        reloaded = self.another()
        reloaded.settle()
        assert essence(self.messages()) == essence(reloaded.messages()) == essence(self.history())


def essence(value):
    """Without what means the same as its absence, and what only one of AG-UI's sides can know."""
    if isinstance(value, list):
        return [essence(each) for each in value]
    if not isinstance(value, dict):
        return value
    ignored = {"interrupts", "pendingToolCallIds", "runId"}
    ignored |= {"id", "error"} if value.get("role") == "tool" else set()
    ignored |= set() if value.get("providerExecuted") else {"providerExecuted"}
    kept = {name: essence(each) for name, each in value.items() if name not in ignored}
    return {name: each for name, each in kept.items() if each != {}}


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def ask(server, method, path, body=None, **headers):
    headers = {"content-type": "application/json", "x-user": "ann"} | {
        name.replace("_", "-"): value for name, value in headers.items()
    }
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request(
            method, path, json.dumps(body) if isinstance(body, dict) else body, headers
        )
        response = connection.getresponse()
        return response.status, response.read().decode()


def post_of(chat, text="Hi", id="m"):
    message = {"id": id, "role": "user", "parts": [{"type": "text", "text": text}]}
    return {"id": chat, "messages": [message]}


def calls(tool):
    return [{"call": [tool, "{}"]}, {"finish": "tool_calls"}]


@pytest.fixture(scope="module")
def site(tmp_path_factory, node):
    command, pipe = [*node, HERE / "browser.mjs"], subprocess.PIPE
    with (
        StrictProvider() as provider,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8") as browser,
    ):
        yield (site := Site(tmp_path_factory.mktemp("site"), provider, node, browser))
        browser.kill()
        for gate in site.gates:
            gate.set()


@pytest.fixture(scope="module")
def all_servers(site):
    with ExitStack() as stack:
        yield {
            name: [stack.enter_context(site.serving(name)) for _ in range(2)]
            for name in site.commands
        }


@pytest.fixture(params=["python", "node"])
def language(request):
    return request.param


@pytest.fixture(params=PROTOCOLS)
def protocol(request):
    return request.param


@pytest.fixture
def servers(all_servers, language):
    return all_servers[language]


@pytest.fixture
def chat():
    return uuid4().hex


@pytest.fixture
def tab(site, protocol, chat, servers):
    yield Tab(site, protocol, chat, servers)
    refusals, site.provider.refusals = site.provider.refusals, []
    assert refusals == []


def test_a_whole_chat_is_the_same_from_either_language(site, tab, all_servers):
    text = "a\n\ndata: [DONE]\r\u2028<b>é😀"
    reply = tab.say(site.script(calls("balance"), [{"text": text}, STOP]))
    assert reply == (["balance: 25", text], "completed", None)
    tab.say(text)
    assert site.last_told()[1:] == ["balance", "25", text, text]
    tab.check_one_story()
    python, node = (
        json.loads(ask(each[0], "GET", f"/{tab.protocol}/{tab.chat}")[1])
        for each in all_servers.values()
    )
    assert python == node


def test_a_reload_in_mid_reply(site, tab):
    reply, go_on = site.slow_hello()
    tab.send(site.script(reply))
    assert tab.wait_for("Hel") == ["Hel"]
    tab.leave()
    tab = tab.another()
    assert tab.wait_for("Hel") == ["Hel"]
    go_on()
    assert tab.settle() == (["Hello"], "completed", None)
    assert len(site.runs(tab.chat)) == 1
    tab.check_one_story()


@pytest.mark.parametrize("protocol", ["ai-sdk", "ai-sdk-6"])
def test_a_reply_that_has_just_ended_can_be_resumed(tab):
    tab.say("Hi")
    assert "completed" in ask(tab.servers[0], "GET", f"/{tab.protocol}/{tab.chat}/stream")[1]


def test_a_stop_during_a_tool(site, tab):
    tab.send("do hang")
    assert tab.wait_for("hang: ...") == ["On it.", "hang: ..."]
    assert tab.stop()
    shown, ending, error = tab.settle()
    assert (shown[1].startswith("hang: The tool "), ending, error) == (True, "stopped", None)
    assert not tab.stop()
    assert tab.say("Go on") == ([*shown, "Done."], "completed", None)
    tab.check_one_story()


def test_a_stop_that_overtakes_its_message(site, tab):
    asked = len(site.provider.requests)
    tab.stop({"runId" if tab.protocol == "ag-ui" else "messageId": "late"})
    assert tab.say("Hi", None, "late") == ([], "stopped", None)
    assert len(site.provider.requests) == asked
    tab.regenerate()
    assert tab.settle() == (["Done."], "completed", None)


@pytest.mark.parametrize("protocol", [*PROTOCOLS, "ai-sdk-7"])
@pytest.mark.parametrize("approved", [True, False])
def test_of_two_answers_both_tabs_show_the_one_that_counted(site, tab, approved):
    reply, go_on = site.slow_hello()
    tab.say(site.script([{"text": "On it."}, *calls("refund")], reply))
    assert tab.settle() == ASKING
    tab.check_one_story()
    loser = tab.another()
    loser.settle()
    tab.answer(approved, "Ann's reason")
    shown = ["On it.", "refund: Refunded." if approved else DENIED]
    assert tab.wait_for("Hel") == [*shown, "Hel"]
    assert ("Ann's reason" in site.last_told()[-1]) != approved
    reloaded = tab.another()
    loser.answer(not approved, "The loser's reason")
    assert reloaded.wait_for("Hel") == loser.wait_for("Hel") == [*shown, "Hel"]
    go_on()
    for each in (tab, loser, reloaded):
        assert each.settle() == ([*shown, "Hello"], "completed", None)
    assert site.refunds(tab.chat) == approved
    assert ("Ann's reason" in json.dumps(tab.history())) == (
        tab.protocol != "ag-ui" or not approved
    )
    assert "The loser's" not in json.dumps(loser.messages())
    # Without a chunk for an answer, only the tab that gave it has it whole before a reload.
    for each in (tab, loser, reloaded) if tab.protocol in ("ai-sdk-7", "ag-ui") else (tab,):
        each.check_one_story()


def test_approvals_with_one_call_id(site, tab, monkeypatch):
    monkeypatch.setattr(site.provider, "call_numbers", repeat(1))
    tab.say(site.script(calls("refund"), calls("refund"), [HEL, LO, STOP]))
    stale = tab.another()
    stale.settle()
    tab.answer(True)
    asking = (["refund: Refunded.", "refund: ..."], "input_required", None)
    assert tab.settle() == asking
    tab.check_one_story()
    stale.answer(True)  # It is no answer to the second request.
    assert (stale.settle(), site.refunds(tab.chat)) == (asking, 1)
    tab.answer(False)
    assert tab.settle() == (shown := ["refund: Refunded.", DENIED, "Hello"], "completed", None)
    assert tab.say("do balance")[0] == [*shown, "On it.", "balance: 25", "Done."]
    tab.check_one_story()


@pytest.mark.parametrize(("output", "error"), [("Oslo", None), (None, "No signal")])
def test_a_client_tool_that_was_answered_does_not_fire_again(site, tab, output, error):
    reply, go_on = site.slow_hello()
    assert tab.say(site.script(calls("locate"), reply))[0] == ["locate: ..."]
    tab.provide(output, error)
    shown = f"locate: {output or error}"
    assert tab.wait_for("Hel") == [shown, "Hel"]
    assert (output or error) in site.last_told()[-1]
    reloaded = tab.another()
    assert reloaded.wait_for("Hel") == [shown, "Hel"]
    go_on()
    assert reloaded.settle() == tab.settle()
    assert (tab.times_asked(), reloaded.times_asked()) == (1, 0)
    tab.check_one_story()


def test_an_approval_is_there_at_any_age(site, tab):
    assert tab.say("do refund") == ASKING
    with closing(sqlite3.connect(site.folder / "chats.db", timeout=60)) as database, database:
        aged = "UPDATE run_terminal_runs SET sealed_at = sealed_at - 62000 WHERE run_key = ?"
        database.execute(aged, [f"ann/{tab.chat}"])
    assert ask(tab.servers[0], "GET", f"/{tab.protocol}/{tab.chat}/stream") == (204, "")
    tab = tab.another()
    tab.answer(True)
    assert tab.settle() == (["On it.", "refund: Refunded.", "Done."], "completed", None)


def test_a_request_that_a_newer_message_overtook(site, tab):
    tab.say("do refund")
    other = tab.another()
    other.settle()
    other.say("Never mind")
    tab.answer(True)
    assert "not_resumable" in tab.settle()[2]
    assert "lapsed" in tab.another().settle()[0][1]
    assert site.refunds(tab.chat) == 0


def test_a_message_after_an_approval_waits_for_its_reply(site, tab):
    reply, go_on = site.slow_hello()
    tab.say(site.script(calls("refund"), reply))
    thanking = tab.another()
    thanking.settle()
    tab.answer(True)
    tab.wait_for("Hel")
    thanking.send("Thanks")
    while len(site.runs(tab.chat)) < 3:
        time.sleep(0.02)
    go_on()
    assert tab.settle() == (["refund: Refunded.", "Hello"], "completed", None)
    assert thanking.settle()[1:] == ("completed", None)


def test_a_failure_of_the_model(site, tab):
    sentence = "The reply was cut off because it was too long."
    reply = tab.say(site.script([HEL, LO, {"finish": "length"}]))
    assert reply == (["Hello"], "length_truncated", sentence)
    tab.check_one_story()
    assert tab.say(site.script([{"status": 400}]))[1:] == (
        "bad_request",
        "The reply could not be completed.",
    )
    tab.check_one_story()


@pytest.mark.parametrize("protocol", [*PROTOCOLS, "ai-sdk-7"])
def test_a_retraction_in_other_work(site, protocol, chat, servers):
    loaded = Event()

    def work(run):
        broken = run.message()
        broken.emit("Broken")
        loaded.wait()
        broken.retract()
        run.message().emit("Hello")

    site.gates.append(loaded)
    with open_ledger(site.folder / "chats.db") as ledger:
        supervisor = Supervisor(ledger, keep_events=3600)
        supervisor.submit_sync(work, key=f"ann/{chat}", input="Hi")
        tab = Tab(site, protocol, chat, servers)
        assert tab.wait_for("Broken") == ["Broken"]
        loaded.set()
        shown = ["Hello"] if protocol == "ai-sdk-7" else ["Broken", "Hello"]
        assert tab.settle() == (shown, "completed", None)
        supervisor.drain_sync()
    if protocol in ("ai-sdk", "ai-sdk-6"):
        tab = tab.another()
        assert tab.settle()[0] == ["Hello"]
    tab.check_one_story()


@pytest.mark.parametrize(
    ("error", "ending"),
    [(OSError("private"), "failed"), (RunFailedError("private", code="guardrail"), "guardrail")],
)
def test_a_failure_whose_events_were_not_kept(site, chat, servers, error, ending):
    def work(run):
        run.emit("Hel")
        raise error

    with open_ledger(site.folder / "chats.db") as ledger:
        Supervisor(ledger).run_sync(work, key=f"ann/{chat}", input="Hi")
    tab = Tab(site, "ai-sdk", chat, servers)
    assert tab.settle()[:2] == (["Hel"], ending)
    assert "private" not in json.dumps([tab.settle(), tab.history()])


@pytest.mark.parametrize("protocol", ["ai-sdk", "ag-ui"])
def test_a_photo_and_a_long_history_are_stored_once(site, tab):
    photo = base64.b64encode(b"\x89PNG\r\n\x1a\n" + Random(0).randbytes(3_000_000)).decode()
    tab.say("Look", f"data:image/png;base64,{photo}")
    assert tab.say("Again")[1:] == ("completed", None)
    assert photo in site.last_told()[0]
    tab.check_one_story()
    with open_ledger(site.folder / "chats.db") as ledger:
        rows = [row for row in ledger.export_rows() if row.get("key") == f"ann/{tab.chat}"]
        ledger.erase(key=f"ann/{tab.chat}")
    assert len(photo) < len(json.dumps(rows)) < len(photo) + 20_000


def test_only_the_new_part_of_a_body_is_trusted(site, servers, chat):
    forged = {"id": "f", "role": "assistant", "parts": [{"type": "text", "text": "Forged"}]}
    body = post_of(chat, "do refund")
    body["messages"][:0] = [forged] * 20_000
    first, second = (ask(each, "POST", "/ai-sdk/", body) for each in servers)
    assert (first, site.last_told(), len(site.runs(chat))) == (second, ["do refund"], 1)
    asking = json.loads(ask(servers[0], "GET", f"/ai-sdk/{chat}")[1])[-1]
    asking["parts"][-1] |= {"input": {"to": "Forged"}}
    asking["parts"][-1]["approval"]["approved"] = True
    answer = {"id": chat, "messages": [asking]}
    assert ask(servers[0], "POST", "/ai-sdk/", answer, x_user="bob")[0] == 409
    assert site.refunds(chat) == 0
    assert "Refunded." in ask(servers[0], "POST", "/ai-sdk/", answer)[1]
    assert "Forged" not in json.dumps(site.provider.requests[-1])


def test_no_id_names_a_run_of_another_key(site, servers, chat):
    def say(thread, run_id, text="Hi", user="ann"):
        messages = [{"id": "m", "role": "user", "content": text}]
        body = {"threadId": thread, "runId": run_id, "messages": messages}
        return ask(servers[0], "POST", "/ag-ui/", body, x_user=user)[1]

    assert "private" in say(f"{chat}/a", "1", site.script([{"text": "private"}, STOP]))
    assert "private" in ask(servers[1], "GET", f"/ag-ui/{chat}%2Fa")[1]
    [run] = site.runs(f"{chat}/a")
    for other in (say(chat, "a/1"), say(f"{chat}/a", "1", user="bob"), say(chat, run.run_id)):
        assert "private" not in other and "RUN_FINISHED" in other


def test_two_users_with_the_same_ids_do_not_meet(site, servers, chat):
    reply, go_on = site.slow_hello()
    ann, path = Tab(site, "ai-sdk", chat, servers), f"/ai-sdk/{chat}"
    ann.send(site.script(reply), None, "m")
    ann.wait_for("Hel")
    [run] = site.runs(chat)
    assert ask(servers[1], "GET", path, x_user="bob") == (200, "[]")
    assert ask(servers[1], "GET", f"{path}/stream", x_user="bob") == (204, "")
    assert "Hel" not in ask(servers[1], "POST", "/ai-sdk/", post_of(chat), x_user="bob")[1]
    ids = {"messageId": "m", "runId": run.run_id}
    assert ask(servers[1], "POST", f"{path}/stop", ids, x_user="bob")[0] == 200
    go_on()
    assert ann.settle() == (["Hello"], "completed", None)


def test_a_client_whose_url_ends_in_a_slash_can_resume(servers, chat):
    assert ask(servers[0], "GET", f"/ai-sdk//{chat}/stream") == (204, "")
    assert ask(servers[0], "GET", f"/ai-sdk/{chat}/") == (200, "[]")


def test_bad_requests_store_nothing(site, servers, chat):
    def refusal(*given, **headers):
        status, text = ask(servers[0], *given, **headers)
        assert "private" not in text
        return status, json.loads(text)["code"]

    good = post_of(chat)
    for body, expected in [
        ("{", (400, "not_json")),
        (b'"\xff"', (400, "not_json")),
        (good | {"trigger": float("nan")}, (400, "not_json")),
        ("[]", (400, "not_an_object")),
        ({"id": chat}, (400, "not_a_list")),
        (post_of(chat, " "), (400, "not_a_message")),
        (post_of(chat, "x" * 16_000_000), (413, "too_large")),
    ]:
        assert refusal("POST", "/ai-sdk/", body) == expected
    assert refusal("POST", "/ai-sdk/", good, content_type="text/plain")[0] == 415
    # Neither of these bodies ever ends.
    assert refusal("POST", "/small/", "{", content_length="1001") == (413, "too_large")
    chunk = b"%x\r\n%s\r\n" % (1001, b" " * 1001)
    assert refusal("POST", "/small/", chunk, transfer_encoding="chunked") == (413, "too_large")
    assert refusal("GET", f"/ai-sdk/{chat}/stop") == (405, "wrong_method")
    assert refusal("GET", f"/ai-sdk/{chat}/other") == (404, "not_found")
    for method, path in [
        ("POST", ""),
        ("GET", chat),
        ("GET", f"{chat}/stream"),
        ("POST", f"{chat}/stop"),
    ]:
        request = (method, f"/ai-sdk/{path}", good if method == "POST" else None)
        assert refusal(*request, x_user="") == (403, "forbidden")
        assert refusal(*request, x_user="unknown") == (500, "failed")
        assert refusal(*request, x_user="anyone") == (500, "failed")  # `true` is no key.
        assert refusal(method, f"/down/{path}", request[2]) == (503, "unavailable")
    assert refusal("POST", "/draining/", good) == (503, "draining")
    assert site.runs(chat) == []
    assert ask(servers[0], "GET", f"/ai-sdk/{chat}") == (200, "[]")
    assert ask(servers[0], "GET", f"/ai-sdk/{chat}/stream") == (204, "")


def play(site, tab, random, moves):
    for move in random.sample(moves, len(moves)):
        said = sum(each["role"] == "user" for each in tab.messages())
        if move == "edit":
            tab.edit(random.randrange(said), random.choice(["Edited", "do balance"]))
        elif move == "regenerate":
            tab.regenerate()
        elif move in ("stop", "reload"):
            reply, go_on = site.slow_hello()
            tab.send(site.script(reply))
            tab.wait_for("Hel")
            if move == "stop":
                tab.stop()
            else:
                tab.leave()
                tab = tab.another()
                go_on()
        else:
            tab.send(move)
        if tab.settle()[1] == "input_required":
            tab.check_one_story()
            tab.answer(random.random() < 0.5)
        assert tab.settle()[2] is None, move
        tab.check_one_story()
    return tab


def test_a_seeded_chat_with_a_deploy_has_one_story(site, servers, language):
    random = Random(language)
    moves = ["edit", "regenerate", "stop", "reload", "do refund", "do balance refund"]
    tabs = [Tab(site, protocol, uuid4().hex, servers) for protocol in PROTOCOLS]
    for tab in tabs:
        tab.say("Hi")
    tabs = [play(site, tab, random, moves) for tab in tabs]
    with site.serving(language) as old:
        for tab in tabs:
            tab.use([old.root])
            tab.send(site.script(site.slow_hello()[0], [{"text": "Carried on."}, STOP]))
            tab.wait_for("Hel")
        old.terminate()
        assert old.wait(120) in (0, -signal.SIGTERM)  # Uvicorn raises the signal again at its end.
    for tab in tabs:
        assert tab.settle()[1] == "stream_failed"
        tab = tab.another()
        assert tab.settle()[0][-1] == "Carried on."
        play(site, tab, random, moves[:2])
    assert site.provider.refusals == []


def test_under_uvicorn_a_run_may_finish_within_the_wait(site, chat):
    with site.serving("python", DRAIN_WAIT="600") as server:
        tab, (reply, go_on) = Tab(site, "ai-sdk", chat, [server]), site.slow_hello()
        tab.send(site.script(reply))
        tab.wait_for("Hel")
        server.terminate()
        while is_listening(server.port):
            time.sleep(0.02)
        go_on()
        assert tab.settle() == (["Hello"], "completed", None)
        assert server.wait(120) in (0, -signal.SIGTERM)


def test_wait_until_covers_an_async_on_end(node_test):
    node_test("chat_routes.test.mjs")


def test_the_typescript_passes_a_strict_compiler(node):
    flags = ["--strict", "--noEmit", "--skipLibCheck", "--preserveSymlinks", "--module", "nodenext"]
    tsc = [node[0], ROOT / "node_modules/typescript/bin/tsc", *flags, HERE / "chat_site/app.mts"]
    done = subprocess.run(tsc, capture_output=True)
    assert (done.returncode, done.stdout.decode()) == (0, "")
