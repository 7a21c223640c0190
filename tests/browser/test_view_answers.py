"""The questions of someone on call, put to the web view of one shift's runs on each store."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from run_terminal import Supervisor, open_ledger
from run_terminal.conformance.stores import throwaway_ledger
from tests.browser.reading import cells, follow, listed, listed_on_all_pages, out_of_view, rows
from tests.support.shift import POD, SONNET, TRACE, work_a_shift
from tests.support.view import serving

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def shift(request):
    url = request.getfixturevalue("postgres_url") if request.param == "postgres" else None
    with throwaway_ledger(url) as target, open_ledger(target, durable=False) as ledger:
        with ThreadPoolExecutor() as pool:  # Playwright has this thread's event loop.
            made = pool.submit(asyncio.run, work_a_shift(ledger, target)).result()
        made.ledger = ledger
        with serving(target, "--allow-actions") as made.link:
            yield made


def filter_by(page, shift, label, typed):
    page.goto(shift.link + "runs")
    page.get_by_text("More filters").click()
    page.get_by_label(label, exact=True).fill(typed)
    follow(page, "button", "Filter")


def test_the_model_that_failed_most_is_one_click_away(page, shift):
    page.goto(shift.link)
    follow(page, "link", "Most failed calls")
    assert cells(page, "By model", 0, 2)[:2] == [(SONNET, "25"), ("gpt-5", "0")]
    follow(page, "link", SONNET)
    expect(page.locator(".totals")).to_contain_text("25 runs, 25 failed")


def test_each_token_shows_once_under_its_tenant_and_a_short_total_says_so(page, shift):
    page.goto(shift.link)
    [globex, initech, acme] = cells(page, "By tenant", 0, 4)[:3]
    assert [globex, initech] == [("globex", "51,000"), ("initech", "≥ 10,000")]
    assert acme[0] == "acme" and acme[1].endswith("2,500")
    expect(page.locator(".tiles")).to_contain_text("≥ 63,500 tokens")
    follow(page, "link", "globex")
    expect(page.locator(".totals")).to_contain_text("51,000 tokens")
    expect(page.locator(".totals")).not_to_contain_text("short")
    page.go_back()
    follow(page, "link", "initech")
    expect(page.locator(".totals")).to_contain_text("may be short")
    page.goto(f"{shift.link}runs?key={shift.ledger.get(shift.parent).key}")
    assert cells(page, "Runs", 5) == [("400",)]


def test_a_list_tells_which_run_spent_through_its_children(page, shift):
    page.goto(shift.link + "runs?tags=tenant=globex")
    expect(rows(page, "Runs")).to_contain_text(["its children used 50,600 tokens"])


def test_failures_are_grouped_by_code_with_samples(page, shift):
    page.goto(shift.link)
    [(said, runs), *_] = cells(page, "Failures", 0, 1)
    assert said.startswith("rate_limited") and runs == "25"
    assert len(set(re.findall(r"req_\w+", said))) == 3
    follow(page, "link", "rate_limited", "[aria-label=Failures]")
    assert len(listed(page)) == 25


def test_a_link_shows_the_same_runs_later(page, shift):
    page.goto(shift.link)
    links = page.locator("main a[href^='runs?']").evaluate_all(
        "all => all.map(each => each.getAttribute('href'))"
    )
    assert len(links) > 15 and all("until=" in each for each in links)
    page.goto(shift.link + "runs?since=2h")
    lasting = page.get_by_role("link", name="A lasting link").get_attribute("href")
    before = page.locator(".totals").inner_text(), listed(page)
    with ThreadPoolExecutor() as pool:
        later = pool.submit(Supervisor(shift.ledger).run_sync, lambda run: "Hi").result()
    page.goto(shift.link + lasting)
    assert "2h" not in lasting and (page.locator(".totals").inner_text(), listed(page)) == before
    page.goto(shift.link + links[0])
    assert later.run_id not in listed(page)


def test_a_call_that_may_have_taken_effect_is_found_from_the_overview(page, shift):
    page.goto(shift.link)
    follow(page, "link", "2 with a tool that may have taken effect")
    assert set(listed(page)) == {shift.taken_over, shift.lost}
    follow(page, "link", shift.taken_over)
    expect(page.locator(".warning")).to_contain_text("check: refund call_8Hq2LmX0pVt4Rz7K.")
    expect(page.locator(".facts div", has_text="took")).to_contain_text(re.compile(r"\dm \d+s"))
    assert cells(page, "Tools", 0, 1) == [("refund call_8Hq2LmX0pVt4Rz7K", "may have taken effect")]
    expect(page.get_by_label("Changes of owner")).to_contain_text(
        f"{POD.format('dead1')} stopped renewing its lease, and {POD.format('x2k4p')} took"
    )


def test_a_runs_ending_is_told_as_it_happened(page, shift):
    signals = page.get_by_label("Signals").locator("li")
    page.goto(f"{shift.link}run?id={shift.masked}")
    expect(signals).to_contain_text(["Someone stopped the run", "socket closed"])
    expect(page.locator(".verdict")).to_have_text(["won", "lost"])
    expect(page.locator("main")).to_contain_text("cancelled")
    page.goto(f"{shift.link}run?id={shift.stopped_late}")
    expect(signals).to_contain_text(["500 Server Error", "Someone stopped the run"])
    expect(signals).to_have_count(2)
    page.goto(f"{shift.link}runs?ending=stopped")
    expect(rows(page, "Runs").filter(has_text="abandoned")).to_contain_text([shift.abandoned])


def test_a_key_reads_as_its_conversation(page, shift):
    *_, greeting, superseded, asking, answer = shift.turns
    page.goto(f"{shift.link}run?id={superseded}")
    expect(page.locator(".facts div", has_text="superseded by")).to_contain_text(asking)
    follow(page, "link", "Turn before")
    expect(page.locator("h1")).to_contain_text(greeting)
    for _ in range(2):
        follow(page, "link", "Turn after")
    expect(page.locator(".events li")).to_contain_text(
        ["I will look it up.", "find_order", "paid", "You paid 125.", "refund"]
    )
    assert cells(page, "Tools", 1) == [("gave a result",), ("asked for input",)]
    follow(page, "link", "Read the chat")
    expect(page.locator("#here")).to_be_in_viewport()
    assert page.locator(".said:visible").all_inner_texts()[-10:] == [
        *("Hi 21", "Hello!", "Where is my order?", "Let me", "It is 1207", "I will look it up."),
        *("You paid 125.", "Refund 125?", "Approved", "It is refunded."),
    ]
    follow(page, "link", "Earlier turns")
    expect(page.locator(".asked").first).to_have_text("Hi 0")
    follow(page, "link", "Later turns")
    expect(page.locator(".turn").last).to_contain_text(answer)


def test_no_child_is_out_of_reach(page, shift):
    page.goto(f"{shift.link}run?id={shift.parent}")
    assert listed(page, "Children")[0] == shift.ledger.runs(parent=shift.parent)[-1].run_id
    follow(page, "link", "all its children")
    expect(page.locator(".totals")).to_contain_text("230 runs, 0 failed or timed out. 50,600 tok")
    assert sorted(listed_on_all_pages(page)) == sorted(shift.children)


def test_filters_take_what_people_type(page, shift):
    traced = shift.ledger.get(shift.traced)
    for label, typed in [
        ("Key or run id", f"{traced.key} "),
        ("Key or run id", traced.run_id),
        ("Detail", TRACE),
    ]:
        filter_by(page, shift, label, typed)
        assert listed(page) == [traced.run_id], typed
    [(created,)] = cells(page, "Runs", 3)
    filter_by(page, shift, "Ending", "cancelled")
    assert {shift.masked, shift.turns[-3]} < set(listed(page))
    filter_by(page, shift, "Since", created)
    expect(page.locator(".totals")).to_be_visible()
    for typed in ("today", "14:00", "1.5h"):
        filter_by(page, shift, "Until", typed)
        expect(page.locator(".problem")).to_have_count(0)
    filter_by(page, shift, "Since", "1.5h")
    lasting = page.get_by_role("link", name="A lasting link").get_attribute("href")
    [since] = parse_qs(urlsplit(lasting).query)["since"]
    assert round((datetime.now(UTC) - datetime.fromisoformat(since)) / timedelta(minutes=30)) == 3
    for pasted, title in {f" {traced.run_id}": traced.run_id, shift.key: shift.key}.items():
        page.get_by_label("Find").fill(pasted)
        follow(page, "searchbox", "Find")
        expect(page.locator("h1")).to_contain_text(title)


@pytest.mark.parametrize("shift", ["sqlite"], indirect=True)
def test_what_finds_nothing_says_how_it_was_read(page, shift):
    filter_by(page, shift, "Until", "2020-03-01 9:30")
    expect(page.locator("main")).to_contain_text("created before 2020-03-01 09:30:00")
    filter_by(page, shift, "Group by", "key")
    expect(page.locator("main")).to_contain_text("None of these runs has a tag named key.")
    expect(page.locator("table")).to_have_count(0)
    page.get_by_label("Find").fill(shift.key[:8])
    follow(page, "searchbox", "Find")
    expect(page.locator("#cause")).to_contain_text("only a whole id or key")


@pytest.mark.parametrize("shift", ["sqlite"], indirect=True)
def test_the_charts_word_and_a_time_of_day_select_what_they_say(page, shift):
    filter_by(page, shift, "Ending", "failed")
    expect(page.locator(".totals")).to_contain_text("26 runs, 26 failed")
    # In this zone it is about noon, so 23:00 was last night.
    offset = 11 - datetime.now(UTC).hour
    filter_by(page, shift, "Since", f"23:00{offset:+03}:00")
    expect(page.locator(".totals")).to_contain_text("63,500 tokens")


@pytest.mark.parametrize("shift", ["sqlite"], indirect=True)
def test_what_matters_is_in_view_at_every_width(page, shift):
    runs = [f"run?id={each}" for each in (shift.taken_over, shift.turns[-2], shift.stopped_late)]
    lists = ["runs?reason=failed", "runs?unfinished_tools=yes", "runs?by=owner"]
    for path in ["", *lists, *runs, f"chat?key={shift.key}"]:
        page.goto(shift.link + path)
        for width in (390, 1000, 1280, 1920):
            page.set_viewport_size({"width": width, "height": 800})
            assert out_of_view(page) == [], (path, width)
