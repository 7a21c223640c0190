"""Random trees of runs use tokens, fail, are stopped and die. Every total has each token once."""

import random
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from itertools import combinations, count, product

import pytest

from run_terminal import RunTerminal, open_ledger
from run_terminal.conformance.stores import throwaway_ledger
from tests.support.owners import Owner
from tests.support.scripts import LANGUAGES
from tests.support.sql import run_sql
from tests.support.waiting import until

STEPS = 90
MODELS = ("small", "large", 'é"')
TAGS = ("tenant", "plan")
GROUPS = ("ending", "owner", "model", "tag:tenant", "tag:plan")
GROUPINGS = [
    *(list(by) for size in range(4) for by in combinations(GROUPS, size)),
    *(["status", "source", "reason"], ["code", "detail"]),
]
FILTERS = [
    {},
    {"tags": {"tenant": "a"}},
    {"tags": {"tenant": "b", "plan": "a"}, "since": datetime(2000, 1, 1, tzinfo=UTC)},
]


@dataclass
class Call:
    model: str
    tokens: int
    how: str
    is_late: bool = False  # Its run had ended.
    may_be_lost: bool = False  # It came just before a kill.


@dataclass
class Node:
    run_id: str
    parent: "Node | None"
    tags: dict
    key: str | None
    is_unstored: bool
    fate: str = "open"
    calls: list = field(default_factory=list)

    def line(self):
        return [self, *(self.parent.line() if self.parent else ())]

    @property
    def payer(self):
        return next(each for each in self.line() if not each.is_unstored)

    def tag(self, name):
        return next((each.tags[name] for each in self.line() if name in each.tags), None)

    def matches(self, filters):
        key = next((each.key for each in self.line() if each.key), None)
        has_tags = all(self.tag(name) == value for name, value in filters.get("tags", {}).items())
        return has_tags and filters.get("key", key) == key


class Day:
    """What happens to one worker. No lease is renewed in it, and no run stores events."""

    def __init__(self, owner, ledger, seed):
        self.owner, self.ledger, self.seed = owner, ledger, seed
        self.random, self.nodes, self.amounts = random.Random(seed), [], count(1000, 37)

    def play(self):
        for _ in range(STEPS):
            step = self.random.choice([self.begin] * 3 + [self.use] * 5 + [self.end])
            step() if self.open_nodes() else self.begin()
        for node in self.nodes:
            until(partial(self.is_stored, node.payer))
        for node in self.open_nodes():
            if self.random.random() < 0.3:
                self.use(node).may_be_lost = True
            node.fate = "killed"

    def is_stored(self, payer):
        calls = [call for node in self.nodes if node.payer is payer for call in node.calls]
        own, failures = (
            self.ledger.get(payer.run_id).own_usage,
            [call.how for call in calls].count("failed"),
        )
        return (
            own.input_tokens >= sum(call.tokens for call in calls) and own.failed_calls >= failures
        )

    def open_nodes(self):
        return [node for node in self.nodes if node.fate == "open"]

    def begin(self):
        pick, run_id = self.random.choice, f"{self.seed}-{len(self.nodes)}"
        parent = pick([None, None, *self.open_nodes()[-4:]])
        tags = {name: value for name in TAGS if (value := pick([None, None, "a", "b"]))}
        key = None if parent else f"chat-{run_id}"
        is_unstored = bool(parent) and (parent.is_unstored or self.random.random() < 0.15)
        self.nodes.append(Node(run_id, parent, tags, key, is_unstored))
        options = {"key": key, "tags": tags, "parent": parent and parent.run_id}
        given = {name: value for name, value in options.items() if value}
        self.owner.begin(run_id, is_unstored=is_unstored, **given)

    def use(self, node=None):
        node = node or self.random.choice(self.open_nodes() * 2 + self.nodes)
        is_late = node.fate != "open"
        hows = ["added"] if is_late else ["added", "answered", "answered", "failed", "under way"]
        call = Call(
            self.random.choice(MODELS), next(self.amounts), self.random.choice(hows), is_late
        )
        self.owner.order("use", node.run_id, model=call.model, tokens=call.tokens, how=call.how)
        self.owner.await_event(f"used {call.tokens}", node.run_id)
        node.calls.append(call)
        return call

    def end(self):
        node, how = self.random.choice(self.open_nodes()), self.random.choice(["return", "throw"])
        if not node.is_unstored and self.random.random() < 0.4:
            self.ledger.observe(node.run_id, RunTerminal("aborted", "external"))
        else:
            self.owner.order(how, node.run_id)
        for each in self.open_nodes():
            if any(above is node for above in each.line()):
                self.owner.ending(each.run_id)
                each.fate = "ended"


def value_of(name, node, record, call):
    if name.startswith("tag:"):
        return node.tag(name[4:])
    if name == "model":
        return call.model
    if name == "reason":
        return record.outcome.reason if record.outcome else None
    if name in ("source", "detail"):
        return getattr(record.terminal, name, None)
    return getattr(record, name) or ("running" if name == "status" else None)


def assert_counted(calls, tokens, failed_calls, unmeasured, *, is_near_a_kill):
    sure = [call for call in calls if not call.may_be_lost]
    assert sum(call.tokens for call in sure) <= tokens <= sum(call.tokens for call in calls)
    failures = [sum(call.how == "failed" for call in some) for some in (sure, calls)]
    assert failures[0] <= failed_calls <= failures[1]
    if len(sure) < len(calls) or any(call.how == "under way" for call in calls):
        assert unmeasured > 0
    elif not is_near_a_kill and all(call.how != "failed" for call in calls):
        assert unmeasured == 0


def assert_totals(ledger, nodes):
    records = {record.run_id: record for record in ledger.runs(with_outcomes=True)}
    [(busiest, _)] = Counter(node.line()[-1].key for node in nodes).most_common(1)
    for by, filters in product(GROUPINGS, [*FILTERS, {"key": busiest}]):
        expected, killed = defaultdict(list), set()
        for node in (each for each in nodes if each.payer.matches(filters)):
            payer, record = node.payer, records[node.payer.run_id]
            for call in node.calls:
                expected[tuple(value_of(name, payer, record, call) for name in by)].append(call)
            if payer.fate == "killed":
                for model in (*MODELS, None):
                    call = Call(model, 0, "added")
                    killed.add(tuple(value_of(name, payer, record, call) for name in by))
        groups = {tuple(row[name] for name in by): row for row in ledger.summary(by, **filters)}
        for values, calls in expected.items():
            assert values in groups or all(call.may_be_lost for call in calls), (by, filters)
        for values, row in groups.items():
            figures = row["input_tokens"], row["failed_calls"], row["unmeasured"]
            calls, is_near_a_kill = expected[values], values in killed
            # A run's unmeasured calls count for each of its models.
            assert_counted(calls, *figures, is_near_a_kill=is_near_a_kill or "model" in by)
            assert row["unmeasured"] > 0 or not is_near_a_kill, (by, filters)


def assert_records(ledger, nodes):
    """An ended run's total has what came in time, and a dead one's has all that is stored."""
    for node in (each for each in nodes if not each.is_unstored):
        below = [each for each in nodes if any(above is node for above in each.line())]
        is_killed, usage = node.fate == "killed", ledger.outcome(node.run_id).usage
        calls = [call for each in below for call in each.calls if is_killed or not call.is_late]
        assert usage == ledger.get(node.run_id).usage
        if usage or not is_killed or not all(call.may_be_lost for call in calls):
            figures = usage.input_tokens, usage.failed_calls, usage.unmeasured
            assert_counted(calls, *figures, is_near_a_kill=is_killed)
            assert usage.unmeasured > 0 or not is_killed


@pytest.mark.parametrize("seed", [10, pytest.param(20, marks=pytest.mark.slow)])
@pytest.mark.parametrize("language", LANGUAGES)
def test_every_grouping_has_what_the_calls_reported(typescript, target, tmp_path, language, seed):
    nodes = []
    with open_ledger(target, lock_timeout=600) as ledger:
        for worker in (seed, seed + 1):
            with Owner(language, target, lease=86_400) as owner:
                day = Day(owner, ledger, worker)
                day.play()
            nodes += day.nodes
    assert {node.fate for node in nodes} == {"ended", "killed"}
    with open_ledger(target, clock=lambda: int(time.time() + 2 * 86_400) * 1000) as later:
        assert_totals(later, nodes)
        later.recover()
        assert_totals(later, nodes)
        assert_records(later, nodes)
        with open_ledger(tmp_path / "copy.db") as copy:
            copy.import_rows(rows := list(later.export_rows()))
            assert list(copy.export_rows()) == rows
            assert copy.summary(GROUPS[2:]) == later.summary(GROUPS[2:])


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_seal_that_is_tried_again_still_has_its_tokens(typescript, postgres_url, language):
    with throwaway_ledger(postgres_url) as target, open_ledger(target) as ledger:
        run_sql(
            target,
            "CREATE SEQUENCE tries",  # A rollback does not turn it back.
            """CREATE FUNCTION fail_once() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF nextval('tries') = 1 THEN RAISE 'a passing fault'; END IF; RETURN NEW; END $$""",
            """CREATE TRIGGER fail_once BEFORE UPDATE ON run_terminal_runs FOR EACH ROW
            WHEN (NEW.reported_usage IS NOT NULL) EXECUTE FUNCTION fail_once()""",
        )
        with Owner(language, target) as owner:
            owner.begin("a")
            owner.order("use", "a", model="m", tokens=7, how="added")
            owner.await_event("used 7", "a")
            owner.complete("a")
        assert ledger.outcome("a").usage.input_tokens == 7
