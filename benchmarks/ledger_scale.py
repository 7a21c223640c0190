"""What a call and a page cost with ten times the stored runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from random import Random
from typing import Any

from run_terminal import Ledger, RunTerminal, open_ledger
from run_terminal.conformance.stores import throwaway_ledger
from tests.support.sql import run_sql

from .figures import Figure, Stores
from .measuring import in_turns, run_command
from .pages import bring_into_the_period, measure_pages

SMALL, LARGE, HUGE = 10_000, 100_000, 1_000_000
CALLS = 30
OPEN_RUNS = [f"open-{number}" for number in range(100)]
IDLE = RunTerminal("timeout", "idle")
_SCATTER, _MODULUS = 2654435761, 2**32  # Ids in no order, as random ones would be.

# Straight into the tables, since so many calls take minutes. `validate` then checks every row.
_FILL = f"""
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {{}})
INSERT INTO run_terminal_runs (
  run_id, run_key, kind, source, created_at, started_at, updated_at, sealed_at, lease_ms, observed,
  sealed_by, code, parent, tags, turn
)
SELECT 'run-' || (CAST(n AS BIGINT) * {_SCATTER} % {_MODULUS}), 'chat-' || (n / 10),
  CASE WHEN n % 20 = 0 THEN 'failed' ELSE 'ok' END, 'completion', n, n, n, n, 30000, 1, 1,
  CASE WHEN n % 20 = 0 THEN 'code-' || (n / 1000) END,
  CASE WHEN n % 5 = 0 THEN 'p-' || (n / 100) END,
  '{{{{"user":"' || (n / 100) || '"}}}}', n
FROM numbers
"""
_FILL_TAGS = """
INSERT INTO run_terminal_tags
SELECT run_id, 'user', CAST(created_at / 100 AS TEXT), created_at FROM run_terminal_runs
"""
_FILL_DELIVERIES = """
INSERT INTO run_terminal_deliveries (run_id, run_key, turn, state, is_sealed, attempts)
SELECT run_id, run_key, turn, 'delivered', 1, 1 FROM run_terminal_runs
"""
_FILL_HISTORY = """
INSERT INTO run_terminal_history SELECT run_id, 1, kind, source, detail, sealed_at
FROM run_terminal_runs
"""


def measure(stores: Stores) -> Iterator[Figure]:
    for store, url in stores.items():
        with _filled(url, SMALL) as (_, small), _filled(url, LARGE) as (target, large):
            with _filled(url, HUGE) as (huge, _):
                yield from measure_pages(store, huge, target)
            for name in large:
                times = in_turns(_repeated(large[name]), _repeated(small[name]))
                costs = (time / CALLS * 1e6 for time in times)
                yield Figure(f"{store}: `{name}`", "µs", *costs, at_most=2)
            for command in ("export", "validate"):
                _, peak = run_command(command, target)
                yield Figure(f"{store}: `{command}`, peak memory", "MB", peak, at_most=100)


@contextmanager
def _filled(url: str | None, size: int) -> Iterator[tuple[str, dict[str, Callable[[], object]]]]:
    # Not durable, so that the disk's flush does not hide what the size costs.
    with throwaway_ledger(url) as target, open_ledger(target, durable=False) as ledger:
        run_sql(target, _FILL.format(size), _FILL_HISTORY, _FILL_TAGS, _FILL_DELIVERIES)
        bring_into_the_period(target, size)
        for run_id in OPEN_RUNS:
            ledger.start(run_id, lease=3600)
        if url:  # The server would do it by itself, at some moment of the measuring.
            run_sql(target, "ANALYZE")
        yield target, _calls(ledger, size)


def _calls(ledger: Ledger, size: int) -> dict[str, Callable[[], object]]:
    random = Random(0)

    def stored_id() -> str:
        return f"run-{random.randint(1, size) * _SCATTER % _MODULUS}"

    def start() -> None:
        ledger.start(
            f"{stored_id()}-{random.random()}", f"chat-{random.randrange(size // 10)}", 3600
        )

    def deliver() -> None:
        run_id = ledger.start(f"owed-{random.random()}", "chat-0", deliver=True).run_id
        ledger.finish(run_id, IDLE)
        assert ledger.acknowledge(*ledger.claim_deliveries())

    def page(**filters: Any) -> None:
        assert ledger.runs(limit=20, **filters)

    return {
        "runs()": page,
        "runs(status)": lambda: page(status="failure"),
        "runs(code)": lambda: page(code=f"code-{random.randrange(size // 1000)}"),
        "runs(tags)": lambda: page(tags={"user": str(random.randrange(size // 100))}),
        "runs(parent)": lambda: page(parent=f"p-{random.randrange(size // 100)}"),
        "claim_deliveries": deliver,
        "observe": lambda: ledger.observe(stored_id(), IDLE),
        "get": lambda: ledger.get(stored_id()),
        "start": start,
        "heartbeat": lambda: ledger.heartbeat(OPEN_RUNS),
        "recover": ledger.recover,
    }


def _repeated(call: Callable[[], object]) -> Callable[[], object]:
    return lambda: [call() for _ in range(CALLS)]
