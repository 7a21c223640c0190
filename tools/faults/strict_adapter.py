"""The Python adapter, made to die of an error that nobody handles, as Node does.

Python only logs such an error, or leaves it in a future. The timeline then goes wrong, and a slip
in an edit would pass for a fault that the cases caught.
"""

import gc
import logging
import os
import runpy
from concurrent.futures import Future
from typing import Any
from unittest.mock import patch

from run_terminal.adapter import supervisor

_run_timeline = supervisor.run_timeline
_set_exception = Future.set_exception


class _Fatal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        os.write(2, self.format(record).encode(errors="replace"))
        os._exit(1)


def _run_and_collect(given: Any) -> object:
    result = _run_timeline(given)
    gc.collect()  # A task reports its error only when it is collected.
    return result


def _set_expected_exception(future: Future[Any], error: BaseException) -> None:
    if not hasattr(error, "code"):  # Every error that the ledger means to raise has one.
        logging.error("a ledger call crashed", exc_info=error)
    _set_exception(future, error)


if __name__ == "__main__":
    logging.getLogger().addHandler(_Fatal())
    with (
        patch.object(supervisor, "run_timeline", _run_and_collect),
        patch.object(Future, "set_exception", _set_expected_exception),
    ):
        runpy.run_module("run_terminal.adapter")
