"""The same model, for real frameworks: it speaks OpenAI's and Anthropic's APIs."""

import json
import re
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from tests.frameworks.strict_provider import THINKING, Said, StrictProvider, chat_in, why_refused

from .model import Model
from .notes import Note, Notes

_DISCARDED = "An earlier reply to this chat was discarded"


class Provider(StrictProvider):
    def __init__(self, model: Model, notes: Notes, reuses_ids: bool) -> None:
        super().__init__()
        self._model, self._notes, self._reuses_ids = model, notes, reuses_ids
        self._askers = dict[str, str]()  # The run that each reply was for, by its number.

    def steps_for(self, request: Note) -> list[Any]:
        self.requests.clear()
        said, thinks = chat_in(request), "max_tokens" in request
        run_id, _, attempt = request["model"].partition("#")
        messages = self._messages(said)
        note = self._notes.add("request", run_id=run_id, attempt=int(attempt), messages=messages)
        if refusal := why_refused(said, thinks):
            note["refusal"] = refusal
        else:
            *pieces, last = self._model.parts(note)
        if "refusal" in note:
            return [{"status": 400, "message": note["refusal"]}]
        self._askers[note["reply"].split()[1]] = run_id
        return [
            *(THINKING if thinks else ()),
            *(step for each in pieces for step in ({"text": each["piece"]}, self._pause)),
            *(partial(self._call, at, each) for at, each in enumerate(last["calls"])),
            {"finish": "tool_calls" if last["calls"] else "stop"},
        ]

    def _pause(self, _: object) -> None:
        time.sleep(self._model.pause())

    def _call(self, at: int, call: Note, say: Any) -> Iterator[str]:
        id = call["id"] if self._reuses_ids else call["order"]
        name = "refund" if call["needs_approval"] else "ab"[at % 2]
        yield say.call(id, name, json.dumps({"order": call["order"]}))

    def _messages(self, said: list[Said]) -> list[Note]:
        """As the judge reads them. A reply's number and the end of a call's id give its order."""
        messages, calls, number = list[Note](), list[Note](), None
        for kind, text, id in said:
            if kind == "user" and text.startswith(_DISCARDED):
                results = dict(re.findall(r'^- .*?"(order-\d+-\d+)".*?\}: (.*)$', text, re.M))
                messages.append({"role": "system", "results": results})
            elif kind == "user":
                messages.append({"role": "user", "text": text})
            elif kind == "assistant":
                calls, number = [], "".join(text.split()[1:2])
                of = self._askers.get(number)
                messages.append({"role": "model", "text": text, "calls": calls, "of": of})
            elif kind == "call":
                calls.append({"id": id, "order": f"order-{number}-{id[-1]}"})
            elif kind == "result":
                messages.append({"role": "tool", "id": id, "result": text})
        return messages
