"""One mutant and its fate, in the same form for both SDKs."""

from dataclasses import dataclass
from typing import Literal, Self

Fate = Literal["killed", "killed by the ledger", "timed out", "survived", "did not load"]

# Only these hold code that nothing but the ledger and the supervisor calls.
_SERVE_THE_LEDGER = ("checks", "errors", "text", "times")


@dataclass(frozen=True)
class Mutant:
    """`was` and `now` are the lines that differ. They name a mutant wherever its code moves."""

    module: str
    line: int
    was: str
    now: str
    fate: Fate

    @classmethod
    def of(cls, module: str, original: str, mutated: str, verdict: str) -> Self:
        """The verdict is a judge's: `survived`, `did not load`, `timed out` or a failed case."""
        was, now = original.split("\n"), mutated.split("\n")
        start = _shared_lines(was, now)
        end = _shared_lines(was[start:][::-1], now[start:][::-1])
        changed = (" ".join(" ".join(text[start : len(text) - end]).split()) for text in (was, now))
        return cls(module, start + 1, next(changed), next(changed), _fate(module, verdict))


def _shared_lines(left: list[str], right: list[str]) -> int:
    shorter = min(len(left), len(right))
    return next((index for index in range(shorter) if left[index] != right[index]), shorter)


def _fate(module: str, verdict: str) -> Fate:
    if verdict in ("survived", "did not load", "timed out"):
        return verdict  # type: ignore[return-value]
    if verdict.startswith("failed ledger "):
        return "killed by the ledger" if module in _SERVE_THE_LEDGER else "survived"
    if verdict.startswith("failed "):
        return "killed"
    raise RuntimeError(f"the judge broke down on a mutant of {module}: {verdict!r}")
