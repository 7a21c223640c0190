"""The filters that select runs (LEDGER-11), as parameters for the SQL."""

from datetime import datetime

from ..contract.checks import check_id, check_word
from ..contract.terminal import STATUS_OF_KIND
from ..contract.times import check_time, to_milliseconds

_KIND_OF_STATUS: dict[str, str] = {status: kind for kind, status in STATUS_OF_KIND.items()}
_KIND_OF_STATUS["running"] = ""

STATUS_FILTERS = tuple(_KIND_OF_STATUS)


def filter_parameters(
    status: str | None, key: str | None, since: datetime | None, sealed: bool | None
) -> dict[str, object]:
    if status is not None:
        check_word("status", status, STATUS_FILTERS)
    return {
        "kind": status and _KIND_OF_STATUS[status],
        "key": None if key is None else check_id("key", key),
        "since": None if since is None else to_milliseconds(check_time("since", since)),
        "sealed": None if sealed is None else int(sealed),
    }
