"""A run's options, each with its type and its check. A `Plan` holds what the checks give."""

from collections.abc import Mapping
from math import inf
from typing import Annotated, Any, TypedDict, get_args

from ..contract.checks import (
    check_boolean,
    check_count,
    check_duration,
    check_optional_id,
    check_word,
)
from ..contract.errors import ContractError
from ..contract.json_value import MAX_INPUT, optional_json
from ..ledger.model.tags import Tags, check_tags
from .core.classify import Classify
from .core.plan import IfBusy, Plan
from .run import Run, WorkFunction
from .runtime.run_id import new_run_id


def _time_limit(name: str, seconds: object) -> float:
    return inf if seconds is None else check_duration(name, seconds)


def _token_limit(name: str, tokens: object) -> float:
    return inf if tokens is None else check_count(name, tokens)


def _delay(name: str, seconds: object) -> float:
    is_absent = seconds is None or (seconds == 0 and seconds is not False)
    return 0 if is_absent else check_duration(name, seconds)


def _classifier(name: str, classify: Classify | None) -> Classify | None:
    if classify and not callable(classify):
        raise ContractError("not_a_function", name, classify, "a function that takes an error")
    return classify


def _parent(name: str, run: object) -> Plan | None:
    if run is not None and not isinstance(run, Run):
        raise ContractError("not_a_run", name, run)
    return None if run is None else run._driver.plan


class PositionalOptions(TypedDict, total=False):
    """`Supervisor.run` also takes these by position."""

    run_id: Annotated[str | None, check_optional_id]
    key: Annotated[str | None, check_optional_id]
    timeout: Annotated[float | None, _time_limit]
    idle_timeout: Annotated[float | None, _time_limit]
    grace: Annotated[float | None, _time_limit]


class KeywordOptions(TypedDict, total=False):
    classify: Annotated[Classify | None, _classifier]
    parent: Annotated[Run | None, _parent]
    if_busy: Annotated[IfBusy, lambda name, policy: check_word(name, policy, _POLICIES)]
    tags: Annotated[Tags | None, lambda _, tags: check_tags(tags)]
    deliver: Annotated[bool, check_boolean]
    output_limit: Annotated[int, check_count]
    token_budget: Annotated[int | None, _token_limit]
    input: Annotated[Any, lambda name, value: optional_json(name, value, MAX_INPUT)]
    delay: Annotated[float | None, _delay]
    resumes: Annotated[str | None, check_optional_id]
    replaces: Annotated[str | None, check_optional_id]


class RunOptions(PositionalOptions, KeywordOptions):
    """What `run`, `start` and `submit` take beside the work."""


_POLICIES: tuple[IfBusy, ...] = get_args(IfBusy)
_CHECKS = {name: get_args(hint)[1] for name, hint in RunOptions.__annotations__.items()}


def make_plan(work: WorkFunction, options: Mapping[str, object]) -> Plan:
    for name in options:
        if name not in _CHECKS:
            raise TypeError(f"a run has no option {name!r}: its options are {', '.join(_CHECKS)}")
    if isinstance(work, str):
        expected = "a function that takes the run (only `submit` takes a name)"
        raise ContractError("not_a_function", "work", work, expected)
    if not callable(work):
        raise ContractError("not_a_function", "work", work, "a function that takes the run")
    checked = {name: _CHECKS[name](name, options[name]) for name in _CHECKS if name in options}
    plan = Plan(work, run_id=checked.pop("run_id", None) or new_run_id(), **checked)
    if plan.key is None and plan.if_busy != "supersede":
        raise ContractError("invalid_id", "key", None, "a key for `if_busy` to act on")
    if plan.replaces and (plan.resumes or plan.key is None):
        expected = "nothing beside `resumes`" if plan.resumes else "a run of this run's `key`"
        raise ContractError("not_replaceable", "replaces", plan.replaces, expected)
    if plan.replaces and plan.if_busy == "reject":  # The runs in its way are those it supersedes.
        plan.if_busy = "queue"
    return plan
