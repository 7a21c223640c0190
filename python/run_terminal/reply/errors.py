"""The error for a reply that is no success, and how others' errors become it (ERROR rules)."""

from collections.abc import Mapping

from ..contract.complaint import code_of_status, complaint_in, with_causes
from ..contract.text import redact_error
from ..contract.thrown import RunFailedError, is_from_a_provider, message_of, type_names

# A code for each of a framework's errors, by the name of its class or of a base. Going by names
# lets one table serve versions that lack some of the classes.
Codes = Mapping[str, str]

_FRAMEWORKS_OWN = ("step_limit", "guardrail")


class ProviderError(RunFailedError):
    """The provider failed, or did not prove success. `status` is its HTTP status, if any."""

    def __init__(
        self,
        message: str,
        status: int | None = None,
        code: str | None = None,
        *,
        retry_after: float | None = None,
    ) -> None:
        code = code or code_of_status(status)
        super().__init__(redact_error(message), code, retry_after=retry_after)
        self.status = status


def provider_error(error: object, message: str, code: str | None = None) -> ProviderError:
    """What the error carries comes before `code`."""
    status, carried, wait = complaint_in(error)
    named = ProviderError(message, status, carried or code, retry_after=wait)
    named.__cause__ = error if isinstance(error, BaseException) else None
    return named


def translate(error: Exception, codes: Codes, *, is_providers: bool = False) -> Exception:
    """An error that is neither the provider's nor the framework's stays as it is."""
    if isinstance(error, RunFailedError):
        return error
    code = next((codes[name] for name in type_names(error) if name in codes), None)
    message = message_of(error)
    if code in _FRAMEWORKS_OWN:
        named = RunFailedError(message, code)
        named.__cause__ = error
        return named
    if not (code or is_providers or is_from_a_provider(error)):
        return error
    # "Connection error" says little, and the client and its HTTP library each wrap the reason.
    reason = message_of(with_causes(error)[:3][-1])
    if reason not in message and complaint_in(error).code is None:
        message += f" ({reason})"
    return provider_error(error, message, code)
