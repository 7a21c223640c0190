from contextlib import ExitStack

import pytest

from tests.support.scripts import LANGUAGES
from tests.support.writers import Writer, all_at_once


@pytest.fixture
def start_writers(typescript):
    """Starts processes, Python and Node by turns, with the ledger open."""
    with ExitStack() as stack:

        def start(target, count, languages=LANGUAGES, script="writer"):
            writers = [
                stack.enter_context(Writer(languages[index % len(languages)], script))
                for index in range(count)
            ]
            all_at_once(writers, "open", lambda _: {"target": target})
            return writers

        yield start


@pytest.fixture(params=LANGUAGES)
def writer(request, typescript):
    with Writer(request.param) as writer:
        yield writer
