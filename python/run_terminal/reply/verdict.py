"""Which calls come after which, and so whose fault stands and whose message is replaced."""

from dataclasses import dataclass
from math import inf

from .listener import Listener, Message

# Where a call is in its program. Numbers are steps, which are in order. Texts name branches.
Place = tuple[int | str, ...]


@dataclass(eq=False, slots=True)
class Attempt:
    """What the verdict knows of a call. Its times only count the reply's beginnings and ends."""

    place: Place
    message: Message | None  # None if the call is not shown.
    began_at: int
    ended_at: float = inf
    fault: Exception | None = None
    has_text: bool = False
    is_empty: bool = False

    def comes_after(self, other: "Attempt") -> bool:
        """Time decides only within one branch, so no scheduler can change the answer (GUARD-4)."""
        for ours, theirs in zip(self.place, other.place, strict=False):
            if ours != theirs:
                return isinstance(ours, int) and isinstance(theirs, int) and ours > theirs
        return self.began_at > other.ended_at


class Verdict:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._time = 0
        self._answers: list[Attempt] = []
        self._faulty: list[Attempt] = []
        self._doomed: list[Attempt] = []  # Each is retracted when its replacement begins.
        self._inherited = list(listener.unreplaced)

    def begin(self, place: Place, message: Message | None) -> Attempt:
        with self._listener.lock:
            self._time += 1
            return Attempt(place, message, self._time)

    def end(self, attempt: Attempt, *, counts: bool) -> None:
        with self._listener.lock:
            attempt.ended_at = self._time = self._time + 1
            if counts and attempt.fault:
                self._faulty.append(attempt)
            elif counts:
                self._answers.append(attempt)

    def doom(self, attempt: Attempt) -> None:
        with self._listener.lock:
            if attempt not in self._doomed:
                self._doomed.append(attempt)

    def make_way_for(self, attempt: Attempt | None) -> None:
        """Retracts what it replaces. None stands for something that comes after every call."""
        with self._listener.lock:
            doomed = [each for each in self._doomed if not attempt or attempt.comes_after(each)]
            self._doomed = [each for each in self._doomed if each not in doomed]
            inherited, self._inherited = self._inherited, []
            unreplaced = self._listener.unreplaced
            unreplaced[:] = [each for each in unreplaced if each not in inherited]
        for message in (*inherited, *(each.message for each in doomed if each.message)):
            message.retract()

    def forgive(self) -> None:
        self._faulty = []
        self.make_way_for(None)

    def close(self) -> None:
        """What is still doomed is left for a retry of the whole reply."""
        with self._listener.lock:
            self._listener.unreplaced.extend(each.message for each in self._doomed if each.message)
            self._doomed = []

    def fault(self) -> Exception | None:
        """Of a chain of attempts it is the last one's, and of several branches the first one's."""
        with self._listener.lock:
            faulty = [each for each in self._faulty if not self._is_only_a_full_stop(each)]
            rivals = [*reversed(self._answers), *reversed(faulty)]
        standing = [one for one in faulty if not any(each.comes_after(one) for each in rivals)]
        return min(standing, key=_rank).fault if standing else None

    def _is_only_a_full_stop(self, attempt: Attempt) -> bool:
        """An empty message after an answer. What was not shown is no answer to those who look."""
        return attempt.is_empty and any(
            answer.has_text and (answer.message or not attempt.message)
            for answer in self._answers
            if attempt.comes_after(answer)
        )


def _rank(attempt: Attempt) -> tuple[list[tuple[bool, int | str]], int]:
    return [(isinstance(part, str), part) for part in attempt.place], attempt.began_at
