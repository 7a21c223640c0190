"""What a reply costs to store, and to send as server-sent events."""

import json
import subprocess
from collections.abc import Iterator

from run_terminal.conformance.stores import throwaway_ledger
from tests.support.sql import run_sql

from .figures import Figure, Stores
from .measuring import PROGRAMS, command_for

PIECES = {"Python": 30_000, "Node": 200_000}
# A row's id is stored in the index too, and PostgreSQL's headers take about 50 bytes.
STORED_BYTES = "SELECT sum(length(events) + 2 * length(run_id) + 50) FROM run_terminal_events"


def measure(stores: Stores) -> Iterator[Figure]:
    for language in PROGRAMS:
        for store, url in stores.items():
            with throwaway_ledger(url) as target:
                subprocess.check_call([*command_for(language, "sender"), "store", target])
                [(size,)] = run_sql(target, STORED_BYTES)
            what = f"{language}, {store}: the events of 1,000 tokens (5 KB) that were read live"
            yield Figure(what, "KB", int(size) / 1000, at_most=20)
        command = [*command_for(language, "sender"), "send", str(count := PIECES[language])]
        for protocol, (took, baseline, held) in json.loads(
            subprocess.check_output(command)
        ).items():
            what, per_event = f"{language}, {protocol}", 1e6 / count
            times = (took * per_event, baseline * per_event)
            yield Figure(
                f"{what}: CPU time for an event, against `events`", "µs", *times, at_most=3
            )
            yield Figure(f"{what}: memory held after {count:,} events", "MB", held / 1e6, at_most=3)
        long, short = (_seconds_to_show(language, turns) for turns in (500, 50))
        for protocol in long:
            what = f"{language}, {protocol}: CPU time for the messages of 500 turns, against 50"
            yield Figure(what, "ms", 1000 * long[protocol], 1000 * short[protocol], at_most=15)


def _seconds_to_show(language: str, turns: int) -> dict[str, float]:
    command = [*command_for(language, "sender"), "show", str(turns)]
    return json.loads(subprocess.check_output(command))
