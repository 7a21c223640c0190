"""The web view in a real browser, on both stores, while real supervisors work."""

import threading
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from run_terminal import RunFailedError, RunTerminal, Supervisor, open_ledger
from tests.support.marked_runs import NAMES, WORDS, add_marked_runs, marked
from tests.support.owners import Owner
from tests.support.view import serving
from tests.support.waiting import until
from tools.node import ROOT
from tools.postgres import Server

pytestmark = pytest.mark.slow

AXE = (ROOT / "node_modules/axe-core/axe.min.js").read_text
DONE = RunTerminal("ok", "completion")
MARKED_PAGES = [
    *("", "now", "runs", "deliveries", "runs?" + urlencode({"key": marked("key")})),
    *("run?" + urlencode({"id": marked(each)}) for each in ("id", "child")),
]


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_page() as page:
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda said: "Security Policy" in said.text and errors.append(said.text))
        yield page
    assert not errors


@pytest.fixture
def view(ledger, target):
    with ExitStack() as stack:
        yield lambda *flags: stack.enter_context(serving(target, *flags))


@pytest.fixture
def supervisor(ledger):
    """It leaves the runs of dead owners open, so that the view can show them."""
    supervisor = Supervisor(ledger, name="web-1", lease=6, keep_events=600, recover_every=3600)
    yield supervisor
    supervisor.drain_sync()


def until_stopped(run):
    stopped = threading.Event()
    run.on_stop(stopped.set)
    stopped.wait()


def cells(page, table, *columns):
    rows = page.get_by_role("group", name=table, exact=True).locator("tbody tr").all()
    return [tuple(row.locator("td").nth(each).inner_text() for each in columns) for row in rows]


def follow(page, role, name, within="body"):
    with page.expect_navigation():
        page.locator(within).get_by_role(role, name=name).first.press("Enter")


def listed(page):
    return [run_id for (run_id,) in cells(page, "Runs", 0)]


def test_each_figure_of_the_overview_leads_to_its_runs(page, view, supervisor, ledger):
    def answer(run):
        run.add_usage("small", input_tokens=1000, output_tokens=20)

    def refuse(run):
        raise RunFailedError("slow down", code="rate_limited")

    for run_id, work in {"a": answer, "b": answer, "c": refuse}.items():
        supervisor.run_sync(work, run_id=run_id)
    supervisor.run_sync(until_stopped, run_id="d", idle_timeout=0.01)
    ledger.start("e", lease=0.001)
    until(ledger.recover)
    page.goto(link := view())
    assert cells(page, "Endings", 0, 1) == [
        ("completed", "2"),
        ("idle_timeout", "2"),
        ("rate_limited", "1"),
    ]
    assert cells(page, "Failures", 0, 2)[1:] == [
        ("idle_timeout", "owner lost"),
        ("rate_limited", "slow down"),
    ]
    assert cells(page, "Tokens", 0, 2, 4) == [("small", "2,000", "40")]
    for within, name, runs in [
        (".tiles", "5 runs", "edcba"),
        (".tiles", "3 failed", "edc"),
        ("[aria-label=Endings]", "completed", "ba"),
        ("[aria-label=Failures]", "rate_limited", "c"),
        ("[aria-label=Failures]", "idle_timeout", "d"),
        ("[aria-label=Tokens]", "small", "ba"),
    ]:
        page.goto(link)
        follow(page, "link", name, within)
        assert listed(page) == list(runs)
    page.goto(link)
    follow(page, "link", "Week")
    follow(page, "link", "completed", ".chart")
    assert "a" in listed(page)


def test_now_puts_the_stuck_first_and_keeps_up(page, view, supervisor, target, typescript):
    def keep_busy(run):
        while not run.stopped:
            run.touch()
            threading.Event().wait(0.01)

    page.goto(view() + "now?stuck_after=3")
    expect(page.locator("main")).to_contain_text("No run is open.")
    supervisor.submit_sync(keep_busy, run_id="busy", key="chat")
    supervisor.submit_sync(keep_busy, run_id="queued", key="chat", if_busy="queue")
    with Owner("node", target, lease=6) as node:
        node.begin("stalled")
        expect(page.locator("tbody .ending")).to_have_text(["stuck", "alive", "alive"])
        rows = cells(page, "Open runs", 0, 4, 5)
        assert sorted(rows[1:]) == [("busy", "working", "web-1"), ("queued", "queued", "web-1")]
        assert rows[0][0] == "stalled" and rows[0][2].endswith(f":{node.process.pid}")
        (focused := page.get_by_role("link", name="queued")).focus()
    expect(page.locator("tbody .ending").first).to_have_text("owner lost")
    supervisor.stop_sync("busy")
    expect(page.locator("tbody tr")).to_have_count(2)
    expect(focused).to_be_focused()


def test_a_paused_page_stands_still(page, view, ledger):
    page.clock.install()
    page.goto(view() + "now")
    page.get_by_role("button", name="Pause updates").press("Enter")
    ledger.start("new")
    page.clock.run_for(60_000)
    with page.expect_response("**/static/icon.svg"):  # Any refresh would have been sent before it.
        page.evaluate("fetch('static/icon.svg')")
    expect(page.locator("main")).to_contain_text("No run is open.")
    page.get_by_role("button", name="Resume updates").press("Enter")
    expect(page.get_by_role("link", name="new")).to_be_visible()


def test_filters_stay_in_the_address_from_page_to_page(page, view, ledger):
    for number in range(120):
        ledger.start(f"{number:03}", tags={"half": "ab"[number % 2]})
    page.goto(view() + "runs")
    page.get_by_text("More filters").press("Enter")
    page.get_by_label("Status").select_option("running")
    page.get_by_label("Tag").fill("half=b")
    follow(page, "button", "Filter")
    newest = listed(page)
    follow(page, "link", "Older")
    page.reload()
    assert newest + listed(page) == [f"{number:03}" for number in range(119, 0, -2)]
    expect(page.get_by_label("Tag").first).to_have_value("half=b")
    expect(page.get_by_role("link", name="Older")).to_have_count(0)
    follow(page, "link", "Newest")
    assert listed(page) == newest


def test_a_run_is_live_until_it_is_stopped_from_its_page(page, view, supervisor, ledger):
    def work(run):
        run.emit("Once upon")
        supervisor.start(until_stopped, run_id="child", parent=run)
        go_on.wait()
        run.emit(" a time")
        run.add_usage("small", input_tokens=7)
        until_stopped(run)

    go_on = threading.Event()
    supervisor.run_sync(lambda run: None, run_id="earlier", key="chat")
    handle = supervisor.submit_sync(work, run_id="a", key="chat")
    page.goto(view("--allow-actions") + "run?id=a")
    expect(page.locator(".events .text .said")).to_have_text("Once upon")
    go_on.set()
    expect(page.locator(".events .text .said")).to_have_text("Once upon a time")
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Stop").press("Enter")
    assert ledger.get("a").terminal is None
    page.once("dialog", lambda dialog: dialog.accept())
    follow(page, "button", "Stop")
    assert handle.outcome_sync().terminal == RunTerminal("aborted", "external", "from the web view")
    expect(page.get_by_role("button")).to_have_count(0)
    assert cells(page, "Children", 1) == [("stopped",)]
    assert cells(page, "Usage", 0, 1) == [("small", "7")]
    assert cells(page, "Other runs of its key", 0) == [("earlier",)]


def test_each_signal_is_told_in_a_sentence(page, view, ledger):
    for kind, source in [
        ("failed", "provider"),
        ("timeout", "idle"),
        ("failed", "provider"),
        ("timeout", "run_budget"),
    ]:
        ledger.observe("a", RunTerminal(kind, source))
    ledger.finish("a", RunTerminal("aborted", "external"))
    ledger.observe("a", DONE)
    page.goto(view() + "run?id=a")
    expect(page.locator(".verdict")).to_have_text(
        ["won at first", "won at first", "lost", "won", "lost", "late"]
    )
    expect(page.locator(".timeline li")).to_contain_text(
        [
            "It was the first signal",
            "because timeout is stronger than failed",
            "It lost to timeout/idle, which came first and is as strong or stronger",
            "because it is sticky",
            "It lost to timeout/run_budget, which came first and is sticky",
            "It came after the run was sealed",
        ]
    )


def test_parked_deliveries_are_retried_and_discarded(page, view, supervisor, ledger):
    for run_id in ("a", "b"):
        supervisor.run_sync(lambda run: "Hi", run_id=run_id, deliver=True)
    for delivery in ledger.claim_deliveries(2):
        ledger.postpone(delivery, "the chat is gone", max_attempts=1)
    page.goto(view() + "deliveries")
    assert cells(page, "Parked", 0, 5) == [("b", "the chat is gone"), ("a", "the chat is gone")]
    expect(page.locator("main form")).to_have_count(0)
    page.goto(view("--allow-actions") + "deliveries")
    follow(page, "button", "Retry a")
    assert cells(page, "Owed", 0) == [("a",)]
    page.once("dialog", lambda dialog: dialog.accept())
    follow(page, "button", "Discard b")
    assert [each.delivery for each in ledger.runs()] == ["owed", "discarded"]
    ledger.acknowledge(*ledger.claim_deliveries())
    expect(page.locator("main")).to_contain_text("No delivery is owed.")


def test_another_site_cannot_post_for_the_operator(page, view, ledger):
    ledger.start("a")
    link = view("--allow-actions")
    page.set_content(f'<form method="post" action="{link}stop?id=a"><button>Win</button></form>')
    follow(page, "button", "Win")
    expect(page.locator("main")).to_contain_text("did not come from a page of this view")
    assert ledger.get("a").terminal is None


def test_markup_stays_text(page, view, ledger):
    supervisor, link, shown = add_marked_runs(ledger), view("--allow-actions"), ""
    supervisor.submit_sync(until_stopped, run_id=marked("open"), key=marked("another key"))
    for path in [*MARKED_PAGES, "run?" + urlencode({"id": marked("none")})]:
        page.goto(link + path)
        expect(page.locator("img")).to_have_count(0)
        shown += page.locator("main").text_content().replace('\\"', '"')
    assert [each for each in (*NAMES, *WORDS, "open", "none") if marked(each) not in shown] == []
    assert "\u202e" not in shown and "\\u202e\\ud800" in shown
    page.goto(link + "deliveries")
    follow(page, "button", "Retry")
    follow(page, "link", marked("id"))
    assert page.title().startswith(marked("id")) and ledger.get(marked("id")).delivery == "owed"
    supervisor.drain_sync()


@pytest.mark.parametrize("is_full", [False, True], ids=["empty", "full"])
def test_every_page_is_accessible_and_fits(page, tmp_path, is_full):
    with (
        open_ledger(target := tmp_path / "runs.db") as ledger,
        serving(target, "--allow-actions") as link,
    ):
        if is_full:
            add_marked_runs(ledger)
            ledger.start("open" * 100, "key" * 100)
        for path in [*MARKED_PAGES, "runs?reason=wrong", "no/such/page"]:
            page.goto(link + path)
            page.evaluate(AXE())
            for scheme, width in [("light", 1280), ("dark", 360)]:
                page.emulate_media(color_scheme=scheme)
                page.set_viewport_size({"width": width, "height": 800})
                assert (path, page.evaluate("axe.run()")["violations"]) == (path, [])
                assert page.evaluate("document.documentElement.scrollWidth") <= width, path
            controls = page.locator(":is(a, button, input, select, summary, [tabindex]):visible")
            page.evaluate("addEventListener('focusin', ({target}) => target.wasReached = true)")
            for _ in range(controls.count()):
                page.keyboard.press("Tab")
            assert controls.evaluate_all("all => all.filter(each => !each.wasReached).length") == 0


def test_a_ledger_that_is_down_is_said_to_be(page, postgres_binaries):
    with Server(postgres_binaries) as server:
        open_ledger(server.url).close()
        with serving(server.url.replace("@", ":hunter2@")) as link:
            page.goto(link + "now")
            server.stop()
            expect(page.get_by_role("alert")).to_contain_text("cannot reach the ledger")
            assert page.reload().status == 503
            expect(page.locator("h1")).to_have_text("The ledger did not answer")
            assert "hunter2" not in page.content()
            server.start()
            expect(page.locator("h1")).to_have_text("Now")
