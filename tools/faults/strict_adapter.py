"""The Python adapter, made to die of an error that nobody handles, as Node does.

Python only logs such an error in a task or a thread. The timeline then goes wrong, and a slip in an
edit would pass for a fault that the cases caught.
"""

import gc
import logging
import os
import runpy
import threading
from functools import partial

from run_terminal.adapter import timeline
from run_terminal.adapter.serve import Operation


class _Fatal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        os.write(2, self.format(record).encode(errors="replace"))
        os._exit(1)


def _play_and_collect(play: Operation, given: object) -> object:
    result = play(given)
    gc.collect()  # A task reports its error only when it is collected.
    return result


if __name__ == "__main__":
    logging.getLogger().addHandler(_Fatal(logging.ERROR))
    threading.excepthook = lambda crash: logging.error("a thread crashed", exc_info=crash.exc_value)
    for name, play in timeline.OPERATIONS.items():
        timeline.OPERATIONS[name] = partial(_play_and_collect, play)
    runpy.run_module("run_terminal.adapter")
