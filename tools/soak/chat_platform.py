"""Plays a chat platform, which sends bursts of messages, and each up to three times."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from random import Random

PREFIX = "message-"  # Of the id of every run that is submitted.
_LASTING_CHATS = 8


@contextmanager
def sending(post: Callable[[bytes], None], random: Random, hold: float) -> Iterator[None]:
    """It refuses the replies to some messages for `hold` seconds."""
    is_over = threading.Event()

    def send() -> None:
        for message in _with_redeliveries(_messages(random, hold), random):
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


def _messages(random: Random, hold: float) -> Iterator[dict[str, object]]:
    """Some chats last. The others fall silent, so that a prune can take their latest runs."""
    chat = 0
    for number in count():
        brief_chat = _LASTING_CHATS + number // 8 + random.randrange(4)
        chat = random.choice([chat, chat, random.randrange(_LASTING_CHATS), brief_chat])
        tags = {}
        if chat >= _LASTING_CHATS and random.random() < 0.3:
            # A reply that fails is soon parked. One that is told to wait stays owed.
            trouble, seconds = random.choice([("fails_until", hold / 2), ("waits_until", hold)])
            tags[trouble] = str(time.monotonic() + seconds)
        yield {
            "run_id": f"{PREFIX}{number}",
            "key": f"chat {chat}",
            "if_busy": random.choice(["collect", "collect", "supersede", "queue"]),
            "delay_ms": random.choice([0, 0, 20, 200]),
            "tags": tags,
        }


def _with_redeliveries(
    messages: Iterator[dict[str, object]], random: Random
) -> Iterator[dict[str, object]]:
    """A copy comes at once, while the run is under way, or when it is long over.

    A third of the messages have none, even if their only `submit` raises.
    """
    due: dict[int, list[dict[str, object]]] = {}
    for number, message in enumerate(messages):
        for lag in [0, *random.choices([0, 0, 3, 50], k=random.randrange(3))]:
            due.setdefault(number + lag, []).append(message)
        yield from due.pop(number)
