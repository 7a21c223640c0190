"""One mutant and its fate, in the same form for both SDKs."""

from collections.abc import Callable
from typing import Literal, NamedTuple

Fate = Literal["killed", "timed out", "survived", "did not load"]


class Variant(NamedTuple):
    """A module's text, and a call that turns a process into an adapter that uses it."""

    source: str
    become: Callable[[], object]


class Mutant(NamedTuple):
    module: str
    original: str
    source: str
    fate: Fate
