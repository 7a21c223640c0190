"""The view's routes. All are at one depth, so that relative links work under any prefix."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from ..contract.checks import check_boolean
from ..contract.errors import ContractError
from ..ledger.ledger import Ledger
from . import actions, listing, pending, stories
from .access import Authorize, guarded
from .overview import overview
from .problems import EXPECTED, problem_of
from .query import Query
from .rendering import Renderer

_PAGES: dict[str, tuple[str, Callable[[Ledger, Query], dict[str, Any]]]] = {
    "/": ("overview", overview),
    "/now": ("now", pending.now),
    "/runs": ("runs", listing.runs),
    "/run": ("run", stories.run),
    "/chat": ("chat", stories.chat),
    "/deliveries": ("deliveries", pending.deliveries),
}
_WITH_A_FORM = ("now", "runs")  # These show a problem themselves, so that the form stays.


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
            query = Query(request.query_params, hide_text)
            form = {"fields": query.fields, "values": query.values}
            try:
                return render(template, form | look(ledger, query), 200)
            except EXPECTED as error:
                found = problem_of(error, hide_text)
                if template not in _WITH_A_FORM or found.status == 503:
                    raise
                status = found.status if found.is_damage else 400
                return render(template, form | {"problem": found}, status)

        return Route(path, respond)

    def find(request: Request) -> Response:
        return RedirectResponse(stories.find(ledger, Query(request.query_params, hide_text)), 303)

    def action(name: str) -> Route:
        def respond(request: Request) -> Response:
            if not allow_actions:
                raise HTTPException(403, "This view was started without actions.")
            return render("done", actions.perform(name, ledger, request), 200)

        return Route(f"/{name}", respond, methods=["POST"])

    def problem(request: Request, error: Exception) -> Response:
        found = problem_of(error, hide_text)
        # An unknown path may lie deeper than the pages do.
        depth = request.scope["path"].removeprefix(request.scope.get("root_path", "")).count("/")
        is_live = found.status == 503 and request.method == "GET"
        given = {"problem": found, "home": "../" * (depth - 1), "is_live": is_live}
        return render("problem", given, found.status)

    routes: list[BaseRoute] = [
        *map(page, _PAGES),
        *map(action, actions.ACTIONS),
        Route("/find", find),
    ]
    routes.append(Mount("/static", StaticFiles(directory=Path(__file__).parent / "static")))
    return Starlette(
        routes=routes,
        middleware=[Middleware(guarded, authorize=authorize)],
        exception_handlers=dict.fromkeys(EXPECTED, problem),
    )
