"""One mutant and its fate, in the same form for both SDKs."""

from collections.abc import Callable
from typing import Literal, NamedTuple

Fate = Literal["killed", "timed out", "survived", "did not load"]
# Parts of a module's code: its lines in Python, and the numbers of its mutants in TypeScript.
Spots = frozenset[int]


class Variant(NamedTuple):
    """A module's text, and a call that turns a process into an adapter that uses it."""

    source: str
    become: Callable[[], object]
    spots: Spots = frozenset()  # A request that reaches none of these cannot meet the mutation.


class Mutant(NamedTuple):
    module: str
    original: str
    source: str
    fate: Fate
