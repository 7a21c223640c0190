"""Stop, retry and discard: the only requests that change a ledger."""

from collections.abc import Callable
from typing import NamedTuple

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from ..contract.terminal import RunTerminal
from ..ledger.ledger import Ledger
from .pages import find_run
from .rendering import STOPPED_HERE, link


class Action(NamedTuple):
    act: Callable[[Ledger, str], bool]
    otherwise: str


def _stop(ledger: Ledger, run_id: str) -> bool:
    stop = RunTerminal("aborted", "external", STOPPED_HERE)
    return not (find_run(ledger, run_id).sealed or ledger.observe(run_id, stop).sealed)


_NOT_PARKED = "The delivery of this run is not parked, or no longer."
ACTIONS = {
    "stop": Action(_stop, "The run has already ended."),
    "retry": Action(Ledger.retry_delivery, _NOT_PARKED),
    "discard": Action(Ledger.discard_delivery, _NOT_PARKED),
}


def perform(name: str, ledger: Ledger, request: Request) -> Response:
    if not _is_from_our_page(request):
        raise HTTPException(403, "The request did not come from a page of this view.")
    run_id = request.query_params.get("id", "")
    if not ACTIONS[name].act(ledger, run_id):
        raise HTTPException(409, ACTIONS[name].otherwise)
    is_from_the_list = request.query_params.get("back") == "deliveries"
    return RedirectResponse("deliveries" if is_from_the_list else link("run", id=run_id), 303)


def _is_from_our_page(request: Request) -> bool:
    """No page can set these headers. Browsers send the first only over HTTPS or to loopback."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    origin = request.headers.get("origin", "")
    return bool(origin) and origin.partition("://")[2] == request.headers.get("host")
