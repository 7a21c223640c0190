"""What can go wrong with a store. A caller's own mistakes are `ContractError`s."""

from typing import Literal

from ..contract.errors import ContractError
from ..contract.redact import redact
from ..contract.text import quote

LedgerErrorCode = Literal[
    "invalid_target",
    "missing_driver",
    "unreachable",
    "not_a_ledger",
    "older_format",
    "newer_format",
    "read_only",
    "disk_full",
    "locked",
    "corrupt",
    "import_conflict",
    "run_deleted",
    "claim_lost",
    "closed",
    "store_error",
]

_SUMMARIES = {
    "unreachable": "cannot reach the ledger",
    "not_a_ledger": "not a ledger",
    "read_only": "the ledger is read-only",
    "disk_full": "the disk is full",
    "locked": "another connection held a lock for too long",
    "corrupt": "the ledger is damaged",
    "store_error": "the database reported an error",
}


class LedgerError(Exception):
    """The call changed nothing, unless it `is_in_doubt`: its database was lost in mid-write."""

    is_in_doubt = False

    def __init__(self, code: LedgerErrorCode, message: str) -> None:
        super().__init__(code, redact(message))
        self.code = code

    def __str__(self) -> str:
        return str(self.args[1])


def store_failure(place: str, code: LedgerErrorCode, cause: object) -> LedgerError:
    return LedgerError(code, f"{place}: {_SUMMARIES[code]} ({' '.join(str(cause).split())})")


def deleted(run_id: str) -> LedgerError:
    return LedgerError("run_deleted", f"run {quote(run_id)} is no longer in the ledger")


class AlreadyResumedError(ContractError):
    """`run_id` is the run that was first."""

    def __init__(self, resumes: str, run_id: str) -> None:
        super().__init__("already_resumed", "resumes", resumes)
        self.args, self.run_id = (resumes, run_id), run_id


class KeyBusyError(Exception):
    """`if_busy="reject"` found the key in use. `run_ids` are the runs that hold it."""

    code = "key_busy"

    def __init__(self, key: str, run_ids: list[str]) -> None:
        super().__init__(key, run_ids)
        self.key = key
        self.run_ids = run_ids

    def __str__(self) -> str:
        first = f" with run {quote(self.run_ids[0])}" if self.run_ids else ""
        others = f" and {len(self.run_ids) - 1} more" if len(self.run_ids) > 1 else ""
        return f"the key {quote(self.key)} is busy{first}{others}"
