"""The PostgreSQL store."""

import contextlib
import math
import time
from typing import Self

from .errors import LedgerError
from .postgres_url import query_timeout  # First, since it says what to install.
from .postgres_wire import Wire
from .store import News, Patience, Row, Script, Store, StoreOptions
from .target import display_name

_ANSWER_SECONDS = 60  # Beyond the lock timeout.
_WHILE_CLOSING_SECONDS = 5
_LISTEN_SECONDS = 0.1
_PING_SECONDS = 5


class PostgresStore(Store):
    is_a_server = True

    def __init__(self, url: str, options: StoreOptions) -> None:
        super().__init__(display_name(url), options, "postgres")
        self._url = url
        self._usual_silence = query_timeout(url) or options.lock_timeout + _ANSWER_SECONDS
        self._silence = self._usual_silence
        self._wire: Wire | None = None
        self._listened_at = -math.inf

    def another(self) -> Self:
        other = type(self)(self._url, self.options)
        other.files = self.files
        return other

    def await_news(self) -> News:
        before = self._wire
        self._get_ready(Patience(for_an_answer=_PING_SECONDS))
        assert self._wire
        if not self._wire.is_direct:
            raise NotImplementedError("a pooler would pass our notifications to its other clients")
        if self._wire is not before or time.monotonic() > self._listened_at + _PING_SECONDS:
            self._wire.exchange([("LISTEN run_terminal", ())])  # Repeated to find a silent line.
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
        assert self._wire
        options = self.options
        lock_timeout = min(options.lock_timeout, patience.for_a_lock)
        ours = {
            "now": options.clock() if options.clock else None,
            "lock_timeout": min(math.ceil(lock_timeout * 1000), 2**31 - 1),
            "read_only": int(options.read_only),
            "durable": int(options.durable),
        }
        return self._wire.exchange(
            [
                (sql, [given.get(n, ours.get(n)) for n in names])
                for (sql, names, _), given in script
            ],
            patience.meanwhile,
        )

    def _roll_back(self) -> None:
        if self._wire and self._wire.is_in_transaction:
            with contextlib.suppress(LedgerError):
                self._wire.exchange([("ROLLBACK", ())])

    def _disconnect(self) -> None:
        if self._wire:
            self._wire.close()
            self._wire = None
