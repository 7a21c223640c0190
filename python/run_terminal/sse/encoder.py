"""What the encoders of all protocols share: their options, and what a user is told."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, TypeVar

from ..contract.errors import ContractError
from ..contract.event import RunEvent, check_text
from ..contract.json_value import is_json_result
from ..contract.outcome import RunOutcome
from ..contract.part import Part, check_part
from ..contract.result import as_json_result

Chunk = dict[str, Any]

T = TypeVar("T")

PIECES_APART = 1000  # About how many an encoder holds before it joins them.
STREAM_FAILED = "stream_failed"
TOOL_FAILED = "The tool failed."
UNREADABLE = "The rest of the reply could not be read."
_INTERNAL_FIELDS = ("providerMetadata", "toolMetadata", "signature")


@dataclass(frozen=True)
class Options:
    reasoning: bool = True
    tools: bool = True
    errors: bool = False
    internals: bool = False
    continues: bool = False
    thread_id: str | None = None
    run_id: str | None = None
    known_calls: Sequence[str] = ()
    is_folded_here: bool = False  # So the client gets only the effect of the chunks.


@dataclass(frozen=True)
class PausedRun:
    """An earlier run of the same reply, and the answers to its requests by their ids."""

    run_id: str
    events: Sequence[RunEvent]
    answers: Mapping[str, Any]


def check_known_calls(ids: object) -> list[str]:
    if not isinstance(ids, list | tuple):
        raise ContractError("not_a_list", "known_calls", ids)
    return [check_text("known_calls", each) for each in ids]


def with_plain_output(outcome: RunOutcome) -> RunOutcome:
    """In its own process, an outcome has the very object that the work returned."""
    if outcome.output_json or isinstance(outcome.output, str | None):
        return outcome
    try:
        output = as_json_result(outcome.output)
    except ContractError:
        return replace(outcome, output=None, output_missing=True)
    return replace(outcome, output=output, output_json=is_json_result(output))


def join_latest(
    held: list[T], part_of: Callable[[T], Hashable], join: Callable[[list[T]], T]
) -> None:
    """Joins the neighbours that are of one part. Those of no part stay as they are."""
    groups = [(part, list(each)) for part, each in groupby(held[-2 * PIECES_APART :], part_of)]
    held[-2 * PIECES_APART :] = [
        each for part, group in groups for each in ([join(group)] if part else group)
    ]


def is_short(text: str | None) -> bool:
    """A long one has been joined already, and is not to be copied again."""
    return text is not None and len(text) < PIECES_APART


class Encoder(ABC):
    def __init__(self, run_id: str, options: Options) -> None:
        self._run_id = run_id
        self._options = options

    @abstractmethod
    def start(self, earlier: Sequence[PausedRun]) -> list[Chunk]: ...

    @abstractmethod
    def add(self, event: RunEvent) -> list[Chunk]: ...

    @abstractmethod
    def fail(self) -> list[Chunk]:
        """In place of the `end`, when the events cannot be read."""

    def join_pieces(self) -> None:  # noqa: B027
        """So that what it holds of a long reply is the text, and no object for each piece."""

    def _usage(self, outcome: RunOutcome) -> Chunk | None:
        if not outcome.usage:
            return None
        return outcome.usage.to_dict() | ({} if self._options.internals else {"by_model": {}})

    def _part_in(self, value: object) -> Part | None:
        """None, if a client would refuse it, as it may one that a later version has stored."""
        try:
            part = check_part(value)
        except ContractError:
            return None
        is_reasoning = part["type"].lower().startswith("reasoning")
        return part if self._options.reasoning or not is_reasoning else None

    def _without_internals(self, part: Part) -> Part:
        """Only the AI SDK's client has a use for these, since it sends them to the provider."""
        hidden = () if self._options.internals else _INTERNAL_FIELDS
        return {name: each for name, each in part.items() if name not in hidden}

    def _explain_tool(self, error: str) -> str:
        return error if self._options.errors else TOOL_FAILED
