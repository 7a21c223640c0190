"""What a page of the web view costs, for the suite `ledger_scale`."""

import time
from collections.abc import Iterator
from functools import partial
from urllib.request import ProxyHandler, build_opener

from run_terminal import RunTerminal, Tokens, Usage, open_ledger
from run_terminal.ledger.ops.rows import usage_columns
from tests.support.sql import run_sql
from tests.support.view import serving

from .figures import Figure
from .measuring import in_turns

IN_THE_PERIOD = 10_000
PAGES = {
    "Overview": "",
    "Now": "now",
    "Runs": "runs",
    "Runs, filtered": "runs?since=24h&reason=failed&model=small",
    "Runs, by model": "runs?by=model&sort=failed_calls",
    "Runs, by tag": "runs?since=24h&by=tag:user",
    "Runs with a tool to check": "runs?unfinished_tools=yes",
    "A chat": "chat?key=chat-1&at=parked-1",
    "Find": "find?text=chat-1",
    "A run": "run?id=parked-0",
    "Deliveries": "deliveries",
}


def bring_into_the_period(target: str, size: int) -> None:
    """Spreads the newest runs, whose times count from 1, over the last twenty hours."""
    moved = f"{int(time.time() * 1000)} - ({size} - created_at) * 7200"
    usage = usage_columns(Usage({"small": Tokens(900, 80)}))["usage"]
    run_sql(
        target,
        f"UPDATE run_terminal_runs SET created_at = {moved}, started_at = {moved},"
        f" updated_at = {moved}, sealed_at = {moved}, usage = '{usage}'"
        f" WHERE created_at BETWEEN {size - IN_THE_PERIOD + 1} AND {size}",
    )
    with open_ledger(target, durable=False) as ledger:
        for number in range(20):
            ledger.start(f"parked-{number}", f"chat-{number}", deliver=True)
            ledger.finish(f"parked-{number}", RunTerminal("ok", "completion"), output="Hello")
            ledger.postpone(*ledger.claim_deliveries(), "not sent", max_attempts=1)


def measure_pages(store: str, large: str, small: str) -> Iterator[Figure]:
    with serving(large) as one, serving(small) as other:
        for name, path in PAGES.items():
            times = in_turns(partial(_fetch, one + path), partial(_fetch, other + path), rounds=5)
            yield Figure(
                f"{store}: the page {name}", "ms", *(each * 1000 for each in times), at_most=2
            )


def _fetch(url: str) -> None:
    with build_opener(ProxyHandler({})).open(url) as response:
        response.read()
