"""What every `follow` does around its framework: check, read the reply, and raise its fault."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from ..contract.errors import ContractError
from ..contract.thrown import RunFailedError
from ..reply.errors import Codes, translate
from ..reply.listener import Message
from ..reply.reader import Flaw, Reply
from ..supervisor.core.classify import is_control_flow
from ..supervisor.errors import RunInterruptedError
from ..supervisor.run import Run
from ..supervisor.runtime.dispatch import dispatch
from .tools import ending_its_tools
from .versions import refuse_older_versions

_unreplaced = WeakKeyDictionary[Run, list[Message]]()


@contextmanager
def following(
    run: Run, *, accept: Iterable[Flaw] = (), codes: Codes | None = None
) -> Iterator[Reply]:
    """Gives the `Reply` to tell of each call, and at its end raises the fault that stands.

    `codes` names the framework's own errors, by the names of their classes.
    """
    if not isinstance(run, Run):
        raise ContractError("not_a_run", "run", run)
    refuse_if_signalled(run)
    reply = Reply(_Listener(run), accept, codes or {})
    try:
        with ending_its_tools(reply, run._driver):
            yield reply
    except Exception as error:
        if isinstance(error, RunFailedError | RunInterruptedError) or is_control_flow(error):
            raise
        # A faulty reply explains whatever the framework then made of it.
        if (fault := reply.fault() or translate(error, codes or {})) is error:
            raise
        raise fault from error
    finally:
        reply.close()
    if standing := reply.fault():
        raise standing


def refuse_if_signalled(run: Run) -> None:
    """This is sooner than `run.stopped`, which waits until the ledger has the signal."""
    if run._driver.state.terminal:
        raise RunInterruptedError("the run was stopped")


@contextmanager
def needing(module: str, package: str) -> Iterator[None]:
    refuse_older_versions(module, package)
    try:
        yield
    except ImportError as error:
        raise ImportError(f"{module} needs {package}: pip install {package}") from error


def wrong_argument(name: str, value: object, expected: str) -> TypeError:
    return TypeError(f"{name}: expected {expected}, got {type(value).__name__}")


class _Listener:
    lock = dispatch

    def __init__(self, run: Run) -> None:
        self.unreplaced = _unreplaced.setdefault(run, [])
        self.message, self.tool_result = run.message, run.tool_result
        self.touch, self.request_input = run.touch, run.request_input
        self.paused = run._held_for_a_tool
        self.count = run._driver.count
        self._run = run

    def refuse_if_signalled(self) -> None:
        refuse_if_signalled(self._run)
