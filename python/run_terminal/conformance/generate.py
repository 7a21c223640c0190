"""Seeded inputs for the pure areas. Small pools make ties and near misses common."""

from collections.abc import Callable
from random import Random
from typing import Any

from ..contract.agent_outcome import STATUSES
from ..contract.outcome import REASONS
from ..contract.terminal import KINDS, SOURCES

Generator = Callable[[Random], Any]

_TEXTS = ["", "a", "B", "ab", "shutdown", "token=abc", "\0", "e\u0301", "\uff5e", "😀", " no\n"]
_JUNK: list[object] = [None, True, 0, 1.5, "", "Aborted", " ok", "constructor", [], ["ok"], {}]
_SECRET_PIECES = [
    *("token", "API_KEY", "key", "password", "Authorization", "Bearer", "basic", "[REDACTED]"),
    *("x://u:", "sk-", "ghp_", "eyJ", "123456789:AA", "abc", "0123456789abcdef", ": "),
    *'==:  \t\n\r""\'\\&,;@/-é\u212a😀',
]
_NAME_PIECES = ["Run", "Timeout", "Hard", "Budget", "Cancelled", "Abort", "Drain", "Interrupt", "X"]
_FINISH_REASONS = ["stop", "tool-calls", "length", "MAX_TOKENS", "SAFETY", "refusal", *_JUNK]
_DECISIONS = ["valid", "RETRY", "timed out", "Canceled", "no"]
_SPACES = ["", " ", "\n", "\x1f", "\x85", "\ufeff", "\u200b", "\u3000"]


def terminal(random: Random) -> dict[str, Any]:
    row: dict[str, Any] = {"kind": random.choice(KINDS), "source": random.choice(SOURCES)}
    return row | _maybe(random, detail=random.choice([None, *_TEXTS]))


def observation(random: Random) -> dict[str, Any]:
    clock, offset = random.choice([("09:30", "Z"), ("10:30", "+01:00"), ("04:00", "-05:30")])
    fraction = random.choice(["", ".0", ".0009", ".001", ".5"])
    at = f"2026-03-01T{clock}:0{random.randrange(2)}{fraction}{offset}"
    return terminal(random) | _maybe(random, at=at)


def spoiled(random: Random, row: dict[str, Any]) -> Any:
    """The row as it is, or with one thing wrong."""
    key = random.choice([*row, "extra"])
    without = {name: value for name, value in row.items() if name != key}
    return random.choice(
        [row, row, without, row | {key: random.choice(_JUNK)}, random.choice(_JUNK)]
    )


def _maybe(random: Random, **fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if random.random() < 0.6}


def _edge_time(random: Random) -> str:
    choices = (
        ("0000", "0001", "1900", "1969", "2000", "2024", "2026", "9999"),
        ("-01-01", "-02-28", "-02-29", "-04-31", "-06-15", "-12-31"),
        ("T", "T", "T", "T", " "),
        ("00:00:00", "23:59:59", "12:00:00.9999", "24:00:00", "23:59:60", "9:30:00", "12:00:00,5"),
        ("Z", "Z", "+00:00", "+23:59", "-00:01", "+24:00", ""),
    )
    return "".join(map(random.choice, choices))


def _outcome(random: Random) -> dict[str, Any]:
    texts = {name: random.choice(_TEXTS) for name in ("output", "error")}
    return {"reason": random.choice(REASONS)} | _maybe(random, terminal=terminal(random), **texts)


def _agent_outcome(random: Random) -> dict[str, Any]:
    fields = _maybe(
        random, output=random.choice(_TEXTS), run_id="r", elapsed_s=1.5, context={"n": 1}
    )
    return {"status": random.choice(STATUSES)} | fields


def thrown(random: Random) -> dict[str, Any]:
    name = "".join(random.choices(_NAME_PIECES, k=random.randint(1, 3)))
    family = {"family": "os"} if random.random() < 0.2 else {}
    return {"type": name} | family | _maybe(random, message=random.choice(_TEXTS))


def _terminal_arguments(random: Random) -> dict[str, Any]:
    row = terminal(random)
    return random.choice([row, row | {random.choice([*row]): random.choice(_JUNK)}])


def _similar_terminals(random: Random) -> dict[str, Any]:
    first = terminal(random)
    return {"terminals": [first, first | _maybe(random, **terminal(random))]}


def _observations(random: Random) -> dict[str, Any]:
    """Half of the time they differ in detail alone, which chance would rarely bring about."""
    shared = observation(random)

    def twin(_: Random) -> dict[str, Any]:
        return shared | {"detail": random.choice(_TEXTS)}

    return _many(random, random.choice([observation, twin]), 0)


def _many(random: Random, generate: Generator, fewest: int) -> dict[str, Any]:
    return {"observations": [generate(random) for _ in range(random.randint(fewest, 6))]}


# Each operation's area, the rules that it is about, and its generator.
PURE: dict[str, tuple[str, str, Generator]] = {
    "terminal.read": (
        "terminal",
        "TERMINAL-2 TERMINAL-3 TERMINAL-5",
        lambda r: spoiled(r, terminal(r)),
    ),
    "terminal.create": ("terminal", "TERMINAL-2 TERMINAL-3", _terminal_arguments),
    "terminal.equals": ("terminal", "TERMINAL-8", _similar_terminals),
    "terminal.describe": ("terminal", "TERMINAL-6 TERMINAL-7", lambda r: {"terminal": terminal(r)}),
    "merge": ("merge", "MERGE-2 MERGE-3 MERGE-4 MERGE-5", lambda r: _many(r, terminal, 1)),
    "resolve": ("resolve", "RESOLVE-1", _observations),
    "observation.read": (
        "resolve",
        "RESOLVE-8 RESOLVE-9",
        lambda r: spoiled(r, terminal(r) | {"at": _edge_time(r)}),
    ),
    "outcome.read": ("outcome", "OUTCOME-2", lambda r: spoiled(r, _outcome(r))),
    "outcome.from_terminal": ("outcome", "OUTCOME-4", lambda r: {"terminal": terminal(r)}),
    "outcome.from_exception": ("outcome", "OUTCOME-5 OUTCOME-9", lambda r: {"thrown": thrown(r)}),
    "redact": (
        "redaction",
        "REDACT-1 REDACT-2 REDACT-3 REDACT-4",
        lambda r: "".join(r.choices(_SECRET_PIECES, k=r.randint(1, 14))),
    ),
    "finish_reason": (
        "finish_reason",
        "FINISH-6",
        lambda r: {
            "reason": r.choice(_FINISH_REASONS),
            "refusal": r.choice([None, None, "", "no"]),
        },
    ),
    "agent_outcome.read": (
        "agent_outcome",
        "AGENT-OUTCOME-2",
        lambda r: spoiled(r, _agent_outcome(r)),
    ),
    "decision": (
        "agent_outcome",
        "AGENT-OUTCOME-5",
        lambda r: r.choice(_SPACES) + r.choice(_DECISIONS) + r.choice(_SPACES),
    ),
}
