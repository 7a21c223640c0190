"""The `url.read` operation: what a ledger's target means, without connecting to it."""

from typing import Any

from ..ledger.errors import LedgerError
from ..ledger.stores.postgres.settings import read_settings
from ..ledger.stores.target import is_postgres

AREAS = ["urls"]


def read_url(given: Any) -> object:
    target = given["target"]
    try:
        return read_settings(target, given.get("environment", {})) if is_postgres(target) else None
    except LedgerError as error:
        quoted = [text for text in given.get("look_for", []) if text in str(error)]
        return {"refused": error.code, "quoted": quoted}
