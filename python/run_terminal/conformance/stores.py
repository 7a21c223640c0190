"""Gives each ledger case an empty store of its own."""

import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote


@contextmanager
def throwaway_ledger(postgres_url: str | None = None) -> Iterator[str]:
    """A target for `open_ledger`: a new file, or a new schema on the given server."""
    if postgres_url is None:
        with tempfile.TemporaryDirectory(prefix="run-terminal-") as folder:
            yield str(Path(folder) / "runs.db")
        return
    from ..ledger.postgres_url import session  # The driver is optional.

    schema = f"run_terminal_test_{uuid.uuid4().hex}"
    with session(postgres_url) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
        try:
            separator = "&" if "?" in postgres_url else "?"
            yield f"{postgres_url}{separator}options={quote(f'-csearch_path={schema}')}"
        finally:
            connection.execute(f"DROP SCHEMA {schema} CASCADE")
