"""What a run has put into its journal: the items that it remembers, and the tools that it began."""

from collections.abc import Callable, Sequence

from ...contract.json_value import json_text
from ...ledger.model.journal import Entry, EntryType, NewEntry, calls_begun
from ..core.outcome import Tally
from .transcript import Transcript


class Journal:
    """Use it within the dispatch."""

    def __init__(self, transcript: Transcript, *, is_named: bool) -> None:
        self.is_remembering = False  # Then its history is taken to tell of its tools.
        self.running: list[str] = []
        self.waiting: list[Callable[[], None]] = []  # Each withdraws a call that has yet to run.
        self.told_and_running = 0
        self.failure: Exception | None = None  # After it, nothing may build on the journal.
        self._transcript = transcript
        self._number = 1  # That of the latest entry. The first is kept for the options.
        self._unsent: list[NewEntry] = []
        self._begun = 0
        self._unfinished: list[str] | None = [] if is_named else None
        self._of_earlier_attempts: set[str] = set()
        self._calls_made: set[str] = set()  # In this attempt.
        self._has_new_items = False

    @property
    def tally(self) -> Tally:
        return self._begun, None if self._unfinished is None else [*self._unfinished]

    @property
    def has_unsent(self) -> bool:
        return bool(self._unsent)

    def restore(self, entries: Sequence[Entry], begun: int, unfinished: Sequence[str]) -> None:
        self._number, self._begun, self._unfinished = entries[-1].number, begun, [*unfinished]
        self._of_earlier_attempts = {each.value for each, _ in calls_begun(entries)}
        self.is_remembering = any(each.type == "remembered" for each in entries)

    def add(self, type: EntryType, value: str) -> int:
        """It is stored with the run's next commit. Gives its number."""
        self._number += 1
        self._unsent.append(NewEntry(self._number, type, self._transcript.length, value))
        return self._number

    def remember(self, item: str) -> None:
        self.is_remembering = self._has_new_items = True
        self.add("remembered", item)

    def take_unsent(self) -> list[NewEntry]:
        entries, self._unsent = self._unsent, []
        return entries

    def note_call(self, id: str) -> None:
        self._calls_made.add(id)

    def has_begun_before(self, id: str) -> bool:
        """An id names a new call once a model has made it anew, and the run has remembered more."""
        is_new = self._has_new_items and id in self._calls_made
        return id in self._of_earlier_attempts and not is_new

    def begin_tool(self, id: str, *, is_told: bool) -> int:
        self.running.append(id)
        self.told_and_running += is_told
        self._begun += 1
        self._unfinished = [*(self._unfinished or ()), id]
        return self.add("tool" if is_told else "untold_tool", json_text(id))

    def end_tool(self, id: str, *, was_told: bool) -> None:
        self.running.remove(id)
        self.told_and_running -= was_told

    def release_tool(self, id: str, number: int) -> None:
        self._begun -= 1
        if self._unfinished and id in self._unfinished:
            self._unfinished.remove(id)
        self.add("tool_released", str(number))

    def settle_tool(self, id: str) -> bool:
        """It has a result. Tells whether it was unfinished."""
        if not (self._unfinished and id in self._unfinished):
            return False
        self._unfinished = [each for each in self._unfinished if each != id]
        return True
