"""What every `follow` does around its framework: check, read the reply, and raise its fault."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ..contract.errors import ContractError
from ..contract.thrown import (
    RunFailedError,
    code_of_status,
    is_from_a_provider,
    message_of,
    type_names,
)
from ..reply.errors import ProviderError
from ..reply.reader import Reply
from ..supervisor.core.classify import is_control_flow
from ..supervisor.errors import RunInterruptedError
from ..supervisor.run import Run

# A code for each of a framework's errors, by the name of its class or of a base. Going by names
# lets one table serve versions that lack some of the classes.
Codes = Mapping[str, str]


@contextmanager
def needing(module: str, package: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ImportError(f"{module} needs {package}: pip install {package}") from error


@contextmanager
def following(run: Run, codes: Codes) -> Iterator[Reply]:
    if not isinstance(run, Run):
        raise ContractError("not_a_run", "run", run)
    refuse_if_stopped(run)
    reply = Reply(run)
    try:
        yield reply
    except Exception as error:
        if isinstance(error, RunFailedError) or is_control_flow(error):
            raise
        # A faulty reply explains whatever the framework then made of it.
        if fault := reply.fault() or translate(error, codes):
            raise fault from error
        raise
    finally:
        reply.end_tools()
    if fault := reply.fault():
        raise fault


def refuse_if_stopped(run: Run) -> None:
    if run.stopped:
        raise RunInterruptedError("the run was stopped")


def translate(error: BaseException, codes: Codes) -> RunFailedError | None:
    """Gives nothing for an error that is neither the provider's nor the framework's."""
    code = next((codes[name] for name in type_names(error) if name in codes), None)
    if code in ("step_limit", "guardrail"):
        return RunFailedError(message_of(error), code)
    if not (code or is_from_a_provider(error)):
        return None
    message, status = message_of(error), getattr(error, "status_code", None)
    if "APIConnectionError" in type_names(error) and error.__cause__:
        message += f" ({message_of(error.__cause__)})"
    return ProviderError(message, status, code_of_status(status) if status else code)


def wrong_argument(name: str, value: object, expected: str) -> TypeError:
    return TypeError(f"{name}: expected {expected}, got {type(value).__name__}")
