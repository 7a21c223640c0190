"""Plays a chat platform, which sends bursts of messages, and each up to three times."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from random import Random

PREFIX = "message-"  # Of the id of every run that is submitted.
_CHATS = 16


@contextmanager
def sending(post: Callable[[bytes], None], random: Random) -> Iterator[None]:
    is_over = threading.Event()

    def send() -> None:
        for message in _with_redeliveries(_messages(random), random):
            post(f"{json.dumps(message)}\n".encode())
            if is_over.wait(random.choice([0, 0, 0.06])):
                return

    thread = threading.Thread(target=send)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


def _messages(random: Random) -> Iterator[dict[str, object]]:
    chat = 0
    for number in count():
        chat = random.choice([chat, random.randrange(_CHATS)])
        yield {
            "run_id": f"{PREFIX}{number}",
            "key": f"chat {chat}",
            "if_busy": random.choice(["collect", "collect", "supersede"]),
            "delay_ms": random.choice([0, 0, 20, 200]),
        }


def _with_redeliveries(
    messages: Iterator[dict[str, object]], random: Random
) -> Iterator[dict[str, object]]:
    """A copy comes at once, while the run is under way, or when it is long over."""
    due: dict[int, list[dict[str, object]]] = {}
    for number, message in enumerate(messages):
        for lag in [0, *random.choices([0, 0, 3, 50], k=random.randrange(3))]:
            due.setdefault(number + lag, []).append(message)
        yield from due.pop(number)
