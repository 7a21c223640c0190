"""Asks the host's `authorize` about each request, before anything of the view runs."""

from collections.abc import Awaitable, Callable
from inspect import isawaitable

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..contract.checks import check_boolean

Authorize = Callable[[Request], bool | Awaitable[bool | None] | None]


def guarded(app: ASGIApp, authorize: Authorize) -> ASGIApp:
    async def check(request: Request) -> None:
        verdict = await run_in_threadpool(authorize, request)
        if isawaitable(verdict):
            verdict = await verdict
        # A redirect to a login page, or a coroutine that was not awaited, is truthy too.
        if not check_boolean("the result of authorize", verdict or False):
            raise HTTPException(403, "You are not allowed to see this.")

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        answer = app
        try:
            if scope["type"] == "http":  # The view has no routes of any other type.
                await check(Request(scope))
        except HTTPException as refusal:
            answer = PlainTextResponse(str(refusal.detail), refusal.status_code, refusal.headers)
        await answer(scope, receive, send)

    return respond
