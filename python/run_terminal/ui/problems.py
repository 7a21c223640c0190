"""Puts an error into the words of a page."""

from typing import NamedTuple

from starlette.exceptions import HTTPException

from ..contract.errors import ContractError
from ..files.display import readable
from ..ledger.errors import LedgerError
from ..views.runs import without_text

EXPECTED = (HTTPException, ContractError, LedgerError)

_TITLES = {400: "That is not a valid request", 403: "That is not allowed", 404: "Not found"}


class Problem(NamedTuple):
    status: int
    title: str
    cause: str
    is_damage: bool = False


def problem_of(error: Exception, hides_text: bool) -> Problem:
    if isinstance(error, HTTPException):
        title = _TITLES.get(error.status_code, "Nothing was changed")
        return Problem(error.status_code, title, readable(error.detail))
    if not isinstance(error, LedgerError):
        return Problem(400, _TITLES[400], readable(str(error)))
    cause = readable(without_text(error) if hides_text else str(error))
    if error.code == "corrupt":
        return Problem(500, "A part of the ledger is damaged", cause, is_damage=True)
    return Problem(503, "The ledger did not answer", cause)
