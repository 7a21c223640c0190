"""Shows a run's events as they come. Each line of users' text has a margin, so none is ours."""

import sys

from ..contract.event import RunEvent
from ..contract.text import with_whole_pairs
from ..files.display import harmless
from ..views.events import content, heading
from .output import say

_MARGINS = {"text": "│ ", "reasoning": "┊ "}
_MOST_SHOWN = 200


class EventPrinter:
    def __init__(self) -> None:
        self._speaking: tuple[str, int | None] | None = None
        self._is_in_a_line = False
        self._half = ""  # Of a character that the next piece completes.

    def show(self, event: RunEvent) -> None:
        speaking = (event.type, event.message) if event.text else None
        if speaking != self._speaking:
            self.end_line()
        self._speaking = speaking
        if event.text:
            text, self._half = with_whole_pairs(self._half + event.text), ""
            if "\ud800" <= text[-1] < "\udc00":
                text, self._half = text[:-1], text[-1]
            self._write(text, _MARGINS[event.type])
        elif event.type not in (*_MARGINS, "end"):
            say(f"{heading(event)} {_brief(content(event) or '')}".removesuffix(" "))
        sys.stdout.flush()

    def end_line(self) -> None:
        if self._is_in_a_line:
            print()
        self._is_in_a_line = False

    def _write(self, text: str, margin: str) -> None:
        *whole, rest = text.replace("\r\n", "\n").split("\n")
        for line, ending in (*((line, "\n") for line in whole), (rest, "")):
            if line or ending:
                shown = "\t".join(map(harmless, line.split("\t")))
                print(("" if self._is_in_a_line else margin) + shown, end=ending)
                self._is_in_a_line = not ending


def _brief(text: str) -> str:
    return text if len(text) <= _MOST_SHOWN else f"{text[:_MOST_SHOWN]}…"
