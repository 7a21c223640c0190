"""That a burst on one key costs no more than its size, and holds up no other chat."""

from collections.abc import Iterator

from .figures import Figure, Stores
from .load import run_program
from .measuring import PROGRAMS

FEW, MANY = 200, 2000
PAST_THE_LIMIT = 200  # On the inputs that may wait.
BURSTS = {"together": "all at once", "singly": "one by one"}


def measure(stores: Stores) -> Iterator[Figure]:
    for language in PROGRAMS:
        for store, url in stores.items():
            yield from _measure(language, url, f"{language}, {store}")


def _measure(language: str, url: str | None, where: str) -> Iterator[Figure]:
    for job, how in BURSTS.items():
        few, many = (FEW, MANY) if job == "together" else (FEW // 10, MANY // 10)
        times = (run_program(language, "messages", url, job, size) for size in (many, few))
        what = f"{where}: {many:,} messages on one key, {how}, against {few}"
        yield Figure(what, "ms", *times, at_most=15)
    for if_busy in ("supersede", "collect"):
        large, small = (run_program(language, "large_inputs", url, if_busy, n) for n in (30, 3))
        what = f"{where}: 30 inputs of 1 MB with {if_busy}"
        yield Figure(f"{what}, against 3", "ms", large[0], small[0], at_most=15)
        yield Figure(f"{what}, memory against 3", "MB", large[1], small[1], at_most=15)
        *_, slowest = run_program(language, "large_inputs", url, if_busy, PAST_THE_LIMIT)
        what = f"{where}: {PAST_THE_LIMIT} such inputs, another chat's slowest submit"
        yield Figure(what, "ms", slowest, at_most=1000)
