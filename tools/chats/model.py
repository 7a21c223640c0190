"""A model on loopback. Like a provider, it refuses a chat whose calls and results do not pair up.

The last word of the user's message says what it does. It uses the same call ids in every round,
and gives each call an `order` that no other has.
"""

import asyncio
import json
from contextlib import closing, suppress
from itertools import count, takewhile
from random import Random

from .notes import Note, Notes

# For each round of calls, whether each of them needs an approval.
SCRIPTS = {
    "talk": [],
    "pay": [[False]],
    "pay-more": [[False, False], [False, False]],
    "refund": [[False, True]],
    "refund-more": [[False], [True, False, True], [False, True]],
}


class Model:
    def __init__(self, notes: Notes, seed: int, longest_pause: float = 0.04) -> None:
        self._longest_pause = longest_pause
        self._notes, self._random, self._numbers = notes, Random(f"model {seed}"), count(1)

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError):
            if not (line := await reader.readline()).endswith(b"\n"):
                return
            request = json.loads(line)
            for part in self.parts(self._notes.add("request", **request)):
                await asyncio.sleep(self.pause())
                writer.write(json.dumps(part).encode() + b"\n")
                await writer.drain()

    def pause(self) -> float:
        return self._random.uniform(0, self._longest_pause)

    def parts(self, request: Note) -> list[Note]:
        if refusal := refusal_of(request["messages"]):
            request["refusal"] = refusal
            return [{"refusal": refusal}]
        number, latest_first = next(self._numbers), request["messages"][::-1]
        since = list(takewhile(lambda each: each["role"] != "user", latest_first))
        script = SCRIPTS[latest_first[len(since)]["text"].split()[-1]]
        rounds = sum(each["role"] == "model" for each in since)
        calls = [
            {"id": f"call_{at}", "order": f"order-{number}-{at}", "needs_approval": needs}
            | {"seconds": self._random.uniform(0, 0.2)}
            for at, needs in enumerate(script[rounds] if rounds < len(script) else ())
        ]
        pieces = [f"Reply {number} ", "is ", "this. "]
        request |= {"reply": "".join(pieces), "calls": calls}
        return [*({"piece": each} for each in pieces), {"calls": calls}]


def refusal_of(messages: list[Note]) -> str | None:
    unanswered = list[str]()
    for each in [*messages, {"role": "end"}]:
        if each["role"] == "tool" and each["id"] not in unanswered:
            return "a result has no call"
        if each["role"] == "tool":
            unanswered.remove(each["id"])
        elif unanswered:
            return "a call has no result"
        else:
            unanswered = [call["id"] for call in each.get("calls", ())]
    if not any(each["role"] == "user" for each in messages):
        return "the user has said nothing"
    return "the last word is the model's" if messages[-1]["role"] == "model" else None
