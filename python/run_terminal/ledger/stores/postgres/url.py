"""Connects to a `postgresql://` URL, through psycopg, and gives its errors as the ledger's."""

import contextlib
import math
import os
from collections.abc import Iterator
from typing import Any

from ...errors import LedgerError, LedgerErrorCode, store_failure
from ..target import display_name, is_postgres
from .settings import invalid, read_settings

try:
    import psycopg
except ImportError:
    _ADVICE = "PostgreSQL needs psycopg: pip install 'psycopg[binary]' (the `postgres` extra)"
    raise LedgerError("missing_driver", _ADVICE) from None

_ERROR_CODES: dict[str, LedgerErrorCode] = {
    "25006": "read_only",
    "53100": "disk_full",
    "55P03": "locked",
    "40P01": "locked",
}
# So that a dead network is an error within seconds. The URL may set its own.
_NETWORK_DEFAULTS = {"keepalives_idle": 10, "tcp_user_timeout": 20_000}
_LONGEST_CONNECT = 10
_WRONG_PASSWORD = "password authentication failed"


class PostgresUrl:
    def __init__(self, url: str) -> None:
        self.name = display_name(url)
        self._settings = settings = read_settings(url, os.environ)
        self.needs_a_writable_host = settings.get("target_session_attrs") == "read-write"
        # The URL gives milliseconds, as node-postgres takes them, and 0 for no limit.
        timeout = settings.pop("query_timeout", None)
        self.query_timeout = (int(timeout) / 1000 or math.inf) if timeout else None
        settings.pop("uselibpqcompat", None)
        if settings.get("sslmode") == "no-verify":  # node-postgres's word for it
            settings["sslmode"] = "require"
        known = {option.keyword.decode() for option in psycopg.pq.Conninfo.get_defaults()}
        if unknown := sorted(settings.keys() - known):
            raise invalid(f"libpq {psycopg.pq.version() // 10_000} cannot honour {unknown[0]}")

    def connect(self, seconds: float = math.inf) -> "psycopg.Connection[Any]":
        limit = {"connect_timeout": math.ceil(min(seconds, _LONGEST_CONNECT))}
        settings: dict[str, Any] = {**_NETWORK_DEFAULTS, **limit, **self._settings}
        for name in ("sslrootcert", "sslcrl") if settings.get("sslmode") != "disable" else ():
            # libpq would go on without the check.
            if (path := settings.get(name, "system")) != "system" and not os.access(path, os.F_OK):
                raise store_failure(self.name, "unreachable", f"{name} names no file")
        try:
            return psycopg.connect(
                autocommit=True, prepare_threshold=None, client_encoding="UTF8", **settings
            )
        except (psycopg.ProgrammingError, UnicodeError):  # Their words may quote the password.
            raise invalid("psycopg refuses its host or its options") from None
        except psycopg.Error as error:
            raise translate(self.name, error) from None


@contextlib.contextmanager
def session(url: str) -> Iterator["psycopg.Connection[Any]"]:
    """A bare connection, for work outside the ledger's tables, with the ledger's errors."""
    is_postgres(url)
    parsed = PostgresUrl(url)
    try:
        with parsed.connect() as connection:
            yield connection
    except psycopg.Error as error:
        raise translate(parsed.name, error) from None


def translate(place: str, error: psycopg.Error) -> LedgerError:
    state = error.sqlstate or ("08" if isinstance(error, psycopg.OperationalError) else "XX")
    return failure(place, state, str(error))


def failure(place: str, state: str, message: str) -> LedgerError:
    code = _ERROR_CODES.get(state, "unreachable" if state.startswith(("08", "57P")) else None)
    lines = message.split("\n")  # A failure to connect has one for each attempt.
    most_telling = next((line for line in lines if _WRONG_PASSWORD in line), lines[0])
    return store_failure(place, code or "store_error", most_telling)
