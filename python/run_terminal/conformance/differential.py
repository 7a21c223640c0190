"""Sends generated inputs to two adapters, and shrinks each kind of disagreement to a case."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any

from ..files.display import harmless
from ..files.schemas import validator
from .client import Adapter
from .compare import first_difference
from .generate import PURE, Source
from .generate_imports import IMPORTS
from .generate_live import LIVE
from .generate_replies import REPLIES
from .generate_sse import SSE
from .generate_stateful import STATEFUL
from .shrink import shrink
from .targets import ask, store_for
from .verdict import shown

GENERATORS = [*PURE, *STATEFUL, *IMPORTS, *LIVE, *REPLIES, *SSE]
MAX_SHRUNK = 10  # for each generator, since one mistake can show in very many places

_ANSWERED_BY_A_WORD = ("finish_reason", "decision")


@dataclass(frozen=True)
class Disagreement:
    source: Source
    input: Any
    trusted: dict[str, Any]
    other: dict[str, Any]

    @property
    def kind(self) -> str:
        """Where and how the answers differ, in words that do not depend on the input's size."""
        difference = first_difference(self.trusted, self.other, False)
        assert difference
        path, op = difference.path, self.source.op
        if step := op == "ledger" and re.match(r"result\.(\d+)\.?", path):
            op, path = f"ledger {self.input['steps'][int(step[1])]['do']}", path[step.end() :]
        values = [difference.expected, difference.actual]
        if path.startswith("error") or self.source.op in _ANSWERED_BY_A_WORD:
            how = values
        else:
            how = [each["error"] for each in values if isinstance(each, dict) and "error" in each]
        place = re.sub(r"\.\d+", "[]", path)
        return ": ".join(filter(None, [op, place, " or ".join(map(shown, how))]))


def compare_adapters(
    trusted: Adapter,
    other: Adapter,
    areas: Collection[str],
    seed: int,
    rounds: int,
    postgres_url: str | None = None,
) -> Iterator[tuple[str, Disagreement | None]]:
    """For each input that both adapters support, its operation and any new disagreement."""

    def disagreement(source: Source, given: Any) -> Disagreement | None:
        op = source.op
        left, right = (
            _without_messages(ask(side, op, given, postgres_url)) for side in (trusted, other)
        )
        differs = first_difference(left, right, False)
        return Disagreement(source, given, left, right) if differs else None

    def is_like(original: Disagreement, candidate: Any) -> bool:
        request = {"id": 0, "op": original.source.op, "input": candidate}
        if not validator("protocol#request").is_valid(request):
            return False
        found = disagreement(original.source, candidate)
        return found is not None and found.kind == original.kind

    stores = {None, *set(trusted.stores).intersection(other.stores)}
    seen: set[str] = set()
    for source in GENERATORS:
        op, area, _, generate, needs = source
        is_shared = all(side.supports(each) for side in (trusted, other) for each in (area, *needs))
        if not (area in areas and is_shared):
            continue
        random, shrunk = Random(f"{seed} {op}"), 0
        for given in (generate(random) for _ in range(rounds)):
            if store_for(op, given, postgres_url) not in stores:
                continue
            found = disagreement(source, given)
            if found is None or found.kind in seen:
                yield op, None
                continue
            seen.add(found.kind)
            if (shrunk := shrunk + 1) <= MAX_SHRUNK:
                found = disagreement(source, shrink(given, partial(is_like, found))) or found
            yield op, found


def as_case_file(found: Disagreement, seed: int, number: int = 1) -> str:
    """One YAML document. Those of one run can stand in one file, if they are numbered."""
    op, area, rules, _, needs = found.source
    key, answer = ("refuse", "error") if "error" in found.trusted else ("expect", "result")
    lines = [
        *(["---"] if number > 1 else []),
        "# The expected value is the trusted adapter's. Check it, and `rules`, against SPEC.md.",
        f"# The other adapter answered {shown(found.other)}",
        f"area: {area}",
        f"op: {op}",
        *([f"needs: [{', '.join(needs)}]"] if needs else []),
        "cases:",
        f"  - id: from-seed-{abs(seed)}" + (f"-{number}" if number > 1 else ""),
        f"    description: {json.dumps(f'Two implementations disagree in {found.kind}')}",
        f"    rules: [{', '.join(rules.split())}]",
        f"    input: {json.dumps(found.input, ensure_ascii=False)}",
        f"    {key}: {json.dumps(found.trusted[answer], ensure_ascii=False)}",
    ]
    return "".join(f"{harmless(line)}\n" for line in lines)


def _without_messages(answer: Any) -> Any:
    """Without the parts of a refusal that implementations may word as they like."""
    if isinstance(answer, list):
        return [_without_messages(item) for item in answer]
    if isinstance(answer, dict) and answer.keys() == {"result"}:
        return {"result": _without_messages(answer["result"])}
    if (
        isinstance(answer, dict)
        and answer.keys() == {"error"}
        and isinstance(answer["error"], dict)
    ):
        return {"error": {k: v for k in ("code", "field") if (v := answer["error"].get(k))}}
    return answer
