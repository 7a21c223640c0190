"""Stop, retry and discard: the only requests that change a ledger. Each answer names its run."""

from collections.abc import Callable
from typing import Any, NamedTuple

from starlette.exceptions import HTTPException
from starlette.requests import Request

from ..ledger.ledger import Ledger
from ..views.actions import stop_run
from .lookup import find_run
from .rendering import STOPPED_HERE


class Action(NamedTuple):
    act: Callable[[Ledger, str], bool]
    done: str
    otherwise: str


def _stop(ledger: Ledger, run_id: str) -> bool:
    if is_open := not find_run(ledger, run_id).sealed:
        stop_run(ledger, run_id, STOPPED_HERE)
    return is_open


_NOT_PARKED = "The delivery of run {} is not parked, so nothing was changed."
ACTIONS = {
    "stop": Action(_stop, "Run {} was told to stop.", "Run {} has already ended."),
    "retry": Action(
        Ledger.retry_delivery, "The delivery of run {} will be tried again.", _NOT_PARKED
    ),
    "discard": Action(
        Ledger.discard_delivery, "The delivery of run {} was discarded.", _NOT_PARKED
    ),
}


def perform(name: str, ledger: Ledger, request: Request) -> dict[str, Any]:
    if not _is_from_our_page(request):
        raise HTTPException(403, "The request did not come from a page of this view.")
    action, run_id = ACTIONS[name], request.query_params.get("id", "")
    if not action.act(ledger, run_id):
        raise HTTPException(409, action.otherwise.format(run_id))
    return {"answer": action.done.format(run_id), "run_id": run_id}


def _is_from_our_page(request: Request) -> bool:
    """No page can set these headers. Browsers send the first only over HTTPS or to loopback."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    origin = request.headers.get("origin", "")
    return bool(origin) and origin.partition("://")[2] == request.headers.get("host")
