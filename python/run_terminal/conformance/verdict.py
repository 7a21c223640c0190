"""What became of one case, and the words that explain a failure."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from ..files.display import harmless
from .compare import Difference
from .model import Case
from .spec import rules

Status = Literal["passed", "failed", "known", "unsupported", "error"]

LACKS_AREA = "the adapter does not support the area "

_MAX_SHOWN = 400
# The kind of action that each item of a timeline's report answers.
_ACTIONS = {
    "runs": "run",
    "stops": "stop",
    "drains": "drain",
    "readers": "read",
    "waits": "wait",
    "consumers": "deliver",
}


@dataclass(frozen=True)
class Verdict:
    case: Case
    status: Status
    note: str = ""
    input: Any = None
    difference: Difference | None = None
    group: str = ""
    place: str = ""  # Which of the case's examples, moves or rounds it was.
    answer: Any = None
    repeat: str = ""  # The command that runs this case alone.

    def explain(self) -> str:
        """What a reader needs to mend a failure. Safe for a terminal and for XML."""
        facts = [("file", str(self.case.path))]
        facts += [fact for rule in self.case.rules for fact in _rule_facts(rule)]
        facts += [("in", self.place), *self._difference_facts()]
        lines = [self.case.description, *_aligned(facts), *self.note.splitlines()]
        return "\n".join(map(harmless, lines + _aligned([("repeat", self.repeat)])))

    def _difference_facts(self) -> list[tuple[str, str]]:
        if not self.difference:
            return [] if self.input is None else [("input", shown(self.input))]
        label, given, path = _focus(self.input, self.difference.path)
        expected, actual = _contrast(self.difference.expected, self.difference.actual)
        facts = [(label, shown(given)), ("differs", path or "the answer")]
        return [*facts, ("expected", expected), ("actual", actual)]


def shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=lambda _: "(anything)")
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}... ({len(text):,} in all)"


def _aligned(facts: list[tuple[str, str]]) -> list[str]:
    return [f"{label and label + ':':9} {text}" for label, text in facts if text]


def _rule_facts(rule: str) -> list[tuple[str, str]]:
    """The whole rule, since the part that was broken may be its last sentence, or its table."""
    first, *others = rules().get(rule, "not a rule of this specification").splitlines()
    return [("rule", f"{rule}: {first}"), *(("", line) for line in others)]


def _focus(given: Any, path: str) -> tuple[str, Any, str]:
    """The one step or action that the differing part answers, and the path within its answer."""
    match given, path.split("."):
        case {"steps": [*steps]}, ["result", index, *rest] if index.isdecimal():
            return f"step {int(index) + 1}", steps[int(index)], ".".join(rest)
        case {"timeline": [*actions]}, ["result", part, index, *_] if part in _ACTIONS:
            alike = [each for each in enumerate(actions, 1) if each[1]["do"] == _ACTIONS[part]]
            for number, action in alike[int(index) :]:
                return f"action {number}", action, path
    return "input", given, path


def _contrast(expected: Any, actual: Any) -> tuple[str, str]:
    """Both values, without a long beginning that they share."""
    if type(expected) is not type(actual) or not isinstance(expected, str | list):
        return shown(expected), shown(actual)
    pairs = enumerate(zip(expected, actual, strict=False))
    shared = next((index for index, (one, other) in pairs if one != other), None)
    skipped = min(len(expected), len(actual)) if shared is None else shared
    if isinstance(expected, str):
        skipped -= 40  # For the context.
    if skipped <= 0 or len(shown(expected[:skipped])) < _MAX_SHOWN / 2:
        skipped = 0

    def rest(value: Any) -> str:
        if not skipped and isinstance(value, str):
            return shown(value)
        where = f"after the first {skipped:,}: " if skipped else ""
        return f"length {len(value):,}, {where}{shown(value[skipped:])}"

    return rest(expected), rest(actual)
