"""One PostgreSQL connection that sends a whole script at once, and does not wait for ever.

It uses libpq's pipeline through `psycopg.pq`, since psycopg's own calls take no deadline.
"""

import contextlib
import os
import selectors
import time
from collections.abc import Callable, Sequence

import psycopg
from psycopg.adapt import Transformer
from psycopg.pq import ConnStatus, DiagnosticField, ExecStatus, TransactionStatus
from psycopg.pq.abc import PGresult

from ...errors import LedgerError
from ..forks import abandon
from ..store import Row
from .url import PostgresUrl, failure, translate

Request = tuple[str, Sequence[object]]

# Unlike epoll, these hold no descriptor of their own.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)
_RECONSIDER_SECONDS = 0.5


class Wire:
    """`longest_silence` is asked again and again, so that closing can shorten a wait."""

    def __init__(self, url: PostgresUrl, longest_silence: Callable[[], float]) -> None:
        if not psycopg.capabilities.has_pipeline():
            advice = "PostgreSQL needs libpq 14 or later: pip install 'psycopg[binary]' brings one"
            raise LedgerError("missing_driver", advice)
        self._place = url.name
        self._longest_silence = longest_silence
        self._connection = url.connect(longest_silence())
        self._libpq = self._connection.pgconn
        self._socket = self._libpq.socket
        self._selector = _Selector()
        self._selector.register(self._socket, selectors.EVENT_READ)
        self._rows = Transformer(self._connection)
        self._prepared: dict[str, bytes] = {}
        self._names_used = 0
        # Only a direct connection may keep prepared statements, or listen. A pooler shares its
        # sessions, and gives itself away by greeting its clients with a process id of its own.
        self.is_direct = False
        try:
            self._libpq.enter_pipeline_mode()
            [[row]] = self.exchange([("SELECT pg_backend_pid()", ())])
        except BaseException:
            self.close()
            raise
        self.is_direct = row["pg_backend_pid"] == self._libpq.backend_pid

    @property
    def is_in_transaction(self) -> bool:
        return self._libpq.transaction_status in (
            TransactionStatus.INTRANS,
            TransactionStatus.INERROR,
        )

    def is_open(self) -> bool:
        """Notice a closed connection before sending: afterwards, a write is not safe to repeat."""
        with contextlib.suppress(psycopg.OperationalError):
            self._libpq.consume_input()  # the server's farewell,
            self._libpq.consume_input()  # and then the end of the stream
        return self._libpq.status == ConnStatus.OK

    def exchange(
        self, requests: Sequence[Request], meanwhile: Callable[[], None] | None = None
    ) -> list[list[Row]]:
        results: list[PGresult] = []
        try:
            preparing = self._send(requests)
            if meanwhile:
                meanwhile()
            while not results or results[-1].status != ExecStatus.PIPELINE_SYNC:
                results += self._receive()
        except BaseException as error:
            self.close()  # Half an answer is still on its way.
            if isinstance(error, psycopg.Error):  # The server's last words say more, if it had any.
                raise self._refusal(results) or translate(self._place, error) from None
            raise
        for place, (sql, name) in preparing.items():
            if results[place].status == ExecStatus.COMMAND_OK:
                self._prepared[sql] = name
        if refusal := self._refusal(results):
            raise refusal
        return [
            self._load(each) for place, each in enumerate(results[:-1]) if place not in preparing
        ]

    def notifications(self, seconds: float) -> list[str]:
        def take() -> list[str]:
            return [each.extra.decode() for each in iter(self._libpq.notifies, None)]

        try:
            if not (texts := take()) and self._selector.select(seconds):
                self._libpq.consume_input()
            return texts or take()
        except psycopg.Error as error:
            self.close()
            raise translate(self._place, error) from None

    def close(self) -> None:
        self._connection.close()

    def disown(self) -> None:
        """In a forked child: say no goodbye, and do not keep the session open beyond the parent."""
        abandon(self._connection)
        with contextlib.suppress(psycopg.OperationalError, OSError):  # It was closed already.
            os.close(self._libpq.socket)

    def _send(self, requests: Sequence[Request]) -> dict[int, tuple[str, bytes]]:
        """Tells which of the coming results are those of preparing a statement."""
        libpq = self._libpq
        preparing: dict[int, tuple[str, bytes]] = {}
        fresh: dict[str, bytes] = {}
        for place, (sql, values) in enumerate(requests):
            texts = [_as_text(value) for value in values]
            if not self.is_direct:
                libpq.send_query_params(sql.encode(), texts)
                continue
            if not (name := self._prepared.get(sql) or fresh.get(sql)):
                self._names_used += 1
                name = fresh[sql] = b"run_terminal_%d" % self._names_used
                preparing[place + len(preparing)] = (sql, name)
                libpq.send_prepare(name, sql.encode())
            libpq.send_query_prepared(name, texts)
        libpq.pipeline_sync()
        if libpq.flush():
            self._selector.modify(self._socket, selectors.EVENT_READ | selectors.EVENT_WRITE)
            while libpq.flush():
                self._wait()
            self._selector.modify(self._socket, selectors.EVENT_READ)
        return preparing

    def _receive(self) -> list[PGresult]:
        while self._libpq.is_busy():
            self._wait()
        if result := self._libpq.get_result():
            return [result]
        if self._libpq.status != ConnStatus.OK:
            raise psycopg.OperationalError("the connection was lost")
        return []

    def _wait(self) -> None:
        since = time.monotonic()
        while not self._selector.select(min(self._longest_silence(), _RECONSIDER_SECONDS)):
            if time.monotonic() - since >= self._longest_silence():
                raise psycopg.OperationalError("the server did not answer in time")
        self._libpq.consume_input()

    def _refusal(self, results: list[PGresult]) -> LedgerError | None:
        for result in results:
            if result.status == ExecStatus.FATAL_ERROR:
                state = result.error_field(DiagnosticField.SQLSTATE) or b"08"
                text = result.error_field(DiagnosticField.MESSAGE_PRIMARY) or result.error_message
                return failure(self._place, state.decode(), text.decode(errors="replace"))
        return None

    def _load(self, result: PGresult) -> list[Row]:
        if not result.ntuples:
            return []
        self._rows.set_pgresult(result)
        names = [(result.fname(at) or b"").decode() for at in range(result.nfields)]
        rows = self._rows.load_rows(0, result.ntuples, tuple)
        return [dict(zip(names, row, strict=False)) for row in rows]


def _as_text(value: object) -> bytes | None:
    # `str` would give the name of a member of an enum of texts.
    return None if value is None else (value if isinstance(value, str) else str(value)).encode()
