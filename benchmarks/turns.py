"""What `submit` costs beside `run`, and that a burst on one key costs no more than its size."""

from collections.abc import Iterator
from statistics import median

from .figures import Figure, Stores
from .load import CALLERS, run_program
from .measuring import PROGRAMS

SECONDS, ROUNDS = 1, 3
FEW, MANY = 200, 2000
LARGE_INPUTS = ((30, 3), (200, 20))  # Within the limit on waiting inputs, and past it.
BURSTS = {"together": "all at once", "singly": "one by one"}


def measure(stores: Stores) -> Iterator[Figure]:
    for language in PROGRAMS:
        for store, url in stores.items():
            yield from _measure(language, url, f"{language}, {store}")


def _measure(language: str, url: str | None, where: str) -> Iterator[Figure]:
    rounds = [
        [run_program(language, "callers", url, CALLERS, SECONDS, mode) for mode in ("submit", "")]
        for _ in range(ROUNDS)
    ]
    rates = map(median, zip(*rounds, strict=True))
    yield Figure(f"{where}: 200 callers, submit with an input against run", "/s", *rates, 0.7)
    for job, how in BURSTS.items():
        few, many = (FEW, MANY) if job == "together" else (FEW // 4, MANY // 4)
        times = (run_program(language, "messages", url, job, size) for size in (many, few))
        what = f"{where}: {many:,} messages on one key, {how}, against {few}"
        yield Figure(what, "ms", *times, at_most=15)
    for if_busy in ("supersede", "collect"):
        for many, few in LARGE_INPUTS:
            large, small = (
                run_program(language, "large_inputs", url, if_busy, n) for n in (many, few)
            )
            what = f"{where}: {many} inputs of 1 MB with {if_busy}"
            yield Figure(f"{what}, against {few}", "ms", large[0], small[0], at_most=15)
            yield Figure(f"{what}, memory against {few}", "MB", large[1], small[1], at_most=15)
            yield Figure(f"{what}, another chat's slowest submit", "ms", large[2], at_most=1000)
