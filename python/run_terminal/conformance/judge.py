"""Runs cases against an adapter, and gives a verdict on each."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace

from .client import Adapter, AdapterError, LateAnswerError
from .compare import first_difference
from .locks import LEAST_PATIENCE, TooSlowToTell
from .model import Case
from .moves import judge_moves
from .races import judge_race
from .targets import ask, stores_of
from .verdict import LACKS_AREA, Verdict

_MAX_ADAPTER_ERRORS = 3
_MAX_TRIES = 3
_SLACK = 4  # How much more time than in proportion a larger input may take.


def judge_all(
    adapter: Adapter, cases: Iterable[Case], postgres_url: str | None = None
) -> Iterator[Verdict]:
    errors = 0
    for case in cases:
        if errors == _MAX_ADAPTER_ERRORS and not adapter.lacks(case):
            yield Verdict(case, "error", f"not run: the adapter broke down {errors} times")
            continue
        verdict = judge(adapter, case, postgres_url)
        errors += verdict.status == "error"
        yield verdict


def judge(adapter: Adapter, case: Case, postgres_url: str | None = None) -> Verdict:
    if area := adapter.lacks(case):
        return Verdict(case, "unsupported", LACKS_AREA + area)
    for store in stores_of(case, postgres_url).difference(adapter.stores):
        return Verdict(case, "unsupported", f"the adapter has no {store} driver")
    if case.checks:
        return _judge_checks(adapter, case, postgres_url)
    for _ in range(_MAX_TRIES):
        try:
            return (judge_race if case.race else judge_moves)(adapter, case, postgres_url)
        except TooSlowToTell:
            continue
        except AdapterError as error:
            adapter.close()  # The other processes may have answers that nobody will read.
            return Verdict(case, "error", str(error))
    note = f"too slow to tell: calls failed only after a wait of {LEAST_PATIENCE} s, as they may"
    return Verdict(case, "unsupported", note)


def _judge_checks(adapter: Adapter, case: Case, postgres_url: str | None) -> Verdict:
    took = 0.0
    for number, check in enumerate(case.checks, 1):
        place = f"request {number} of {len(case.checks)}" if len(case.checks) > 1 else ""
        failure = Verdict(case, "failed", input=check.input, place=place)
        # The smaller input has shown how fast this machine is.
        extra_time, began = _SLACK * check.growth * took, time.monotonic()
        try:
            actual = ask(adapter, case.op, check.input, postgres_url, extra_time)
        except AdapterError as error:
            if not (check.growth and isinstance(error, LateAnswerError)):
                return replace(failure, status="error", note=str(error))
            return replace(
                failure,
                note=f"no answer after {time.monotonic() - began:.1f} s, "
                f"though an input {check.growth:,.0f} times smaller took {took:.4f} s",
            )
        took = time.monotonic() - began
        if difference := first_difference(check.expected, actual, case.partial):
            return replace(failure, difference=difference, answer=actual)
    return Verdict(case, "passed")
