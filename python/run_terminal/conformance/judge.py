"""Runs cases against an adapter, and gives a verdict on each."""

import json
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from ..files.display import harmless
from .cases import TIMELINE_OPS, Case
from .client import Adapter, AdapterError
from .compare import Difference, first_difference
from .spec import rules
from .stores import throwaway_ledger

Status = Literal["passed", "failed", "known", "unsupported", "error"]

_MAX_ADAPTER_ERRORS = 3
_MAX_SHOWN = 2000


@dataclass(frozen=True)
class Verdict:
    case: Case
    status: Status
    note: str = ""
    input: Any = None
    difference: Difference | None = None
    group: str = ""

    def explain(self) -> str:
        """All that a reader needs to mend a failure. Safe for a terminal and for XML."""
        lines = [self.case.description, f"file:     {self.case.path}"]
        for rule in self.case.rules:
            text = f"{rule}: {rules().get(rule, 'not a rule of this specification')}"
            lines += f"rule:     {textwrap.indent(text, ' ' * 10).lstrip()}".split("\n")
        if self.difference:
            lines += [
                f"input:    {shown(self.input)}",
                f"differs:  {self.difference.path or 'the answer'}",
                f"expected: {shown(self.difference.expected)}",
                f"actual:   {shown(self.difference.actual)}",
            ]
        return "\n".join(map(harmless, lines + self.note.splitlines()))


def shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=lambda _: "(anything)")
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}... ({len(text):,} in all)"


def judge_all(
    adapter: Adapter, cases: Iterable[Case], postgres_url: str | None = None
) -> Iterator[Verdict]:
    errors = 0
    for case in cases:
        if errors == _MAX_ADAPTER_ERRORS and case.area in adapter.areas:
            yield Verdict(case, "error", f"not run: the adapter broke down {errors} times")
            continue
        verdict = judge(adapter, case, postgres_url)
        errors += verdict.status == "error"
        yield verdict


def judge(adapter: Adapter, case: Case, postgres_url: str | None = None) -> Verdict:
    if case.area not in adapter.areas:
        return Verdict(case, "unsupported", f"the adapter does not support the area {case.area}")
    for check in case.checks:
        store = store_for(case.op, check.input, postgres_url)
        if store and store not in adapter.stores:
            return Verdict(case, "unsupported", f"the adapter has no {store} driver")
        try:
            actual = ask(adapter, case.op, check.input, postgres_url)
        except AdapterError as error:
            return Verdict(case, "error", f"input:    {shown(check.input)}\n{error}")
        if difference := first_difference(check.expected, actual, case.partial):
            return Verdict(case, "failed", input=check.input, difference=difference)
    return Verdict(case, "passed")


def store_for(op: str, given: Any, postgres_url: str | None) -> str | None:
    if op == "ledger":
        return "postgres" if postgres_url else "sqlite"
    return "sqlite" if op in TIMELINE_OPS and "ledger" in given else None


def ask(adapter: Adapter, op: str, given: Any, postgres_url: str | None) -> dict[str, Any]:
    if op != "ledger":
        return adapter.ask(op, given)
    with throwaway_ledger(postgres_url) as target:
        return adapter.ask(op, given | {"target": target})
