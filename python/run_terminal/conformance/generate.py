"""Seeded inputs for the pure areas. Small pools make ties and near misses common."""

from collections.abc import Callable
from functools import reduce
from random import Random
from typing import Any, NamedTuple

from ..contract.agent_outcome import STATUSES
from ..contract.outcome import REASONS
from ..contract.terminal import KINDS, SOURCES

Generator = Callable[[Random], Any]


class Source(NamedTuple):
    """Inputs for one operation, and the area and the rules that they are about."""

    op: str
    area: str
    rules: str
    generate: Generator
    needs: tuple[str, ...] = ()  # Areas besides its own.


_TEXTS = ["", "a", "B", "ab", "shutdown", "token=abc", "\0", "e\u0301", "\uff5e", "😀", " no\n"]
_JUNK: list[object] = [None, True, 0, 1.5, "", "Aborted", " ok", "constructor", [], ["ok"], {}]
_SECRET_PIECES = [
    *("token", "API_KEY", "key", "password", "Authorization", "Bearer", "basic", "[REDACTED]"),
    *("x://u:", "sk-", "ghp_", "eyJ", "123456789:AA", "abc", "0123456789abcdef", ": "),
    *("=>", "b'", "-key", "/hooks/", "ABSK", "API key", "80"),
    *'==:  \t\n\r""\'\\&,;@/-é\u212a😀',
]
_NAME_PIECES = ["Run", "Timeout", "Hard", "Budget", "Cancelled", "Abort", "Drain", "Interrupt", "X"]
_FINISH_REASONS = ["stop", "tool-calls", "length", "MAX_TOKENS", "SAFETY", "refusal", *_JUNK]
_CODES = ["quota", "rate_limited", "provider_error", "empty_reply", "bad_request"]
_DECISIONS = ["valid", "RETRY", "timed out", "Canceled", "no"]
_SPACES = ["", " ", "\n", "\x1f", "\x85", "\ufeff", "\u200b", "\u3000"]
_EMPTY: list[object] = [None, 0, False, "", [], {}]
_SCALARS: list[object] = [True, 9, 10, 1.5, 2**53 - 1, "0", "é\u2029", "😀" * 300]
# Their order by code point is neither that of UTF-16 nor that of their numbers.
NAMES = ["n10", "n9", "Z", "a", "\uff21", "😀"]
COUNTS = [1, 2, 9, 10, 11, 100]


def json_value(random: Random, depth: int = 3) -> Any:
    """It is often empty, and may be long, deep, or have its keys out of order."""
    match random.randrange(7 if depth else 4):
        case 0 | 1 | 2:
            return random.choice(_EMPTY)
        case 3:
            return random.choice(_SCALARS)
        case 4:
            return [json_value(random, depth - 1) for _ in range(random.choice([1, 2, 11]))]
        case 5:
            return {name: json_value(random, depth - 1) for name in random.sample(NAMES, 3)}
    return reduce(lambda inner, _: [inner], range(20), json_value(random, 0))


def how_many(random: Random, least: int, most: int) -> int:
    """One time in five there are more, so that some things are there ten times."""
    return random.randint(least, most) if random.random() < 0.8 else 3 * most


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


def outcome(random: Random) -> dict[str, Any]:
    return _outcome(random) | _maybe(random, code=random.choice(_CODES))


def _agent_outcome(random: Random) -> dict[str, Any]:
    fields = _maybe(
        random, output=random.choice(_TEXTS), run_id="r", elapsed_s=1.5, context={"n": 1}
    )
    return {"status": random.choice(STATUSES)} | fields


def thrown(random: Random) -> dict[str, Any]:
    name = "".join(random.choices(_NAME_PIECES, k=random.randint(1, 3)))
    family = {"family": "os"} if random.random() < 0.2 else {}
    return {"type": name} | family | _maybe(random, message=random.choice(_TEXTS))


def any_thrown(random: Random, depth: int = 0) -> dict[str, Any]:
    """Also of the kinds that only the ENDING rules speak of."""
    plain = thrown(random) | {"type": random.choice([thrown(random)["type"], "TimeoutError"])}
    if depth > 2 or "family" in plain:
        return plain
    extras: list[dict[str, Any]] = [
        {},
        {"family": "declared"} | _maybe(random, code=random.choice(_CODES)),
        {"status": random.choice([0, 10, 17, 200, 503, 600])},
        {"family": "provider", "status": random.choice([200, 400, 408, 429, 500])},
        {"sqlstate": "57P01"},
        {"cause": any_thrown(random, depth + 1)},
        {"members": [any_thrown(random, depth + 1) for _ in range(random.randint(1, 2))]},
    ]
    return plain | random.choice(extras)


def _ending(random: Random) -> dict[str, Any]:
    return outcome(random) | _maybe(random, run_id="r", abandoned=random.random() < 0.5)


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


PURE = [
    Source(
        "terminal.read",
        "terminal",
        "TERMINAL-2 TERMINAL-3 TERMINAL-5",
        lambda r: spoiled(r, terminal(r)),
    ),
    Source("terminal.create", "terminal", "TERMINAL-2 TERMINAL-3", _terminal_arguments),
    Source("terminal.equals", "terminal", "TERMINAL-8", _similar_terminals),
    Source(
        "terminal.describe",
        "terminal",
        "TERMINAL-6 TERMINAL-7",
        lambda r: {"terminal": terminal(r)},
    ),
    Source("merge", "merge", "MERGE-2 MERGE-3 MERGE-4 MERGE-5", lambda r: _many(r, terminal, 1)),
    Source("resolve", "resolve", "RESOLVE-1", _observations),
    Source(
        "observation.read",
        "resolve",
        "RESOLVE-8 RESOLVE-9",
        lambda r: spoiled(r, terminal(r) | {"at": _edge_time(r)}),
    ),
    Source("outcome.read", "outcome", "OUTCOME-2", lambda r: spoiled(r, _outcome(r))),
    Source("outcome.from_terminal", "outcome", "OUTCOME-4", lambda r: {"terminal": terminal(r)}),
    Source(
        "outcome.from_exception", "outcome", "OUTCOME-5 OUTCOME-9", lambda r: {"thrown": thrown(r)}
    ),
    Source(
        "redact",
        "redaction",
        "REDACT-1 REDACT-2 REDACT-3 REDACT-4",
        lambda r: "".join(r.choices(_SECRET_PIECES, k=r.randint(1, 14))),
    ),
    Source(
        "finish_reason",
        "finish_reason",
        "FINISH-6",
        lambda r: {
            "reason": r.choice(_FINISH_REASONS),
            "refusal": r.choice([None, None, "", "no"]),
        },
    ),
    Source(
        "agent_outcome.read",
        "agent_outcome",
        "AGENT-OUTCOME-2",
        lambda r: spoiled(r, _agent_outcome(r)),
    ),
    Source(
        "decision",
        "agent_outcome",
        "AGENT-OUTCOME-5",
        lambda r: r.choice(_SPACES) + r.choice(_DECISIONS) + r.choice(_SPACES),
    ),
    Source("ending.read", "endings", "ENDING-2 ENDING-3", lambda r: spoiled(r, _ending(r))),
    Source("ending.from_exception", "endings", "ENDING-4", lambda r: {"thrown": any_thrown(r)}),
]
