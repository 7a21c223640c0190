"""Results go to standard output, and all else to standard error. Users' text is made harmless."""

import sys
from collections.abc import Iterable, Sequence
from itertools import chain, islice

import click
from rich.cells import cell_len

from ..files.display import harmless, json_line, readable
from .progress import hide_progress

FAULTS_FOUND = 1
UNUSABLE = 2

_ROWS_MEASURED = 1000
_WIDEST_PADDING = 48

json_option = click.option("--json", "as_json", is_flag=True, help="Write JSON Lines.")


def say(line: str) -> None:
    hide_progress(sys.stdout)
    print(harmless(line))


def say_text(text: str, margin: str = "") -> None:
    """Text of several lines keeps its lines and its tabs. Nothing else in it acts on a terminal."""
    hide_progress(sys.stdout)
    for line in text.replace("\r\n", "\n").removesuffix("\n").split("\n"):
        print(margin + "\t".join(map(harmless, line.split("\t"))))


def complain(*lines: str) -> None:
    hide_progress(sys.stderr)
    print(*(harmless(readable(line)) for line in lines), sep="\n", file=sys.stderr)


def say_json(values: Iterable[object]) -> None:
    for value in values:
        hide_progress(sys.stdout)
        print(json_line(value))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Streams: the first rows set the widths. No cell is ever cut."""
    lines = (["-" if cell is None else harmless(str(cell)) for cell in row] for row in rows)
    first = [list(header), *islice(lines, _ROWS_MEASURED)]
    widths = [
        min(max(map(cell_len, column)), _WIDEST_PADDING) for column in zip(*first, strict=True)
    ]
    for cells in chain(first, lines):
        padded = (
            cell + " " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True)
        )
        hide_progress(sys.stdout)
        print("  ".join(padded).rstrip(" "))
