"""The error for a reply that is no success."""

from ..contract.text import redact_error
from ..contract.thrown import RunFailedError, code_of_status


class ProviderError(RunFailedError):
    """The provider failed, or did not prove success. `status` is its HTTP status, if any."""

    def __init__(self, message: str, status: int | None = None, code: str | None = None) -> None:
        super().__init__(redact_error(message), code or code_of_status(status))
        self.status = status
