"""What every kind of write provides, and what it gets back."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

from ...errors import LedgerError
from ...model.record import RunRecord
from ...stores.store import Answers, Step
from ..rows import Standing


@dataclass(slots=True)
class Written:
    run: Standing | None = None
    stopped: Sequence[RunRecord] = ()  # The runs that a stop was for.
    took_effect: bool = False  # A stop that became some run's terminal, or events that are stored.
    # The JSON that has passed to a run whose work may now begin. None stands for that of `known`.
    inputs: Sequence[str | None] = ()
    is_held_up: bool = False  # A start that is behind a run that it `waits_for`.
    collected: Sequence[str] = ()  # The runs that its transaction's starts collected or replaced.


Answer = Written | Exception
Standings = dict[str, Standing | LedgerError]
Reach = Literal["all", "rivals", "none"]


class Write(ABC):
    """Its run and its key are locked before any write's steps."""

    __slots__ = ()
    run_id: str | None
    key: str | None
    is_read_back: ClassVar[bool] = False  # Then `answer` gets its run, as the commit leaves it.

    @property
    def run_ids(self) -> Sequence[str | None]:
        """The runs to lock."""
        return (self.run_id,)

    @property
    def reach(self) -> Reach:
        """Which other open runs of its key it may signal. They are locked too."""
        return "all"

    @classmethod
    @abstractmethod
    def steps(cls, writes: Sequence[Self]) -> Iterator[Step]:
        """For all the writes of this kind in one transaction."""

    @classmethod
    @abstractmethod
    def answer(cls, writes: Sequence[Self], answers: Answers, runs: Standings) -> Iterator[Answer]:
        """One for each write, in their order."""


def read_back(writes: Sequence[Write], runs: Standings) -> Iterator[Answer]:
    """For a write whose answer is only its run."""
    for each in writes:
        yield run if isinstance(run := runs.get(each.run_id or ""), Exception) else Written(run)
