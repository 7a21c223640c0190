"""The view's routes. All are at one depth, so that relative links work under any prefix."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from ..contract.checks import check_boolean
from ..contract.errors import ContractError
from ..files.display import readable
from ..ledger.errors import LedgerError
from ..ledger.ledger import Ledger
from . import actions, pages
from .access import Authorize, guarded
from .overview import overview
from .query import Query
from .rendering import Renderer

_PAGES: dict[str, tuple[str, Callable[[Ledger, Query], dict[str, Any]]]] = {
    "/": ("overview", overview),
    "/now": ("now", pages.now),
    "/runs": ("runs", pages.runs),
    "/run": ("run", pages.run),
    "/deliveries": ("deliveries", pages.deliveries),
}
_TITLES = {400: "That is not a valid request", 403: "That is not allowed", 404: "Not found"}


def make_app(
    ledger: Ledger, *, authorize: Authorize, allow_actions: bool = False, hide_text: bool = False
) -> Starlette:
    """A request is answered only if `authorize(request)`, which may be async, gives True."""
    if not isinstance(ledger, Ledger):
        raise ContractError("not_a_ledger", "ledger", ledger, "the result of open_ledger")
    if not callable(authorize):
        raise ContractError("not_a_function", "authorize", authorize, "a function of a request")
    check_boolean("allow_actions", allow_actions)
    render = Renderer(allow_actions, check_boolean("hide_text", hide_text)).render

    def page(path: str) -> Route:
        def respond(request: Request) -> Response:
            template, look = _PAGES[path]
            found = look(ledger, Query(request.query_params, hide_text))
            return render(template, found, 400 if found.get("problem") else 200)

        return Route(path, respond)

    def action(name: str) -> Route:
        def respond(request: Request) -> Response:
            if not allow_actions:
                raise HTTPException(403, "This view was started without actions.")
            return actions.perform(name, ledger, request)

        return Route(f"/{name}", respond, methods=["POST"])

    def problem(request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            status, cause = error.status_code, error.detail
            title = _TITLES.get(status, "Nothing was changed")
        else:
            status = 400 if isinstance(error, ContractError) else 503
            title, cause = _TITLES.get(status, "The ledger did not answer"), str(error)
        # An unknown path may lie deeper than the pages do.
        depth = request.scope["path"].removeprefix(request.scope.get("root_path", "")).count("/")
        found = {"title": title, "cause": readable(cause), "home": "../" * (depth - 1)}
        return render(
            "problem", found | {"is_live": status == 503 and request.method == "GET"}, status
        )

    routes: list[BaseRoute] = [*map(page, _PAGES), *map(action, actions.ACTIONS)]
    routes.append(Mount("/static", StaticFiles(directory=Path(__file__).parent / "static")))
    handlers = dict.fromkeys((HTTPException, ContractError, LedgerError), problem)
    return Starlette(
        routes=routes,
        middleware=[Middleware(guarded, authorize=authorize)],
        exception_handlers=handlers,
    )
