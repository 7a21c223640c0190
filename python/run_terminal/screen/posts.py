"""Decides which run a post asks for. All but its new message or answer comes from the history."""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from ..contract.checks import check_object
from ..contract.errors import ContractError
from ..contract.json_value import json_text
from ..contract.request import REASONS
from ..frameworks.chat import check_answers, check_message
from ..ledger.model.turn import Turn
from .client import ChatProtocol, Json, Post
from .messages import client_of, exchanges_of, message_id_of, parts_of

# A provider would read any other, such as s3:// or gs://, with the server's own rights.
_A_USERS_URL = "an http, https or data URL"


class Wanted(NamedTuple):
    """Without an input, it is a run that the history has."""

    run_id: str
    input: Any = None
    resumes: str | None = None
    replaces: str | None = None


def read_post(protocol: ChatProtocol, body: object) -> Post:
    post = client_of(protocol).read(dict(check_object("body", body)))
    for at, part in enumerate(post.parts):
        if part["type"] == "file" and not part["url"].startswith(("http:", "https:", "data:")):
            raise ContractError("not_a_message", f"input[{at}].url", part["url"], _A_USERS_URL)
    if post.message:
        check_message(list(post.parts))
    return post


def run_id_for(key: str, *names: str) -> str:
    """The client chooses the names, so the key goes into it too."""
    return sha256(json_text([key, *names]).encode()).hexdigest()[:32]


def wanted_by(post: Post, protocol: ChatProtocol, key: str, turns: Sequence[Turn]) -> Wanted:
    named = post.name and run_id_for(key, post.name)
    if known := next((turn for turn in turns if turn.run_id in (named, post.name)), None):
        return Wanted(known.run_id)
    if post.message:
        wanted = _for_a_message(post, post.message, protocol, key, turns)
    else:
        wanted = _for_an_answer(post, protocol, key, turns)
    return wanted._replace(run_id=named) if named and wanted.input else wanted


def _for_a_message(
    post: Post, message: Json, protocol: ChatProtocol, key: str, turns: Sequence[Turn]
) -> Wanted:
    id, input = (
        message["id"],
        [post.parts[0] | {client_of(protocol).name: message}, *post.parts[1:]],
    )
    exchanges, original = exchanges_of(turns), run_id_for(key, message["id"])
    if not (exchange := next((each for each in exchanges if message_id_of(each[0]) == id), None)):
        return Wanted(original, input)
    first, last, content = exchange[0], exchange[-1], _content_of(post.parts)
    is_a_repeat = {
        "send": True,
        "edit": exchange is exchanges[-1],
        "regenerate": exchange is exchanges[-1] and not last.outcome and first.run_id != original,
    }
    if is_a_repeat[post.intent] and content == _content_of(parts_of(first)):
        return Wanted(last.run_id)
    return Wanted(run_id_for(key, id, first.run_id, *content), input, replaces=first.run_id)


def _for_an_answer(post: Post, protocol: ChatProtocol, key: str, turns: Sequence[Turn]) -> Wanted:
    client = client_of(protocol)
    paused = client.paused_turn(post, turns)
    if not (paused and paused.outcome and (requests := list(paused.outcome.requests))):
        raise ContractError("not_resumable", "messages", None, "an answer to an open request")
    found = {each["id"]: client.answer(post, paused, each) for each in requests}
    answers = {id: answer.value for id, answer in found.items() if answer}
    reasons = {id: answer.reason for id, answer in found.items() if answer and answer.reason}
    input = ({REASONS: reasons} if reasons else {}) | check_answers(answers, requests)
    return Wanted(run_id_for(key, "", paused.run_id), input, resumes=paused.run_id)


def _content_of(parts: Sequence[Json]) -> list[str]:
    return [part["text"] if part["type"] == "text" else part["url"] for part in parts]
