"""A SQLite database's files, seen from outside. To open and close one would drop SQLite's locks."""

import contextlib
import os
import stat
from pathlib import Path

from ...errors import store_failure

Identities = dict[str, object]  # Which file each path led to when it was opened.


def identify(*paths: str) -> Identities:
    return {path: identity for path in paths if (identity := _identity_of(path))}


def check_in_place(place: str, identities: Identities) -> None:
    """SQLite would go on writing to a file that nobody can find again."""
    for path, identity in identities.items():
        if _identity_of(path) not in (identity, None):
            problem = f"{path} was deleted, moved or replaced while the ledger was open"
            raise store_failure(place, "unreachable", problem)


def side_files(path: str) -> list[str]:
    real = os.path.realpath(path)
    return [f"{real}-wal", f"{real}-shm"]


def size_of(path: str) -> int:
    try:
        return os.stat(path).st_size  # noqa: PTH116 (every commit comes here)
    except FileNotFoundError:
        return 0


def unlock_side_files(path: str) -> None:
    """SQLite gives them the database's mode, and leaves them behind while that is read-only."""
    for side in side_files(path):
        if os.access(path, os.W_OK) and not os.access(side, os.W_OK):
            with contextlib.suppress(OSError):  # It is missing, or another user's.
                Path(side).chmod(stat.S_IMODE(Path(path).stat().st_mode))


def _identity_of(path: str) -> tuple[int, ...] | None:
    """Empty for a missing file, and `None` where a process may no longer look."""
    try:
        status = os.stat(path)  # noqa: PTH116 (every call comes here, and a Path costs more)
    except (FileNotFoundError, NotADirectoryError):
        return ()
    except OSError:
        return None
    return status.st_dev, status.st_ino
