"""What is known of each protocol's client. A subclass has that protocol's words."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ..contract.checks import check_object
from ..contract.errors import ContractError
from ..contract.request import Request
from ..ledger.model.turn import Turn
from ..sse.encoder import Chunk

ChatProtocol = Literal["ai-sdk", "ai-sdk-7", "ai-sdk-6", "ai-sdk-5", "ag-ui"]
Json = dict[str, Any]


@dataclass(frozen=True)
class Post:
    chat: str
    name: str | None  # The client's own id for the run.
    body: Json
    message: Json | None = None  # The user's, or none in an answer. Its content is left out.
    parts: Sequence[Json] = ()  # That content.
    intent: Literal["send", "edit", "regenerate"] = "send"


class Answer(NamedTuple):
    value: Any
    reason: str | None = None


class Client(ABC):
    name: str  # In a message's first part, it is the key of what else the client posted.

    @abstractmethod
    def read(self, body: Json) -> Post: ...

    @abstractmethod
    def paused_turn(self, post: Post, turns: Sequence[Turn]) -> Turn | None:
        """The one that the client was showing when it answered."""

    @abstractmethod
    def answer(self, post: Post, paused: Turn, request: Request) -> Answer | None: ...

    @abstractmethod
    def user_message(self, id: str, parts: Sequence[Json], posted: Json | None) -> Json:
        """`posted` is the `message` of a `Post`, if this kind of client sent it."""

    @abstractmethod
    def fold(self, chunks: Sequence[Chunk]) -> list[Json]:
        """The messages that the client makes of one reply."""


def objects_in(field: str, value: object) -> Iterator[tuple[str, Json]]:
    if not isinstance(value, list):
        raise ContractError("not_a_list", field, value)
    for at, each in enumerate(value):
        yield f"{field}[{at}]", dict(check_object(f"{field}[{at}]", each))


def text_in(field: str, owner: Json, name: str) -> str:
    if not isinstance(text := owner.get(name), str):
        raise ContractError("not_text", f"{field}.{name}", text)
    return text


def object_or_empty(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def picked(fields: Json, *names: str) -> Json:
    return {name: fields[name] for name in names if fields.get(name) is not None}
