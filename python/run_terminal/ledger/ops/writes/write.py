"""What every kind of write provides, and what it gets back."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

from ...errors import LedgerError
from ...model.record import RunRecord
from ...stores.store import Answers, Step
from ..rows import Found


@dataclass(slots=True)
class Written:
    records: list[RunRecord]
    is_behind: bool = False  # A start that has open runs ahead of it.
    took_effect: bool = False  # A stop that became some run's terminal, or events that are stored.
    # The JSON that has passed to a run whose work may now begin. None stands for that of `known`.
    inputs: Sequence[str | None] = ()
    must_wait: bool = False  # A start that supersedes, but is behind a run that resumes another.
    collected: Sequence[str] = ()  # The waiting runs that the starts of its transaction superseded.


Answer = Written | Exception
Records = dict[str, Found]
Reach = Literal["all", "rivals", "none"]


class Write(ABC):
    """Its run and its key are locked before any write's steps."""

    __slots__ = ()
    run_id: str | None
    key: str | None
    is_read_back: ClassVar[bool] = False  # Then `answer` gets its run, as the commit leaves it.
    is_safe_alone: ClassVar[bool] = False  # Then a transaction of only this write needs no locks.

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
    def answer(cls, writes: Sequence[Self], answers: Answers, records: Records) -> Iterator[Answer]:
        """One for each write, in their order."""


def just(record: Found) -> Answer:
    return record if isinstance(record, LedgerError) else Written([record])
