"""Loads YAML cases, and turns each of their forms into plain checks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import Any

from ..files.limits import InputError
from ..files.rows import read_yaml
from ..files.schemas import explain
from ..packaged import CONFORMANCE_DIRECTORY
from .shorthand import expand

BUILT_IN = CONFORMANCE_DIRECTORY / "cases"
FIRST_INSTANT = 1_767_225_600_000  # 2026-01-01T00:00:00Z, from which a ledger case counts time
TIMELINE_OPS = ("supervisor", "live")

_MAX_PERMUTED = 7
_GRID_KINDS = ("ok", "failed", "timeout", "aborted")
_GRID_SOURCES = ("completion", "idle", "provider", "run_budget", "external", "superseded")


@dataclass(frozen=True)
class Check:
    """One request's input, and the answer that is due: `{"result": …}` or `{"error": …}`."""

    input: Any
    expected: dict[str, Any]


@dataclass(frozen=True)
class Case:
    id: str
    area: str
    path: Path
    description: str
    rules: tuple[str, ...]
    op: str
    partial: bool
    checks: tuple[Check, ...]


def load_cases(paths: Iterable[Path] = (BUILT_IN,)) -> list[Case]:
    """The cases in these files, and in the YAML files under these folders."""
    cases: dict[str, Case] = {}
    for path in paths:
        files = sorted(path.rglob("*.y*ml")) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path}: no YAML files in this folder")
        for case in (case for file in files for case in _load_file(file)):
            if cases.setdefault(case.id, case) is not case:
                raise InputError(f"{case.path}: the id {case.id} is also in {cases[case.id].path}")
    return list(cases.values())


def _load_file(path: Path) -> Iterator[Case]:
    documents: list[Any] = read_yaml(path)
    if len(documents) != 1:
        raise InputError(f"{path}: expected one mapping, with `area` and `cases`")
    file = documents[0]
    if faults := explain("case", file):
        raise InputError(f"{path}: " + "; ".join(map(str, faults[:3])))
    for case in file["cases"]:
        try:
            op = case.get("op") or file.get("op")
            if op is None:
                raise ValueError("op: missing from both the case and its file")
            checks = tuple(_checks(op, expand(case)))
        except ValueError as error:
            raise InputError(f"{path}: case {case['id']}: {error}") from None
        yield Case(
            id=f"{file['area']}/{path.stem}/{case['id']}",
            area=file["area"],
            path=path,
            description=case["description"],
            rules=tuple(case["rules"]),
            op=op,
            partial=file.get("match") == "partial",
            checks=checks,
        )


def _checks(op: str, case: dict[str, Any]) -> Iterator[Check]:
    if "grid" in case:
        yield from _grid_checks(case["grid"])
        return
    examples = [_steps_example(case["steps"])] if "steps" in case else case.get("examples", [case])
    for example in examples:
        given = _with_default_run(example["input"]) if op in TIMELINE_OPS else example["input"]
        if faults := explain("protocol#request", {"id": 0, "op": op, "input": given}):
            raise ValueError(str(faults[0]))
        for ordered in _orders(given) if case.get("any_order") else [given]:
            yield Check(ordered, _answer(example))


def _answer(example: dict[str, Any]) -> dict[str, Any]:
    return {"error": example["refuse"]} if "refuse" in example else {"result": example["expect"]}


def _orders(given: Any) -> Iterator[dict[str, Any]]:
    observations = given.get("observations") if isinstance(given, dict) else None
    if not isinstance(observations, list) or len(observations) > _MAX_PERMUTED:
        raise ValueError(f"any_order needs a list of at most {_MAX_PERMUTED} observations")
    return (given | {"observations": list(order)} for order in permutations(observations))


def _grid_checks(grid: dict[str, Any]) -> Iterator[Check]:
    # The details tell the two sides apart, also where they have the same kind and source.
    current = [expand(f"{grid['current']} (current)", "terminal")] if grid["current"] else []
    for kind in _GRID_KINDS:
        for source, verdict in zip(_GRID_SOURCES, grid[kind], strict=True):
            pair = [*current, {"kind": kind, "source": source, "detail": "observed"}]
            winner = pair[-1] if verdict == "take" else pair[0]
            yield Check({"observations": pair}, {"result": {"terminal": winner}})


def _steps_example(steps: list[dict[str, Any]]) -> dict[str, Any]:
    """Split a ledger case into the steps that an adapter sees and the answers that it must not."""
    sent, answers, at = [], [], 0
    for step in steps:
        at = step.get("at", at)
        if not isinstance(at, int):
            raise ValueError("a step's `at` is a whole number of milliseconds")
        given = {key: value for key, value in step.items() if key not in ("expect", "refuse")}
        sent.append(given | {"at": FIRST_INSTANT + at})
        answers.append(_answer({"expect": ...} | step))
    return {"input": {"steps": sent}, "expect": answers}


def _with_default_run(given: Any) -> Any:
    """Most timelines have one run, so an event that names none is about the run `a`."""
    for event in given.get("timeline", ()) if isinstance(given, dict) else ():
        if isinstance(event, dict) and not (event.get("do") == "stop" and "key" in event):
            event.setdefault("run_id", "a")
    return given
