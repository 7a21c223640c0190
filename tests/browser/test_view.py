"""The web view in a real browser, on both stores, while real supervisors work."""

import threading
from contextlib import ExitStack
from urllib.parse import urlencode
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from run_terminal import RunFailedError, RunTerminal, Supervisor, open_ledger
from tests.browser.reading import cells, follow, listed, listed_on_all_pages, out_of_view, rows
from tests.support.marked_runs import NAMES, WORDS, add_marked_runs, marked
from tests.support.nginx import behind_nginx
from tests.support.owners import Owner
from tests.support.shift import PATIENT, POD, kill_a_worker
from tests.support.sql import run_sql
from tests.support.view import serving
from tests.support.waiting import until
from tools.node import ROOT
from tools.postgres import Server

pytestmark = pytest.mark.slow

AXE = (ROOT / "node_modules/axe-core/axe.min.js").read_text
WEB = POD.format("x2k4p")
DONE = RunTerminal("ok", "completion")
MARKED_PAGES = [
    *("", "now", "runs", "deliveries", "runs?by=model"),
    *(page + urlencode({"key": marked("key")}) for page in ("runs?", "chat?")),
    *("run?" + urlencode({"id": marked(each)}) for each in ("id", "child")),
]


@pytest.fixture
def view(ledger, target):
    with ExitStack() as stack:
        yield lambda *flags: stack.enter_context(serving(target, *flags))


@pytest.fixture
def supervisor(ledger, request):
    """It leaves the runs of dead owners open, so that the view can show them."""
    supervisor = Supervisor(
        ledger, name=WEB, recover_every=3600, **PATIENT | getattr(request, "param", {})
    )
    yield supervisor
    supervisor.drain_sync()


def until_stopped(run):
    stopped = threading.Event()
    run.on_stop(stopped.set)
    stopped.wait()


def park(supervisor, ledger, count):
    """Gives the runs' ids, as the page lists them."""
    for _ in range(count):
        supervisor.submit_sync(lambda run: "Hi", key=str(uuid4()), deliver=True)
    until(lambda: len(ledger.runs(delivery="owed", sealed=True)) == count)
    for delivery in ledger.claim_deliveries(count):
        ledger.postpone(delivery, f"403 Forbidden (req_{uuid4().hex})", max_attempts=1)
    return [each.run_id for each in reversed(ledger.runs(delivery="parked"))]


def accept_next_question(page):
    """Gives a list, which will have the question."""
    asked = []
    page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    return asked


def test_each_figure_of_the_overview_leads_to_its_runs(page, view, supervisor, ledger):
    def answer(run):
        run.add_usage("small", input_tokens=1000, output_tokens=20)

    def refuse(run):
        raise RunFailedError("slow down", code="rate_limited")

    for run_id, work in {"a": answer, "b": answer, "c": refuse}.items():
        supervisor.run_sync(work, run_id=run_id)
    supervisor.run_sync(until_stopped, run_id="d", idle_timeout=0.01)
    ledger.start("e", lease=0.001)
    until(lambda: ledger.recover() or ledger.get("e").sealed)
    page.goto(link := view())
    assert cells(page, "Endings", 0, 1) == [
        ("completed", "2"),
        ("idle_timeout", "2"),
        ("rate_limited", "1"),
    ]
    expect(rows(page, "Failures")).to_contain_text(["owner lost", "slow down"])
    assert cells(page, "By model", 0, 3)[0] == ("small", "2,040")
    for within, name, runs in [
        (".tiles", "5 runs", "edcba"),
        (".tiles", "3 failed", "edc"),
        ("[aria-label=Endings]", "completed", "ba"),
        ("[aria-label=Failures]", "rate_limited", "c"),
        ("[aria-label=Failures]", "idle_timeout", "ed"),
        ("[aria-label='By model']", "small", "ba"),
    ]:
        page.goto(link)
        follow(page, "link", name, within)
        assert listed(page) == list(runs)
    page.goto(link)
    follow(page, "link", "Week")
    follow(page, "link", "completed", ".chart")
    assert "a" in listed(page)


# A pause is stored only when leases are renewed.
@pytest.mark.parametrize("supervisor", [{"lease": 18}], indirect=True, ids=["renewing"])
def test_now_puts_the_stuck_first_and_keeps_up(page, view, supervisor, target, typescript):
    def keep_busy(run):
        while not run.stopped:
            run.touch()
            threading.Event().wait(0.01)

    def wait_for_a_person(run):
        with run.paused():
            until_stopped(run)

    page.goto(view() + "now?stuck_after=3")
    expect(page.locator("main")).to_contain_text("No run is open.")
    supervisor.submit_sync(keep_busy, run_id="busy", key="chat")
    supervisor.submit_sync(keep_busy, run_id="queued", key="chat", if_busy="queue")
    supervisor.submit_sync(wait_for_a_person, run_id="paused")
    with Owner("node", target, lease=6) as node:
        node.begin("stalled")
        expect(page.locator("tbody .ending").first).to_have_text("stuck")
        expect(page.locator("main")).to_contain_text("4 open runs, 1 stuck")
        expect(rows(page, "Open runs").first).to_contain_text("stalled")
        for run_id, phase in {"paused": "paused", "queued": "queued", "busy": "working"}.items():
            row = page.locator(f"[data-run={run_id}]")
            expect(row.locator("td:nth-child(2), td:nth-child(3)")).to_have_text([phase, WEB])
        assert dict(cells(page, "Open runs", 0, 2))["stalled"].endswith(f":{node.process.pid}")
        (focused := page.get_by_role("link", name="queued")).focus()
    expect(page.locator("tbody .ending").first).to_have_text("owner lost")
    supervisor.stop_sync("busy")
    expect(page.locator("tbody tr")).to_have_count(3)
    expect(focused).to_be_focused()


@pytest.mark.parametrize("server_url", ["sqlite"], indirect=True)
def test_a_row_holds_still_while_it_is_aimed_at(page, view, ledger):
    for run_id in "ab":
        ledger.start(run_id, lease=600)
    page.clock.set_fixed_time(0)
    page.goto(view() + "now")
    (link := page.get_by_role("link", name="b", exact=True)).hover()
    place = link.bounding_box()
    ledger.finish("a", DONE)
    expect(page.locator("main")).to_contain_text("1 open run,")
    assert link.bounding_box() == place
    page.clock.set_fixed_time(60)
    expect(rows(page, "Open runs")).to_have_count(1)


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
        go_on.wait()
        run.emit(" a time")
        run.add_usage("small", input_tokens=7)
        supervisor.start(until_stopped, run_id="child", parent=run)
        until_stopped(run)

    go_on = threading.Event()
    supervisor.run_sync(lambda run: None, run_id="earlier", key="chat")
    handle = supervisor.submit_sync(work, run_id="a", key="chat")
    page.goto(view("--allow-actions") + "run?id=a")
    expect(page.locator(".events .text .said")).to_have_text("Once upon")
    go_on.set()
    expect(page.locator(".events .text .said")).to_have_text("Once upon a time")
    expect(rows(page, "Children")).to_have_count(1)
    page.once("dialog", lambda dialog: dialog.dismiss())
    page.get_by_role("button", name="Stop").press("Enter")
    assert ledger.get("a").terminal is None
    accept_next_question(page)
    page.get_by_role("button", name="Stop").press("Enter")
    expect(page.get_by_role("status")).to_have_text("Run a was told to stop.")
    assert handle.outcome_sync().terminal == RunTerminal("aborted", "external", "from the web view")
    expect(page.get_by_role("button")).to_have_count(0)
    assert cells(page, "Children", 1) == [("stopped",)]
    assert cells(page, "Usage", 0, 1) == [("small", "7")]
    follow(page, "link", "Turn before")
    expect(page.locator("h1")).to_contain_text("earlier")


def test_each_signal_is_told_in_a_sentence(page, view, ledger):
    for signal in [
        ("failed", "provider", "500"),
        ("timeout", "idle"),
        ("failed", "provider", "503"),
        ("timeout", "run_budget"),
    ]:
        ledger.observe("a", RunTerminal(*signal))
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
    first, second = park(supervisor, ledger, 2)
    page.goto(view() + "deliveries")
    expect(rows(page, "Parked")).to_contain_text(["403 Forbidden (req_"] * 2)
    expect(page.locator("main form")).to_have_count(0)
    page.goto(view("--allow-actions") + "deliveries")
    for width in (390, 1920, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        assert out_of_view(page) == []
    place = page.get_by_label(f"Retry {first}").bounding_box()
    page.mouse.dblclick(*(point := (place["x"] + 9, place["y"] + 9)))
    expect(page.get_by_role("status")).to_contain_text(f"run {first} will be tried again")
    expect(rows(page, "Owed")).to_contain_text([first])
    page.mouse.click(*point)  # The slowest of double clicks.
    asked = accept_next_question(page)
    page.get_by_label(f"Discard {second}").click()
    expect(page.get_by_role("status")).to_contain_text(f"run {second} was discarded")
    assert second in asked[0]
    assert [ledger.get(each).delivery for each in (first, second)] == ["owed", "discarded"]
    ledger.acknowledge(*ledger.claim_deliveries())
    expect(page.locator("main")).to_contain_text("No delivery is owed.")


def test_rows_hold_still_and_all_that_are_parked_have_buttons(page, view, supervisor, ledger):
    parked = park(supervisor, ledger, 53)
    page.goto(view("--allow-actions") + "deliveries")
    (button := page.get_by_label(f"Discard {parked[49]}")).hover()
    place = button.bounding_box()
    newest = park(supervisor, ledger, 2)[:2]
    ledger.discard_delivery(parked[0])
    expect(page.get_by_label(f"Discard {parked[0]}")).to_be_disabled()
    expect(rows(page, "Parked")).to_have_count(52)
    assert button.bounding_box() == place
    accept_next_question(page)
    page.mouse.click(place["x"] + 9, place["y"] + 9)
    expect(page.get_by_role("status")).to_contain_text(parked[49])
    page.reload()
    assert listed_on_all_pages(page, "Parked") == [*newest, *parked[1:49], *parked[50:]]
    page.get_by_label(f"Retry {parked[-1]}").click()
    expect(rows(page, "Owed")).to_contain_text([parked[-1]])


def test_a_dead_workers_run_ends_when_it_is_stopped(page, view, target, ledger):
    carried, lost = kill_a_worker(target)
    page.goto(view("--allow-actions") + "now")
    assert cells(page, "Open runs", 1, 2) == [("owner lost in a tool", POD.format("dead1"))] * 2
    follow(page, "link", lost)
    asked = accept_next_question(page)
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("h1")).to_contain_text("stopped")
    follow(page, "link", "Now")
    assert (asked, listed(page, "Open runs")) == ([f"Stop run {lost}?"], [carried])


def test_a_lost_owner_is_told_wherever_its_run_shows(page, view, target, ledger, cli):
    _, lost = kill_a_worker(target)
    page.goto(link := view())
    follow(page, "link", "2 open runs", ".warning")
    follow(page, "link", lost)
    expect(page.locator(".warning")).to_contain_text(
        ["stopped renewing its lease", "should check: refund call_8Hq2LmX0pVt4Rz7K."]
    )
    follow(page, "link", "Read the chat")
    expect(page.locator("#here")).to_contain_text("open owner lost")
    page.goto(link + "runs?ending=open")
    assert cells(page, "Runs", 1) == [("open owner lost in a tool",)] * 2
    assert "stopped renewing its lease" in cli("show", target, lost).stdout


@pytest.mark.parametrize("server_url", ["sqlite"], indirect=True)
def test_only_a_request_that_is_its_chats_last_turn_has_no_answer(page, view, supervisor, ledger):
    def ask(run):
        run.request_input([{"id": "a1", "message": "Refund 125?"}])

    waiting, answered = (supervisor.run_sync(ask, key=str(uuid4())) for _ in range(2))
    key = ledger.get(answered.run_id).key
    supervisor.run_sync(lambda run: "Done", key=key, resumes=answered.run_id, input={"a1": True})
    page.goto(view())
    follow(page, "link", "input_required")
    expect(rows(page, "Runs")).to_have_count(2)
    expect(rows(page, "Runs").filter(has_text="no answer yet")).to_contain_text([waiting.run_id])


def test_a_list_without_a_beginning_says_what_it_has_added_up(page, view, target, ledger):
    with open_ledger(target, clock=lambda: 1_700_000_000_000) as long_ago:
        long_ago.finish("old", DONE)
    ledger.finish("new", DONE)
    page.goto(view() + "runs")
    expect(page.locator(".totals p")).to_contain_text(["the list's last day", "1 run,"])
    follow(page, "link", "Add up the older runs too")
    expect(page.locator(".totals p")).to_contain_text(["2 runs,"])


def test_a_bad_form_and_a_damaged_row_leave_a_way_on(page, view, supervisor, target):
    def fail(run):
        raise RunFailedError("no", code="refused")

    page.goto((link := view("--hide-text")) + "now")
    for typed, said in {"soon": "expected a duration", "1.5m": "No run is open."}.items():
        page.get_by_label("Stuck after").fill(typed)
        follow(page, "button", "Apply")
        expect(page.locator("main")).to_contain_text(said)
        expect(page.get_by_label("Stuck after")).to_have_value(typed)
    whole, damaged = supervisor.run_sync(lambda run: "Hi").run_id, supervisor.run_sync(fail).run_id
    run_sql(target, "UPDATE run_terminal_runs SET source = 'my secret' WHERE kind = 'failed'")
    for path in (f"run?id={damaged}", "runs"):
        page.goto(link + path)
        expect(page.locator("#cause")).to_contain_text(f'"{damaged}" is damaged')
        assert "secret" not in page.content()
    page.get_by_label("Ending").fill("completed")
    follow(page, "button", "Filter")
    assert listed(page) == [whole]
    follow(page, "link", "Overview")
    assert cells(page, "Failures", 0, 1) == [("refused", "1")]


@pytest.mark.parametrize("server_url", ["sqlite"], indirect=True)
def test_it_works_behind_nginx_and_says_when_the_login_has_expired(page, view, supervisor, ledger):
    first, second = park(supervisor, ledger, 2)
    with behind_nginx(view("--allow-actions")) as link:
        page.context.add_cookies([{"name": "session", "value": "staff", "url": link}])
        page.goto(link)
        page.get_by_label("Find").fill(first)
        follow(page, "searchbox", "Find")
        follow(page, "link", "Deliveries")
        assert page.url == link + "deliveries"
        page.get_by_label(f"Retry {first}").click()
        expect(rows(page, "Owed")).to_contain_text([first])
        page.context.clear_cookies()
        expect(page.get_by_role("alert")).to_contain_text("Your login or your link has expired")
        page.get_by_label(f"Retry {second}").click()
        expect(page.get_by_role("status")).to_contain_text(f"Retry {second} was not confirmed")
        follow(page, "link", "Reload")
        expect(page.locator("h1")).to_have_text("Sign in")
    assert ledger.get(second).delivery == "parked"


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
    page.get_by_role("button", name="Retry").click()
    expect(page.get_by_role("status")).to_contain_text(marked("id"))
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
            ledger.start("open" * 100, "key" * 100, lease=3600)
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
