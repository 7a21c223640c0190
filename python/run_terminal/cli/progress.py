"""A running count on standard error, only on a terminal and only once the work proves long."""

import sys
import time
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, TextIO, TypeVar

from ..files.display import harmless

if TYPE_CHECKING:
    from rich.live import Live

T = TypeVar("T")

_DELAY = 0.3

_showing: "list[Live]" = []


def track(items: Iterable[T], label: str, noun: str = "rows") -> Iterable[T]:
    return _tracked(items, harmless(label), noun) if _is_terminal(sys.stderr) else items


def hide_progress(before_writing_to: TextIO) -> None:
    while _showing and _is_terminal(before_writing_to):
        _showing.pop().stop()


def _tracked(items: Iterable[T], label: str, noun: str) -> Iterator[T]:
    due = time.monotonic() + _DELAY
    try:
        for count, item in enumerate(items, 1):
            if time.monotonic() >= due:
                _show(f"{label}: {count:,} {noun}")
                due = time.monotonic() + _DELAY
            yield item
    finally:
        hide_progress(sys.stderr)


def _show(text: str) -> None:
    from rich.console import Console
    from rich.live import Live

    if not _showing:
        console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        quiet = {"auto_refresh": False, "redirect_stdout": False, "redirect_stderr": False}
        _showing.append(Live(console=console, transient=True, **quiet))  # type: ignore[arg-type]
        _showing[0].start()
    _showing[0].update(text, refresh=True)


@cache
def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty()
