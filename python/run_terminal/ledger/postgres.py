"""The PostgreSQL store, on psycopg 3."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from typing import Any

from .errors import LedgerError, LedgerErrorCode, store_failure
from .statements import load_statements
from .store import Bindings, Mode, Store, StoreOptions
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
_NETWORK_DEFAULTS = {"connect_timeout": 10, "keepalives_idle": 10, "tcp_user_timeout": 20_000}


def connect(url: str) -> "psycopg.Connection[Any]":
    try:
        settings: dict[str, Any] = _NETWORK_DEFAULTS | psycopg.conninfo.conninfo_to_dict(url)
        settings["client_encoding"] = "UTF8"
        return psycopg.connect(autocommit=True, **settings)
    except (psycopg.ProgrammingError, UnicodeError):
        # The driver's message may quote the part that it could not parse, such as the password.
        message = f"{display_name(url)}: not a valid PostgreSQL URL; check its escapes and options"
        raise LedgerError("invalid_target", message) from None
    except psycopg.Error as error:
        raise translate(url, error) from None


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
    state = error.sqlstate or ""
    is_lost = isinstance(error, psycopg.OperationalError) and state[:3] in ("", "080", "57P")
    code = _ERROR_CODES.get(state, "unreachable" if is_lost else "store_error")
    return store_failure(display_name(url), code, str(error).partition("\n")[0])


class PostgresStore(Store):
    driver_error = psycopg.Error

    def __init__(self, url: str, options: StoreOptions) -> None:
        super().__init__(display_name(url), load_statements("postgres", r"%(\1)s"))
        self._url = url
        self._options = options
        self._connect()

    def _connect(self) -> None:
        self._connection = connect(self._url)
        self._cursor = self._connection.cursor(binary=True)
        self._is_configured = False

    def configure(self) -> None:
        lock_timeout = min(math.ceil(self._options.lock_timeout * 1000), 2**31 - 1)
        self.execute("configure", vars(self._options) | {"lock_timeout": str(lock_timeout)})
        self._is_configured = True

    def _begin(self, mode: Mode) -> bool:
        # Notice a closed connection before sending: afterwards, a write is not safe to repeat.
        with contextlib.suppress(psycopg.OperationalError):
            self._connection.pgconn.consume_input()  # the server's farewell,
            self._connection.pgconn.consume_input()  # and then the end of the stream
        if self._connection.closed:
            self._connection.close()
            self._connect()
        if not self._is_configured:
            self.configure()
        if mode == "transaction":
            self._run("BEGIN", {})
        return mode == "transaction"

    def _now(self) -> int | None:
        return self._options.clock() if self._options.clock else None

    def _run(self, sql: str, parameters: Bindings) -> Any:
        return self._cursor.execute(sql, parameters)

    def _run_many(self, sql: str, batch: Sequence[Bindings]) -> None:
        self._cursor.executemany(sql, batch)

    def _roll_back(self) -> None:
        self._connection.rollback()

    def _translate(self, error: Any) -> LedgerError:
        return translate(self._url, error)

    def _disconnect(self) -> None:
        self._connection.close()
