"""The page of `make chat`, in a real browser."""

import os
import re
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from run_terminal import RunTerminal, open_ledger
from tools.node import CURRENT, ROOT

pytestmark = pytest.mark.slow

OTHER = {"Python": "Node", "Node": "Python"}
on_each_worker = pytest.mark.parametrize("worker", OTHER)


@pytest.fixture(scope="module")
def gateway(typescript):
    """Its address and its ledger."""
    command = [sys.executable, ROOT / "examples/gateway/chat.py", CURRENT.program]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            yield url, server.stdout.readline().partition("run-terminal runs ")[2].strip()
        finally:
            server.terminate()
        # The workers share its stderr, so this also waits until they have gone.
        assert (server.communicate()[1], server.returncode) == ("", 0)


@pytest.fixture
def url(gateway):
    return gateway[0]


@pytest.fixture
def page(browser, url, worker):
    """A new chat that `worker` serves."""
    errors = []
    with browser.new_page() as page:
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        expect(page.locator("li.up")).to_have_count(2)
        if "serving" not in page.locator(f"#{worker}").inner_text():
            page.reload()
        expect(page.locator(f"#{worker}")).to_contain_text("serving")
        yield page
    assert not errors


def say(page, text):
    page.get_by_label("Message").fill(text)
    page.keyboard.press("Enter")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).press("Enter")


def sheep(page, at_least=1):
    """How far the story has counted. No number may be missing or doubled."""
    expect(page.locator(".reply")).to_contain_text(re.compile(rf"\b{at_least},"))
    opening, numbers = "".join(page.locator(".text").all_text_contents()).split(":", 1)
    counted = numbers.removesuffix("and fell asleep. ").split()
    assert opening == "Once upon a time, a shepherd counted her sheep"
    assert counted == [f"{number}," for number in range(1, len(counted) + 1)]
    return len(counted)


@on_each_worker
def test_a_tool_and_an_approval_that_is_denied_and_then_granted(page, worker):
    press(page, "How is the weather?")
    expect(page.locator(".reply p")).to_have_text(
        ["Let me check.", 'forecast {"city":"Lisbon"} → sunny', "It is sunny in Lisbon."]
    )
    for answer, result, text in [("Deny", "denied", "nothing."), ("Approve", "refunded", "way.")]:
        say(page, "A refund, please")
        press(page, answer)
        expect(page.locator(".reply[aria-busy=false]").last).to_contain_text(text)
        expect(page.locator(".result").last).to_have_text(f"→ {result}")
    expect(page.locator(".author")).to_have_text([f"{worker} worker"] * 5)
    expect(page.locator(".approval, .ending")).to_have_count(0)

    before = page.get_by_role("log").text_content()
    page.reload()
    expect(page.get_by_role("log")).to_have_text(before)


@on_each_worker
def test_a_reload_carries_on_from_the_other_worker_which_can_stop_the_reply(page, worker):
    say(page, "A story of 1000 sheep")
    seen = sheep(page)
    page.reload()
    expect(page.locator(f"#{OTHER[worker]}")).to_contain_text("serving")
    sheep(page, at_least=seen + 10)
    press(page, "Stop")
    expect(page.locator(".ending")).to_contain_text("Stopped.")
    expect(page.locator("#stop")).to_be_disabled()
    sheep(page)


@on_each_worker
def test_the_other_worker_finishes_the_reply_of_a_killed_one_which_comes_back(page, worker):
    pid = re.search(r"pid \d+", page.locator(f"#{worker}").inner_text())[0]
    press(page, "Tell me a story.")
    sheep(page, at_least=12)
    press(page, f"Kill {worker}")
    expect(page.locator(".reply[aria-busy=false]")).to_contain_text("and fell asleep.")
    assert sheep(page) == 80
    authors = [f"{worker} worker", f"{OTHER[worker]} worker carries on"]
    expect(page.locator(".author")).to_have_text(authors)
    expect(page.locator(".ending")).to_have_count(0)
    expect(page.locator(f"#{worker} small")).to_have_text(re.compile(rf"by, (?!{pid}$)pid"))

    before = page.get_by_role("log").text_content()
    page.reload()
    expect(page.get_by_role("log")).to_have_text(before)


@on_each_worker
def test_a_message_whose_answer_was_lost_is_taken_once(page):
    def lose_the_answer(route):
        if route.request.method != "POST" or lost:
            return route.continue_()
        lost.append(route.fetch())
        return route.abort()

    lost = []
    page.route("**/runs", lose_the_answer)
    say(page, "Hi")
    expect(page.get_by_label("Message")).to_have_value("Hi")
    expect(page.locator("#problem")).to_contain_text("try again")
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_be_empty()
    for text in ("Hi", "Bye"):  # The same words may be meant as a new message.
        with page.expect_response(lambda response: response.request.method == "POST"):
            say(page, text)
        expect(page.locator(".user").last).to_have_text(text)
    expect(page.locator(".user")).to_have_text(["Hi", "Hi", "Bye"])


@pytest.mark.parametrize("worker", ["Node"])
def test_a_worker_that_is_killed_by_its_pid_comes_back(page, worker):
    pid = re.search(r"pid (\d+)", page.locator(f"#{worker}").inner_text())[1]
    os.kill(int(pid), signal.SIGKILL)
    expect(page.locator(f"#{worker} small")).to_have_text(re.compile(rf"pid (?!{pid}$)"))


@pytest.mark.parametrize("worker", ["Node"])
@pytest.mark.parametrize(
    ("kind", "source", "words"),
    [
        ("timeout", "run_budget", "took too long"),
        ("timeout", "idle", "stalled"),
        ("aborted", "external", "shut down"),
    ],
)
def test_an_ending_is_told_by_its_reason(page, gateway, kind, source, words):
    say(page, "A story of 1000 sheep")
    sheep(page)
    with open_ledger(gateway[1]) as ledger:
        [run] = ledger.runs("running", page.evaluate("sessionStorage.chat"))
        ledger.observe(
            run.run_id, RunTerminal(kind, source, "shutdown" if kind == "aborted" else None)
        )
    expect(page.locator(".ending")).to_contain_text(words)


@pytest.mark.parametrize("worker", ["Python"])
def test_markup_stays_text_and_fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 600})
    markup = f"<b>bold</b><img src=x>{'w' * 200}"
    say(page, markup)
    expect(page.locator(".user")).to_have_text(markup)
    for part in ("html", "main"):
        assert page.locator(part).evaluate("part => part.scrollWidth") == 320
    assert "default-src 'self'" in page.reload().headers["content-security-policy"]


@pytest.mark.parametrize(
    "header", [{"Host": "other.example"}, {"Origin": "http://other.example"}, {"Origin": "null"}]
)
def test_another_site_cannot_kill_a_worker(url, header):
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("POST", "/workers/Node/kill", headers=header)
    with connection.getresponse() as response:
        assert response.status == 403


@pytest.mark.parametrize("worker", ["Node"])
def test_the_operators_view_shows_the_chats_runs(page, worker):
    say(page, "A story of 1000 sheep")
    sheep(page)
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Operator's view").press("Enter")
    opened.value.get_by_role("link", name="Now", exact=True).press("Enter")
    expect(opened.value.locator("tbody")).to_contain_text("working")
    press(page, "Stop")
