"""Tells a PostgreSQL URL from a path, without ever repeating a password."""

import re
from pathlib import Path

from ...contract.redact import redact
from ..errors import LedgerError

_URL = re.compile(r"([A-Za-z][\w+.-]+)://(.*)", re.DOTALL)
# Taken for a file's name, these would give each host a private ledger, named after the password.
_MEANT_FOR_A_SERVER = re.compile(
    r"(?:^|[ ;?&])(?:host|dbname|user|password) *="
    r"|^postgres(?:ql)?(?::|;?//)|postgres(?:ql)?://"
    r"|^(?![a-z]:[\\/])(?:[^/.]*//|postgres(?:ql)?/)?[^/\\:]*:.*@"  # user:password@host
    r"|^[^/\\]*@[^/\\]*:[0-9]",  # user@host:port
    re.IGNORECASE | re.DOTALL,
)


def is_postgres(target: str) -> bool:
    """Raises for a target that is neither."""
    if not target:
        raise LedgerError("invalid_target", "the ledger's path or URL is empty")
    url = _URL.fullmatch(target)
    if url is None:
        if _MEANT_FOR_A_SERVER.search(target):
            message = "name a server with a URL: postgresql://user@host:port/database"
            raise LedgerError("invalid_target", message)
        if target.startswith("file:") and not Path(target).exists():
            message = "give a file's plain path, not a file: URI; to only read, use read_only"
            raise LedgerError("invalid_target", message)
        return False
    if url[1] not in ("postgresql", "postgres"):
        message = f"{url[1]}:// is no ledger: give a file's path or a postgresql:// URL"
        raise LedgerError("invalid_target", message)
    # A driver would take the rest of such a password for the host, and quote it in its error.
    if re.search("[@/?#]", url[2].rpartition("@")[0]):
        message = "in a postgresql:// URL, percent-encode @, /, ? and # in the password and options"
        raise LedgerError("invalid_target", message)
    return True


def display_name(url: str) -> str:
    """The URL without its user, password and options."""
    return re.sub(r"(?<=://).*@|\?.*", "", url)


def masked(text: str) -> str:
    """Text that may be a URL, even a mistyped one, as an error may quote it."""
    if "://" in text:  # Where the host was left out, the password stands in the port's place.
        return re.sub(r"(://[^/:\[]*:)(?!\d*(?:[/,]|$))[^/]*", r"\1[REDACTED]", display_name(text))
    is_for_a_server = _MEANT_FOR_A_SERVER.search(text)
    return redact(re.sub(":.*@", ":[REDACTED]@", text) if is_for_a_server else text)
