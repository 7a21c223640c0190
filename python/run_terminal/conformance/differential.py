"""Sends generated inputs to two adapters, and shrinks their first disagreement to a case."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from ..files.display import harmless
from ..files.schemas import validator
from .client import Adapter
from .compare import first_difference
from .generate import PURE, Source
from .generate_live import LIVE
from .generate_replies import REPLIES
from .generate_stateful import STATEFUL
from .judge import ask, shown, store_for
from .shrink import shrink

GENERATORS = [*PURE, *STATEFUL, *LIVE, *REPLIES]


@dataclass(frozen=True)
class Disagreement:
    source: Source
    input: Any
    trusted: dict[str, Any]
    other: dict[str, Any]


def compare_adapters(
    trusted: Adapter,
    other: Adapter,
    areas: Collection[str],
    seed: int,
    rounds: int,
    postgres_url: str | None = None,
) -> Iterator[tuple[str, Disagreement | None]]:
    """For each input that both adapters support, its operation and their disagreement."""

    def disagreement(source: Source, given: Any) -> Disagreement | None:
        op = source.op
        left, right = (_unworded(ask(side, op, given, postgres_url)) for side in (trusted, other))
        return (
            Disagreement(source, given, left, right)
            if first_difference(left, right, False)
            else None
        )

    def smallest(source: Source, given: Any) -> Disagreement | None:
        def still_holds(candidate: Any) -> bool:
            request = {"id": 0, "op": source.op, "input": candidate}
            return validator("protocol#request").is_valid(request) and bool(
                disagreement(source, candidate)
            )

        return disagreement(source, shrink(given, still_holds))

    stores = {None, *set(trusted.stores).intersection(other.stores)}
    for source in GENERATORS:
        op, area, _, generate = source
        if area in areas and area in trusted.areas and area in other.areas:
            random = Random(f"{seed} {op}")
            for given in (generate(random) for _ in range(rounds)):
                if store_for(op, given, postgres_url) in stores:
                    found = disagreement(source, given)
                    yield op, found and (smallest(source, given) or found)


def as_case_file(found: Disagreement, seed: int) -> str:
    op, area, rules, _ = found.source
    key, answer = ("refuse", "error") if "error" in found.trusted else ("expect", "result")
    lines = [
        "# The expected value is the trusted adapter's. Check it, and `rules`, against SPEC.md.",
        f"# The other adapter answered {shown(found.other)}",
        f"area: {area}",
        f"op: {op}",
        "cases:",
        f"  - id: from-seed-{abs(seed)}",
        "    description: The smallest input found on which two implementations disagree.",
        f"    rules: [{', '.join(rules.split())}]",
        f"    input: {json.dumps(found.input, ensure_ascii=False)}",
        f"    {key}: {json.dumps(found.trusted[answer], ensure_ascii=False)}",
    ]
    return "".join(f"{harmless(line)}\n" for line in lines)


def _unworded(answer: Any) -> Any:
    """Without the parts of a refusal that implementations may word as they like."""
    if isinstance(answer, list):
        return [_unworded(item) for item in answer]
    if isinstance(answer, dict) and answer.keys() == {"result"}:
        return {"result": _unworded(answer["result"])}
    if (
        isinstance(answer, dict)
        and answer.keys() == {"error"}
        and isinstance(answer["error"], dict)
    ):
        return {"error": {k: v for k in ("code", "field") if (v := answer["error"].get(k))}}
    return answer
