"""Loads YAML cases, and turns each of their forms into plain checks."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import permutations
from pathlib import Path
from typing import Any

from ..files.limits import InputError
from ..files.rows import read_yaml
from ..files.schemas import explain
from ..packaged import CONFORMANCE_DIRECTORY
from .model import FIRST_INSTANT, TIMELINE_OPS, Case, Check, SqlMove, StepsMove
from .shorthand import expand

BUILT_IN = CONFORMANCE_DIRECTORY / "cases"

_MAX_PERMUTED = 7
_GRID_KINDS = ("ok", "failed", "timeout", "aborted")
_GRID_SOURCES = ("completion", "idle", "provider", "run_budget", "external", "superseded")
_BY_KEY = ("stop", "attach")


def load_cases(paths: Iterable[Path] = (BUILT_IN,), *, validate: bool = True) -> list[Case]:
    """The cases in these files, and in the YAML files under these folders.

    Holding them to the schemas takes most of the time, and our own tests do that for ours.
    """
    cases: dict[str, Case] = {}
    for path in paths:
        files = sorted(path.rglob("*.y*ml")) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path}: no YAML files in this folder")
        for case in (case for file in files for case in _load_file(file, validate)):
            if cases.setdefault(case.id, case) is not case:
                raise InputError(f"{case.path}: the id {case.id} is also in {cases[case.id].path}")
    return list(cases.values())


def built_in_files(
    areas: Sequence[str] = (), rules: Sequence[str] = (), ids: Sequence[str] = ()
) -> list[Path]:
    """The files that may hold a case which matches a pattern of each kind. None is parsed."""

    def has_area(file: Path) -> bool:
        return any(fnmatchcase(file.parent.name, area) for area in areas)

    def has_rule(file: Path) -> bool:
        cited = set(re.findall(r"[A-Z][A-Z-]+-\d+", file.read_text(encoding="utf-8")))
        return any(fnmatchcase(name, rule) for name in cited for rule in rules)

    def has_id(file: Path) -> bool:
        path = f"{file.parent.name}/{file.stem}/"
        starts = (re.split(r"[*?[]", pattern)[0] for pattern in ids)
        return any(start.startswith(path) or path.startswith(start) for start in starts)

    tests = [test for test, given in ((has_area, areas), (has_id, ids), (has_rule, rules)) if given]
    return [file for file in sorted(BUILT_IN.rglob("*.y*ml")) if all(test(file) for test in tests)]


def _load_file(path: Path, validate: bool) -> Iterator[Case]:
    documents: list[Any] = read_yaml(path)
    if not documents:
        raise InputError(f"{path}: expected one mapping, with `area` and `cases`")
    for document in documents:
        if validate and (faults := explain("case", document)):
            raise InputError(f"{path}: " + "; ".join(map(str, faults[:3])))
        for written in document["cases"]:
            try:
                yield _case(path, document, written, validate)
            except ValueError as error:
                raise InputError(f"{path}: case {written['id']}: {error}") from None


def _case(path: Path, document: Any, written: Any, validate: bool) -> Case:
    op = written.get("op") or document.get("op")
    if op is None:
        raise ValueError("op: missing from both the case and its file")
    if op != "ledger" and written.keys() & {"turns", "race"}:
        raise ValueError("op: `turns` and `race` need the operation `ledger`")

    def check(example: dict[str, Any], validate: bool = validate) -> Check:
        given = _with_default_run(example["input"]) if op in TIMELINE_OPS else example["input"]
        request = {"id": 0, "op": op, "input": given}
        if validate and (faults := explain("protocol#request", request)):
            raise ValueError(str(faults[0]))
        return Check(given, _answer(example))

    small, large = written.get("sizes", (None, None))
    case = expand(written, size=small)
    checks: list[Check] = []
    for index, example in enumerate(_examples(case)):
        one = check(example)
        orders = _orders(one.input) if case.get("any_order") else [one.input]
        checks += (replace(one, input=order) for order in orders)
        if large:
            checks.append(one)  # Once more, since the first time may include warming up.
            grown = _examples(expand(_only(written, index), size=large))[0]
            checks.append(replace(check(grown, validate=False), growth=large / small))
    if "grid" in case:
        checks += _grid_checks(case["grid"])
    return Case(
        id=f"{document['area']}/{path.stem}/{written['id']}",
        area=document["area"],
        path=path,
        description=written["description"],
        rules=tuple(written["rules"]),
        op=op,
        partial=document.get("match") == "partial",
        checks=tuple(checks),
        moves=tuple(_move(move, check) for move in case.get("turns", ())),
        race=case.get("race"),
        before=case.get("before", ()),
        needs=(*document.get("needs", ()), *case.get("needs", ())),
    )


def _examples(case: dict[str, Any]) -> list[dict[str, Any]]:
    if "steps" in case:
        return [_steps_example(case["steps"])]
    return [case] if "input" in case else list(case.get("examples", ()))


def _only(case: dict[str, Any], index: int) -> dict[str, Any]:
    return {"examples": [case["examples"][index]]} if "examples" in case else case


def _move(move: dict[str, Any], check: Callable[[Any], Check]) -> StepsMove | SqlMove:
    if "sql" in move:
        return SqlMove(move["sql"], move.get("expect", ...))
    steps = check(_steps_example(move.get("port") or move["reference"]))
    by: Any = "port" if "port" in move else "reference"
    return StepsMove(
        by, steps, move.get("behind", []), move.get("killed", False), move.get("may_refuse")
    )


def _answer(example: dict[str, Any]) -> dict[str, Any]:
    if "refuse" in example:
        return {"error": ... if example["refuse"] == "any" else example["refuse"]}
    return {"result": example["expect"]}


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
    """Most timelines have one run, so an action that names none is about the run `a`."""
    for action in given.get("timeline", ()) if isinstance(given, dict) else ():
        if isinstance(action, dict) and not (action.get("do") in _BY_KEY and "key" in action):
            action.setdefault("run_id", "a")
    return given
