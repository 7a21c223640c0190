"""Warnings, on the `run_terminal` logger. Each is one line, with its secrets masked."""

import contextlib
import json
import logging
import sys

from ...contract.text import quote, redact_error
from ...contract.thrown import describe

logger = logging.getLogger("run_terminal")


def warn(text: str, error: BaseException | None = None, run_id: str | None = None) -> None:
    # No `exc_info`: a traceback would repeat the message unmasked.
    about = "" if run_id is None else f"run {quote(run_id)}: "
    cause = "" if error is None else f": {json.dumps(redact_error(describe(error)))}"
    try:
        logger.warning("%s%s%s", about, text, cause)
    except KeyboardInterrupt:
        raise
    except BaseException:  # A broken filter or handler must not break a run.
        with contextlib.suppress(Exception):
            print(f"run-terminal: {about}{text}{cause}", file=sys.stderr)
