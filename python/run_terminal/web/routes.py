"""`chat_routes`: send, history, resume and stop, for one registered work."""

import inspect
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, Unpack
from urllib.parse import unquote

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..contract.checks import check_count, check_id, check_object, check_optional_id
from ..contract.errors import ContractError
from ..contract.request import is_for_the_client
from ..ledger.model.turn import Turn
from ..screen.client import ChatProtocol
from ..screen.messages import calls_before, counted_answers, to_messages
from ..screen.posts import read_post, run_id_for, wanted_by
from ..sse.stream import to_sse
from ..sse.wire import SSE_HEADERS, frames
from ..supervisor.durable.session import need_a_ledger
from ..supervisor.handle import RunHandle
from ..supervisor.options import RunOptions, make_plan
from ..supervisor.runtime.hooks import check_hook
from ..supervisor.supervisor import Supervisor
from .files import check_files, check_origins
from .http import MAX_BODY, as_json, read_body, refusal

Authorize = Callable[[Request, str], Awaitable[str | None] | str | None]

_SET_BY_A_POST = ("run_id", "key", "input", "resumes", "replaces", "parent", "classify")
_JUST_ENDED = 60  # A reply may end between a page's read of the history and its resume.


def chat_routes(
    supervisor: Supervisor,
    name: str,
    *,
    authorize: Authorize,
    protocol: ChatProtocol = "ai-sdk",
    reasoning: bool = True,
    tools: bool = True,
    errors: bool = False,
    max_body: int = MAX_BODY,
    file_origins: Sequence[str] = (),
    **run_options: Unpack[RunOptions],
) -> ASGIApp:
    """`authorize(request, chat_id)` gives the key of this user's chat, or None to refuse them."""
    if not isinstance(supervisor, Supervisor):
        raise ContractError("not_a_supervisor", "supervisor", supervisor, "a Supervisor")
    need_a_ledger(supervisor._session, "chat_routes")
    for option in _SET_BY_A_POST:
        if option in run_options:
            raise TypeError(f"chat_routes takes no {option!r}, which is for a single run")
    shown = {"reasoning": reasoning, "tools": tools, "errors": errors}
    # A bad option is refused now, and not at the first request.
    make_plan(print, {**run_options, "key": "chat"})
    to_messages([], protocol, **shown)
    check_hook("authorize", authorize, "request", "chat_id")
    check_id("name", name)
    limit, origins = check_count("max_body", max_body), check_origins("file_origins", file_origins)
    return _Routes(supervisor, name, authorize, protocol, shown, limit, origins, dict(run_options))


@dataclass(frozen=True, eq=False)
class _Routes:
    supervisor: Supervisor
    name: str
    authorize: Authorize
    protocol: ChatProtocol
    shown: dict[str, Any]
    max_body: int
    file_origins: list[str]
    run_options: dict[str, Any]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        try:
            response = await self._route(Request(scope, receive))
        except ClientDisconnect:
            return
        except HTTPException as error:  # From `authorize`, such as a 401.
            response = as_json({"code": "forbidden", "message": error.detail}, error.status_code)
            response.headers.update(error.headers or {})
        except Exception as error:
            response = refusal(error)
        await response(scope, receive, send)

    async def _route(self, request: Request) -> Response:
        path = _path_of(request.scope)
        if not path:
            _need(request, "POST")
            return await self._post(request)
        chat, *rest = path
        if rest not in ([], ["stream"], ["stop"]):
            raise ContractError("not_found", "path", "/".join(path), "one of a chat's routes")
        _need(request, "POST" if rest == ["stop"] else "GET")
        key = await self._key(request, check_id("chat", chat))
        if rest:
            return await (self._stop(request, key) if rest == ["stop"] else self._resume(key, chat))
        return as_json(to_messages(await self.supervisor.history(key), self.protocol, **self.shown))

    async def _key(self, request: Request, chat: str) -> str:
        try:
            key = self.authorize(request, chat)
            key = await key if inspect.isawaitable(key) else key
            if key:
                return check_id("key", key)
        except HTTPException:
            raise
        except Exception as error:  # Whatever its class, it is not the client's to read.
            raise RuntimeError(f"authorize failed: {error!r}") from error
        raise ContractError("forbidden", "chat", chat, "a chat of this user")

    async def _post(self, request: Request) -> Response:
        post = read_post(self.protocol, await read_body(request, self.max_body))
        check_files(post, self.file_origins)
        key = await self._key(request, post.chat)
        turns = await self.supervisor.history(key)
        wanted = wanted_by(post, self.protocol, key, turns)
        options = self.run_options | wanted._asdict()
        handle = await (
            self.supervisor.submit(self.name, key=key, **options)
            if wanted.input
            else self.supervisor.attach(wanted.run_id)
        )
        if not handle:
            return _nothing()
        is_ag_ui, is_stale = self.protocol == "ag-ui", not handle.is_new or wanted.replaces
        has_lost = not (post.message or handle.is_new or is_ag_ui)
        if wanted.input and is_stale and (is_ag_ui or has_lost):  # No other stream uses them.
            turns = await self.supervisor.history(key)
        counted = counted_answers(turns, handle.run_id, self.protocol) if has_lost else []
        texts = self._sse(handle, turns, post.chat, run_id=post.name, continues=not post.message)
        return StreamingResponse(_after(frames(counted), texts), headers=SSE_HEADERS)

    async def _resume(self, key: str, chat: str) -> Response:
        turns = await self.supervisor.history(key, last=None if self.protocol == "ag-ui" else 1)
        is_wanted = turns and await self._is_to_be_sent(turns[-1], key)
        if is_wanted and (handle := await self.supervisor.attach(turns[-1].run_id)):
            return StreamingResponse(self._sse(handle, turns, chat), headers=SSE_HEADERS)
        return _nothing()

    async def _is_to_be_sent(self, last: Turn, key: str) -> bool:
        if not last.outcome:
            return True
        if self.protocol in ("ai-sdk-5", "ag-ui"):  # They would show the reply twice.
            return False
        if any(map(is_for_the_client, last.outcome.requests)):
            return True
        has_retracted = any(event.type == "retract" for event in last.events)
        if (last.resumes or has_retracted) and self.protocol != "ai-sdk-7":
            return False  # The history says it better than this stream can.
        return bool(await self.supervisor.attach(key=key, ended_within=_JUST_ENDED))

    async def _stop(self, request: Request, key: str) -> Response:
        body = check_object("body", await read_body(request, self.max_body))
        names = [check_optional_id(name, body.get(name)) for name in ("messageId", "runId")]
        # The ledger keeps a stop for a run that has not started yet.
        stops = [await self.supervisor.stop(run_id_for(key, name)) for name in names if name]
        return as_json({"stopped": await self.supervisor.stop(key=key) or any(stops)})

    def _sse(
        self, handle: RunHandle, turns: list[Turn], chat: str, **options: Any
    ) -> AsyncGenerator[str, None]:
        options |= {"ledger": self.supervisor._ledger, "thread_id": chat, **self.shown}
        if self.protocol == "ag-ui":
            options["known_calls"] = calls_before(turns, handle.run_id, **self.shown)
        return to_sse(handle, self.protocol, **options)


async def _after(opening: str, texts: AsyncGenerator[str, None]) -> AsyncGenerator[str, None]:
    async with aclosing(texts):
        yield opening + await anext(texts)
        async for text in texts:
            yield text


def _nothing() -> Response:
    return Response(status_code=204, headers={"cache-control": "no-store"})


def _path_of(scope: Scope) -> list[str]:
    """Its segments after the mount. A chat's id may have an escaped slash."""
    path = scope["path"].removeprefix(scope.get("root_path", "")).removeprefix("/")
    raw = [unquote(each) for each in (scope.get("raw_path") or b"").decode("latin-1").split("/")]
    tails = (raw[at:] for at in range(len(raw)))
    return list(filter(None, next((t for t in tails if "/".join(t) == path), path.split("/"))))


def _need(request: Request, method: str) -> None:
    if request.method != method:
        raise ContractError("wrong_method", "method", request.method, method)
