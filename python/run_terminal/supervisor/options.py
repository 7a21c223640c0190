"""Checks a run's options, and makes its plan."""

from math import inf
from typing import Any, TypedDict, get_args

from ..contract.checks import (
    check_boolean,
    check_count,
    check_duration,
    check_id,
    check_optional_id,
    check_word,
)
from ..contract.errors import ContractError
from ..contract.json_value import optional_json
from ..ledger.model.tags import Tags, check_tags
from .core.classify import Classify, WorkByNames
from .core.plan import IfBusy, Plan
from .run import Run, WorkFunction
from .runtime.run_id import new_run_id

DEFAULT_OUTPUT_LIMIT = 100_000_000
_POLICIES: tuple[IfBusy, ...] = get_args(IfBusy)


class RunOptions(TypedDict, total=False):
    run_id: str | None
    key: str | None
    timeout: float | None
    idle_timeout: float | None
    grace: float | None
    classify: Classify | None
    parent: Run | None
    if_busy: IfBusy
    tags: Tags | None
    deliver: bool
    output_limit: int
    token_budget: int | None
    input: Any
    delay: float | None
    resumes: str | None


def make_plan(
    work: WorkFunction,
    run_id: str | None = None,
    key: str | None = None,
    timeout: float | None = None,
    idle_timeout: float | None = None,
    grace: float | None = 1.0,
    classify: Classify | None = None,
    parent: Run | None = None,
    if_busy: IfBusy = "supersede",
    tags: Tags | None = None,
    deliver: bool = False,
    output_limit: int = DEFAULT_OUTPUT_LIMIT,
    token_budget: int | None = None,
    input: object = None,
    delay: float | None = None,
    resumes: str | None = None,
    **unknown: object,
) -> Plan:
    for name in unknown:
        known = ", ".join(RunOptions.__annotations__)
        raise TypeError(f"a run has no option {name!r}: its options are {known}")
    if not callable(work):
        raise ContractError("not_a_function", "work", work, "a function that takes the run")
    if classify and not callable(classify):
        raise ContractError(
            "not_a_function", "classify", classify, "a function that takes an error"
        )
    if parent is not None and not isinstance(parent, Run):
        raise ContractError("not_a_run", "parent", parent)
    plan = Plan(
        work,
        new_run_id() if run_id is None else check_id("run_id", run_id),
        check_optional_id("key", key),
        _limit("timeout", timeout),
        _limit("idle_timeout", idle_timeout),
        _limit("grace", grace),
        classify,
        None if parent is None else parent._driver.plan,
        check_word("if_busy", if_busy, _POLICIES),
        check_tags(tags),
        check_boolean("deliver", deliver),
        check_count("output_limit", output_limit),
        inf if token_budget is None else check_count("token_budget", token_budget),
        optional_json("input", input),
        0
        if delay is None or (delay == 0 and delay is not False)
        else check_duration("delay", delay),
        check_optional_id("resumes", resumes),
        goes_by_names=isinstance(work, WorkByNames),
    )
    if key is None and if_busy != "supersede":
        raise ContractError("invalid_id", "key", key, "a key for `if_busy` to act on")
    return plan


def _limit(name: str, duration: float | None) -> float:
    return inf if duration is None else check_duration(name, duration)
