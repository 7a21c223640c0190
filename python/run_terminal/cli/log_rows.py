"""Reads one row of an observation log, forgiving what people type and refusing what is unclear."""

from ..contract.errors import ContractError
from ..contract.resolve import Observation
from ..contract.terminal import RunTerminal
from ..contract.text import quote
from ..files.iso_time import read_time
from ..files.limits import Unreadable
from ..files.schemas import Fault, explain

_FIELDS = ("run_id", "kind", "source", "detail", "at")
_LARGEST_EXACT_FLOAT = 2**53


def read_log_row(row: object) -> tuple[str, Observation] | list[Fault]:
    if isinstance(row, Unreadable):
        return [Fault("", row.cause)]
    if not isinstance(row, dict):
        return explain("terminal", row)
    if not all(field in row for field in _FIELDS):
        row = {key.strip().lower(): value for key, value in row.items()} | row
    faults = []
    run_id = _run_id(row.get("run_id"))
    if run_id is None:
        faults.append(_run_id_fault(row.get("run_id")))
    words = {field: _word(row[field]) for field in ("kind", "source") if field in row}
    try:
        terminal = RunTerminal.from_dict(row | words)
    except ContractError:
        faults += explain("terminal", row | words)
    at = row.get("at")
    try:
        at = None if at is None or str(at).strip() == "" else read_time(at)
    except ValueError as error:
        faults.append(Fault("at", str(error), at))
    return faults if faults or run_id is None else (run_id, Observation(terminal, at))


def _word(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _run_id(value: object) -> str | None:
    if isinstance(value, str):
        return value if value.strip() else None
    # Spreadsheets and data frames write 42 as 42.0.
    if isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_EXACT_FLOAT:
        return str(int(value))
    return str(value) if type(value) is int else None


def _run_id_fault(value: object) -> Fault:
    cause = f"expected text or a whole number, got {quote(value)}"
    return Fault("run_id", "missing" if value is None else cause, value)
