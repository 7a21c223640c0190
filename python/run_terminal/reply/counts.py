"""What one call has used, from the counts that it has been told so far (GUARD-7, GUARD-13)."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..contract.usage import TOKEN_KINDS, Tokens, Usage
from .tools import as_id

_KINDS = (*TOKEN_KINDS, "uncached_input_tokens", "total_tokens")
_NONE = Tokens()


@dataclass(slots=True)
class Counts:
    totals: dict[str, int] = field(default_factory=dict)
    iterations: list[tuple[object, dict[str, int]]] = field(default_factory=list)
    are_beside_totals: bool = False  # Otherwise the iterations stand in for the totals.

    @property
    def has_output(self) -> bool:
        """The output is counted last, and frameworks give zeros for what they were not told."""
        told = [self.totals, *(counts for _, counts in self.iterations)]
        return any("output_tokens" in each and any(each.values()) for each in told)

    def usage(self, model: str | None) -> Usage:
        """It names no model that has no tokens."""
        parts = [(name or model, _as_tokens(counts)) for name, counts in self.iterations]
        totals = _as_tokens(self.totals)
        if self.are_beside_totals or not parts:
            parts.append((model, totals))
        else:  # Iterations do not tell their reasoning, and the totals are those of the last.
            name, last = parts.pop()
            reasoning = min(max(totals.reasoning_tokens, last.reasoning_tokens), last.output_tokens)
            parts.append((name, replace(last, reasoning_tokens=reasoning)))
        return sum((Usage({as_id(name): each}) for name, each in parts if each != _NONE), Usage())


def valid_counts(given: Mapping[str, object]) -> dict[str, int]:
    for kind in given:
        if kind not in _KINDS:
            raise TypeError(f"{kind} is no count: expected one of {', '.join(_KINDS)}")
    return {kind: n for kind, n in given.items() if type(n) is int and 0 <= n < 2**31}


def _as_tokens(counts: Mapping[str, int]) -> Tokens:
    input, output, read, written, reasoning = (counts.get(kind, 0) for kind in TOKEN_KINDS)
    if "uncached_input_tokens" in counts:
        input = counts["uncached_input_tokens"] + read + written
    if "output_tokens" in counts and (input or "input_tokens" in counts):
        # Some servers count the cache, or the reasoning, only in the total.
        rest = max(counts.get("total_tokens", 0) - input - output, 0)
        if rest == read + written != reasoning:
            input += rest
        else:
            output, reasoning = output + rest, reasoning or rest
    return Tokens(input, output, read, written, reasoning)
