"""A loopback proxy in front of PostgreSQL, which can delay, drop, go silent or lose answers.

python -m tools.proxy URL SECONDS  prints its own URL, and delays requests until its input ends
"""

import contextlib
import socket
import sys
import threading
import time
from collections.abc import Callable
from queue import SimpleQueue
from typing import Self
from urllib.parse import urlsplit

_COMMITTED = b"C\0\0\0\x0bCOMMIT\0"  # The server's CommandComplete message.


class _Link:
    def __init__(self, client: socket.socket, server: socket.socket) -> None:
        self.client, self.server = client, server
        self.is_silent = False
        self.awaits_an_answer = False
        self.request = b""
        self.directions = [client, server]
        for end in (client, server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def cut(self) -> None:
        for end in (self.client, self.server):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


class Proxy:
    def __init__(self, url: str, delay: float = 0) -> None:
        self.delay = delay
        self.round_trips = 0
        self.swallowed = threading.Event()  # A silent connection was sent something.
        self._doomed_texts: tuple[bytes, ...] = ()
        self._answer_lost = threading.Event()
        self._late_text: bytes | None = None
        self._late: SimpleQueue[_Link] = SimpleQueue()
        self._outage = self._refuses_until = 0.0
        self._port = urlsplit(url).port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._links: list[_Link] = []
        self._threads: list[threading.Thread] = []
        self.url = url.replace(f":{self._port}/", f":{self._listener.getsockname()[1]}/")

    def __enter__(self) -> Self:
        self._begin(self._accept)
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._threads[0].join()
        self.drop()
        for thread in self._threads:
            thread.join()
        for end in (
            self._listener,
            *(end for link in self._links for end in (link.client, link.server)),
        ):
            end.close()

    def drop(self) -> None:
        """Close the connections that are open now."""
        for link in self._links:
            link.cut()

    def silence(self) -> None:
        """The connections that are open now pass nothing on, not even their end. New ones work."""
        for link in self._links:
            link.is_silent = True

    def lose_an_answer(self, *texts: bytes, outage: float = 0) -> threading.Event:
        """Cut the connection just after the next COMMIT of a request that has these texts.

        For `outage` seconds after that, new connections are refused, and the open ones go on.
        """
        self._answer_lost, self._outage, self._doomed_texts = threading.Event(), outage, texts
        return self._answer_lost

    def hold_back(self, text: bytes) -> None:
        """Keep the next request that has this text, and cut off only its client."""
        self._late_text = text

    def await_held_back(self) -> Callable[[], None]:
        """Gives a function that sends that request on, and waits for the server's answer."""
        link = self._late.get()

        def send_on() -> None:
            link.server.sendall(link.request)
            self.swallowed.wait()

        return send_on

    def _begin(self, job: Callable[..., None], *arguments: object) -> None:
        thread = threading.Thread(target=job, args=arguments, daemon=True)
        self._threads.append(thread)
        thread.start()

    def _accept(self) -> None:
        while True:
            try:
                client, _ = self._listener.accept()
            except OSError:
                return
            if time.monotonic() < self._refuses_until:
                client.close()
                continue
            try:
                link = _Link(client, socket.create_connection(("127.0.0.1", self._port)))
            except OSError:
                client.close()
                continue
            self._links.append(link)
            self._begin(self._pass_on, link, link.client, link.server)
            self._begin(self._pass_on, link, link.server, link.client)

    def _is_doomed(self, request: bytes) -> bool:
        texts = self._doomed_texts
        return bool(texts) and all(text in request for text in texts)

    def _pass_on(self, link: _Link, source: socket.socket, sink: socket.socket) -> None:
        is_request = source is link.client
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 20):
                if link.is_silent:
                    self.swallowed.set()
                    continue
                if is_request and not link.awaits_an_answer:
                    self.round_trips += 1
                    link.request = b""
                if is_request:
                    link.request += data
                elif self._is_doomed(link.request) and _COMMITTED in data:
                    self._doomed_texts, self._refuses_until = (), time.monotonic() + self._outage
                    self._answer_lost.set()
                    break
                if is_request and self._late_text and self._late_text in data:
                    self._late_text, link.is_silent, link.request = None, True, data
                    link.client.shutdown(socket.SHUT_RDWR)
                    self._late.put(link)
                    break
                link.awaits_an_answer = is_request
                if is_request and self.delay:
                    time.sleep(self.delay)
                sink.sendall(data)
        if not link.is_silent:
            link.cut()
            link.directions.remove(source)
            if not link.directions:  # A long soak would run out of descriptors.
                link.client.close()
                link.server.close()


if __name__ == "__main__":
    with Proxy(sys.argv[1], float(sys.argv[2])) as proxy:
        print(proxy.url, flush=True)
        sys.stdin.read()
