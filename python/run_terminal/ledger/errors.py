"""What can go wrong with a store. A caller's own mistakes are `ContractError`s."""

from typing import Literal

from ..contract.redact import redact

LedgerErrorCode = Literal[
    "invalid_target",
    "missing_driver",
    "unreachable",
    "not_a_ledger",
    "newer_format",
    "read_only",
    "disk_full",
    "locked",
    "corrupt",
    "import_conflict",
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
    """The call changed nothing, unless the connection was lost while it was being committed."""

    def __init__(self, code: LedgerErrorCode, message: str) -> None:
        super().__init__(code, redact(message))
        self.code = code

    def __str__(self) -> str:
        return str(self.args[1])


def store_failure(place: str, code: LedgerErrorCode, cause: object) -> LedgerError:
    return LedgerError(code, f"{place}: {_SUMMARIES[code]} ({' '.join(str(cause).split())})")
