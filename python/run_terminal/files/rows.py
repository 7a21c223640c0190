"""Streams the rows of a file: JSON Lines, a JSON array or YAML, by its extension."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TextIO

from . import json_values, yaml_values
from .limits import (
    MAX_JSON_FILE_BYTES,
    MAX_ROW_BYTES,
    MAX_YAML_BYTES,
    MEBIBYTE,
    InputError,
    Unreadable,
    too_long,
)

Rows = Iterator[tuple[int, object]]

SQLITE_HEADER = "SQLite format 3\0"

# Whatever was exported can be read, and a run's row is as long as its history and its events.
_EXPORTED_ROW = re.compile(
    r'\ufeff?\{"run_id":"(\\.|[^"\\])+","key":(null|"(\\.|[^"\\])+"),"terminal":'
)
_LONGEST_BEGINNING = 8192


def display_name(path: str) -> str:
    return "<stdin>" if path == "-" else path


def read_rows(path: str, *, typed_yaml: bool = True, limit: int = MAX_ROW_BYTES) -> Rows:
    """Each row with its line number. A row that cannot be parsed comes as an `Unreadable`."""
    extension = Path(path).suffix.lower()
    if extension not in (".json", ".yaml", ".yml") or _is_an_export(path):
        return _read_lines(path, limit)
    if extension == ".json":
        return json_values.parse_items(path, _read_whole(path, MAX_JSON_FILE_BYTES), limit)
    return yaml_values.parse_items(path, _read_whole(path, MAX_YAML_BYTES), typed=typed_yaml)


def _is_an_export(path: str) -> bool:
    """`export` writes JSON Lines, whatever the file is called."""
    if not Path(path).is_file():  # Reading from a pipe would use up its first bytes.
        return False
    with suppress(OSError), _open(path) as file:
        return bool(_EXPORTED_ROW.match(file.readline(_LONGEST_BEGINNING)))
    return False


def read_yaml(path: Path) -> list[object]:
    text = _read_whole(str(path), MAX_YAML_BYTES)
    return [value for _, value in yaml_values.parse_items(str(path), text)]


def _read_lines(path: str, limit: int) -> Rows:
    parse_row = json_values.parse_row
    try:
        with _open(path) as file:
            # Never holds more than one row's worth, however long a line is.
            pieces = iter(partial(file.readline, limit + 1), "")
            for number, line in enumerate(pieces, 1):
                if number == 1:
                    _check_first_line(display_name(path), line)
                is_cut = len(line) > limit and line[-1] != "\n"
                if len(line) > limit // 4 and _EXPORTED_ROW.match(line, 0, _LONGEST_BEGINNING):
                    yield number, parse_row(line + file.readline() if is_cut else line, sys.maxsize)
                elif is_cut:
                    yield number, too_long(limit)
                    while not next(pieces, "\n").endswith("\n"):
                        pass
                elif "\0" in line:
                    # After a crash, a file may have NULs where its last writes should be.
                    yield number, Unreadable("NUL bytes, as a crash leaves them: a row may be lost")
                    if (rest := line.rpartition("\0")[2]).lstrip().startswith("{"):
                        yield number, parse_row(rest, limit)
                elif not line.isspace():
                    yield number, parse_row(line, limit)
    except OSError as error:
        raise InputError(f"{display_name(path)}: {error.strerror}") from None


def _check_first_line(name: str, line: str) -> None:
    """One message for a file in which every line would be a bad row."""
    if line.startswith(("\udcff\udcfe", "\udcfe\udcff")):
        raise InputError(f"{name}: saved as UTF-16; save it as UTF-8")
    if line.startswith(SQLITE_HEADER):
        raise InputError(f"{name}: a SQLite database, not a file of rows; try `run-terminal runs`")
    if line.strip() in ("[", "{"):
        raise InputError(f"{name}:1: indented JSON, not one row a line; use a file named *.json")


def _open(path: str) -> TextIO:
    # Bad bytes are kept as surrogates, so that they spoil only their own row.
    source = sys.stdin.fileno() if path == "-" else path
    return open(source, encoding="utf-8-sig", errors="surrogateescape", closefd=path != "-")


def _read_whole(path: str, limit: int) -> str:
    try:
        with Path(path).open("rb") as file:
            content = file.read(limit + 1)
        if len(content) > limit:
            raise InputError(
                f"{path}: larger than the limit of {limit // MEBIBYTE} MiB for this format; "
                "JSON Lines (.jsonl) has no limit"
            )
        return content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: not valid UTF-8; save the file as UTF-8") from None
