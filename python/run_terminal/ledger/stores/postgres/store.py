"""The PostgreSQL store."""

import contextlib
import math
import time
from typing import Self

from ...errors import LedgerError, store_failure
from ..store import News, Patience, Row, Script, Store, StoreOptions
from .url import PostgresUrl  # First, since it says what to install.
from .wire import Request, Wire

_ANSWER_SECONDS = 60  # Beyond the lock timeout.
_WHILE_CLOSING_SECONDS = 5
_LISTEN_SECONDS = 0.1
_PING_SECONDS = 5
_PING_FOR_A_FAILOVER_SECONDS = 1
_IF_READ_ONLY: Request = (
    "SELECT 1 WHERE pg_is_in_recovery() OR current_setting('default_transaction_read_only') = 'on'",
    (),
)


class PostgresStore(Store):
    database = "postgres"
    is_a_server = True

    def __init__(self, url: str | PostgresUrl, options: StoreOptions) -> None:
        self._url = PostgresUrl(url) if isinstance(url, str) else url
        super().__init__(self._url.name, options)
        self._usual_silence = self._url.query_timeout or options.lock_timeout + _ANSWER_SECONDS
        self._silence = self._usual_silence
        self._wire: Wire | None = None
        self._listened_at = -math.inf
        self._mind_forks()

    def another(self) -> Self:
        return type(self)(self._url, self.options)

    @property
    def names_its_news(self) -> bool:
        return bool(self._wire and self._wire.is_direct)

    def await_news(self) -> News:
        before = self._wire
        self._get_ready(Patience(for_an_answer=_PING_SECONDS))
        assert self._wire
        if not self._wire.is_direct:
            raise NotImplementedError("a pooler would pass our notifications to its other clients")
        pause = _PING_FOR_A_FAILOVER_SECONDS if self._url.needs_a_writable_host else _PING_SECONDS
        if self._wire is not before or time.monotonic() > self._listened_at + pause:
            # Repeated to find a silent connection, or a host that has turned read-only.
            self._ask_the_right_host([("LISTEN run_terminal", ())], Patience())
            self._listened_at = time.monotonic()
        return self._wire.notifications(_LISTEN_SECONDS) if self._wire is before else None

    def _get_ready(self, patience: Patience) -> None:
        self._silence = min(self._usual_silence, patience.for_an_answer)
        if not (self._wire and self._wire.is_open()):
            self._disconnect()
            self._wire = Wire(self._url, self._longest_silence)

    def _longest_silence(self) -> float:
        return min(self._silence, _WHILE_CLOSING_SECONDS) if self._is_closed else self._silence

    def _exchange(self, script: Script, patience: Patience) -> list[list[Row]]:
        try:
            return self._send_script(script, patience)
        except LedgerError as error:
            if error.code != "read_only" or self.options.read_only:
                raise
            # The primary may have moved, and a new connection would find it.
            self._disconnect()
            if not (script and script[0][0].block.startswith("begin_")):
                raise
        self._get_ready(patience)
        return self._send_script(script, patience._replace(meanwhile=None))

    def _send_script(self, script: Script, patience: Patience) -> list[list[Row]]:
        assert self._wire
        options = self.options
        lock_timeout = min(options.lock_timeout, patience.for_a_lock)
        ours = {
            "now": options.clock() if options.clock else None,
            "spared_ms": patience.spared_ms,
            "lock_timeout": min(math.ceil(lock_timeout * 1000), 2**31 - 1),
            "read_only": int(options.read_only),
            "durable": int(options.durable),
        }
        requests: list[Request] = [
            (sql, [(given if n in given else ours)[n] for n in names])
            for (sql, names, _), given in script
        ]
        if not script or script[-1][0].block != "end_write":
            return self._ask_the_right_host(requests, patience)
        try:
            return self._wire.exchange(requests, patience.meanwhile)
        except LedgerError as error:
            error.is_in_doubt = error.code == "unreachable"
            raise

    def _ask_the_right_host(self, requests: list[Request], patience: Patience) -> list[list[Row]]:
        """A former primary refuses writes by itself, but would go on giving old rows."""
        assert self._wire
        if not self._url.needs_a_writable_host:
            return self._wire.exchange(requests, patience.meanwhile)
        *results, is_read_only = self._wire.exchange([*requests, _IF_READ_ONLY], patience.meanwhile)
        if is_read_only:
            self._disconnect()
            raise store_failure(self.name, "read_only", "its host no longer takes writes")
        return results

    def _roll_back(self) -> None:
        if self._wire and self._wire.is_in_transaction:
            with contextlib.suppress(LedgerError):
                self._wire.exchange([("ROLLBACK", ())])

    def _after_fork_in_child(self) -> None:
        super()._after_fork_in_child()
        if self._wire:
            self._wire.disown()
            self._wire = None

    def _disconnect(self) -> None:
        if self._wire:
            self._wire.close()
            self._wire = None
