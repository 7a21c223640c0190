"""Connects to a `postgresql://` URL, as libpq reads it, with two of node-postgres's options."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from .errors import LedgerError, LedgerErrorCode, store_failure
from .target import display_name, is_postgres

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


def connect(url: str, seconds: float = math.inf) -> "psycopg.Connection[Any]":
    defaults = _NETWORK_DEFAULTS | {"connect_timeout": math.ceil(min(seconds, _LONGEST_CONNECT))}
    try:
        settings: dict[str, Any] = defaults | psycopg.conninfo.conninfo_to_dict(_split(url)[0])
        settings["client_encoding"] = "UTF8"
        if settings.get("sslmode") == "no-verify":  # node-postgres's word for it
            settings["sslmode"] = "require"
        return psycopg.connect(autocommit=True, prepare_threshold=None, **settings)
    except (psycopg.ProgrammingError, UnicodeError):
        raise _invalid(url) from None
    except psycopg.Error as error:
        raise translate(url, error) from None


def query_timeout(url: str) -> float | None:
    """In seconds. The URL gives milliseconds, as node-postgres takes them, and 0 for no limit."""
    given = _split(url)[1]
    if given and not given.isdecimal():
        raise _invalid(url)
    return (int(given) / 1000 or math.inf) if given else None


@contextlib.contextmanager
def session(url: str) -> Iterator["psycopg.Connection[Any]"]:
    """A bare connection, for work outside the ledger's tables, with the ledger's errors."""
    is_postgres(url)
    try:
        with connect(url) as connection:
            yield connection
    except psycopg.Error as error:
        raise translate(url, error) from None


def translate(url: str, error: psycopg.Error) -> LedgerError:
    state = error.sqlstate or ("08" if isinstance(error, psycopg.OperationalError) else "XX")
    return failure(url, state, str(error))


def failure(url: str, state: str, message: str) -> LedgerError:
    code = _ERROR_CODES.get(state, "unreachable" if state.startswith(("08", "57P")) else None)
    return store_failure(display_name(url), code or "store_error", message.partition("\n")[0])


def _split(url: str) -> tuple[str, str]:
    """The URL without its `query_timeout`, which libpq would refuse, and that option's value."""
    address, _, query = url.partition("?")
    others, timeout = [], ""
    for option in query.split("&"):
        name, _, value = option.partition("=")
        if name == "query_timeout":
            timeout = unquote(value)
        else:
            others.append(option)
    return f"{address}?{'&'.join(others)}".rstrip("?"), timeout


def _invalid(url: str) -> LedgerError:
    # The driver's message may quote the part that it could not parse, such as the password.
    message = f"{display_name(url)}: not a valid PostgreSQL URL; check its escapes and options"
    return LedgerError("invalid_target", message)
