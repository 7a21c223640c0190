"""The modules that are mutated, and the areas whose cases judge each."""

from dataclasses import dataclass
from pathlib import Path

from run_terminal.conformance.model import TIMELINE_OPS, Case

from ..node import ROOT

_SOURCES = {
    "python": (ROOT / "python/run_terminal", ".py"),
    "typescript": (ROOT / "typescript/src", ".ts"),
}
PATTERNS = (
    *("contract/[a-z]*", "reply/[a-z]*"),
    *("supervisor/core/machine", "supervisor/core/outcome"),
)
# The share of each part's mutants that the cases must kill, in each SDK.
FLOORS = {"contract": 0.90, "reply": 0.95, "supervisor": 0.88}

# An area judges only where it is named here, since a case on the real clock would kill by chance.
AREAS = {
    "contract": (
        *("terminal", "merge", "resolve", "outcome", "redaction", "secrets", "finish_reason"),
        *("agent_outcome", "messages", "surrogates", "sdk", "protocols", "replies", "endings"),
        *("guards", "turns", "operators", "sse", "chats"),
        *("ledger", "memory", "deliveries", "children", "events", "stored_events", "usage"),
    ),
    "reply": ("replies", "guards"),
    "supervisor": (
        *("supervisor", "endings", "live_runs", "children", "busy_keys", "load", "shared_runs"),
        *("outages", "bounds", "events", "usage", "turns", "operators", "chats"),
        *("stored_events", "sse", "surrogates"),
    ),
}
# The first two need the real clock or several processes, and no mutated module reads a URL.
AREAS_THAT_JUDGE_NOTHING = ("wall_clock", "storage", "urls")
_STATEFUL_OPS = ("ledger", *TIMELINE_OPS)
# These hold code that only the ledger or the supervisor needs.
_SERVE_STATE = (
    *("brand", "checks", "errors", "event", "json_value", "part"),
    *("outcome", "request", "result", "text", "thrown", "times", "usage"),
)


@dataclass(frozen=True)
class Module:
    sdk: str
    name: str
    file: Path

    def is_judged_by(self, case: Case) -> bool:
        folder, _, stem = self.name.partition("/")
        # A port of the contract alone must be held to it, with no help from a ledger's cases.
        if folder == "contract" and case.op in _STATEFUL_OPS and stem not in _SERVE_STATE:
            return False
        return case.area in AREAS[folder]


def modules_of(sdk: str, names: list[str]) -> list[Module]:
    """Those with one of these names, or in a folder with one. No names stand for all."""
    root, suffix = _SOURCES[sdk]
    return [
        Module(sdk, name, file)
        for pattern in PATTERNS
        for file in sorted(root.glob(pattern + suffix))
        for name in [file.relative_to(root).with_suffix("").as_posix()]
        if not names or {name, name.partition("/")[0], file.stem} & {*names}
    ]
