"""Events between real processes, of which each test has one in either language."""

from contextlib import contextmanager

import pytest

from run_terminal import RunEvent, open_ledger
from tests.support.owners import Owner
from tests.support.scripts import LANGUAGES
from tests.support.sql import raw_connection, run_sql
from tests.support.waiting import until

NO_TICK = {"lease": 30_000, "tick": 10_000}


@pytest.fixture(params=[LANGUAGES, LANGUAGES[::-1]], ids=" to ".join)
def pair(request, typescript, target):
    @contextmanager
    def start(**settings):
        owner, reader = request.param
        with (
            Owner(owner, target, keep_events=600, **settings) as one,
            Owner(reader, target, **settings) as other,
        ):
            one.begin("a")
            other.order("read", "a")
            yield one, other

    return start


def assert_is_read_live(owner, reader):
    for number, text in enumerate(["Hel", "lo\x00😀", "\ud83d!"], 1):
        owner.order("emit", "a", text=text)
        assert reader.read("a", number) == text


def test_a_reader_gets_each_piece_and_then_a_json_result(pair):
    with pair() as (owner, reader):
        assert_is_read_live(owner, reader)
        owner.order("return", "a", result={"total": [25, None]})
        assert reader.read("a", 4) == [{"total": [25, None]}, "completed"]


@pytest.mark.parametrize("target", ["sqlite", "postgres"], indirect=True)
def test_events_need_no_tick(pair, target):
    with pair(**NO_TICK) as (owner, reader):
        until(lambda: run_sql(target, "SELECT 1 FROM run_terminal_readers"))
        assert_is_read_live(owner, reader)
        assert (owner.complete("a"), reader.read("a", 4)) == ("completed", ["Hello", "completed"])


def test_a_reader_outlives_a_killed_owner(pair, target):
    with pair() as (owner, reader):
        owner.order("emit", "a", text="Hel")
        assert reader.read("a", 1) == "Hel"
        owner.process.kill()
        owner.process.wait()
        run_sql(target, "UPDATE run_terminal_leases SET expires_at = 0")
        assert reader.read("a", 2) == ["Hel", "owner lost"]


@pytest.mark.parametrize("target", ["postgres"], indirect=True)
def test_a_seal_under_way_keeps_events_out_and_holds_up_no_other_run(owner_of, target, ledger):
    with owner_of(target, keep_events=600) as owner, raw_connection(target) as other:
        for run_id in ("sealed", "locked", "free"):
            owner.begin(run_id)
        with other.transaction():
            other.execute("UPDATE run_terminal_runs SET updated_at = 0 WHERE run_id <> 'free'")
            for run_id in ("sealed", "locked", "free"):
                owner.order("emit", run_id, text="Hel")
            until(lambda: ledger.events("free"))
            other.execute(
                "UPDATE run_terminal_runs SET sealed_at = 0, kind = 'ok', source = 'completion'"
                " WHERE run_id = 'sealed'"
            )
        until(lambda: ledger.events("locked"))
        assert run_sql(target, "SELECT 1 FROM run_terminal_events WHERE run_id = 'sealed'") == []


def test_a_long_log_comes_whole_and_a_damaged_one_costs_only_its_reader(owner_of, target, ledger):
    for run_id in ("long", "damaged"):
        ledger.start(run_id, lease=600, keep_events=600)
    ledger.append_events("long", [RunEvent(n, "text", 1, str(n)) for n in range(1, 20_402)])
    run_sql(target, "INSERT INTO run_terminal_events VALUES ('damaged', 1, '[{')")
    with owner_of(target) as reader:
        reader.order("read", "damaged")
        reader.order("read", "long")
        assert reader.ending("damaged") == "corrupt"
        assert all(reader.read("long", n) == str(n) for n in range(1, 20_402))


@pytest.mark.parametrize("width", [5, 3000], ids=["tokens", "more than one transaction takes"])
def test_a_log_that_was_read_live_ends_in_few_rows(pair, target, width):
    texts = [f"{number:<{width}}" for number in range(230)]
    with pair() as (owner, reader):
        for number, text in enumerate(texts, 1):
            owner.order("emit", "a", text=text)
            if number % 5 == 0:
                assert reader.read("a", number) == text
        assert owner.complete("a") == "completed"
    sizes = [size for (size,) in run_sql(target, "SELECT length(events) FROM run_terminal_events")]
    assert len(sizes) <= 3
    assert sum(sizes) < len(texts) * (width + 4)
    with open_ledger(target) as ledger:
        for after in (0, 170, 229):
            stored = [(each.number, each.text) for each in ledger.events("a", after=after)]
            assert stored == [*enumerate([*texts, None], 1)][after:]
