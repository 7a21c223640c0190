"""The official clients accept whatever the encoders write, however odd the run."""

import json
import subprocess
from pathlib import Path
from random import Random

from run_terminal.adapter.sse import encode
from run_terminal.conformance.generate_sse import SSE


def test_a_generated_run_gives_no_error_but_its_own(node):
    random, streams, errors = Random(2026), [], []
    for given in (SSE[0].generate(random) for _ in range(600)):
        if given["protocol"] != "events":
            given["options"]["continues"] = False  # Each client here is a new one.
            streams.append([given["protocol"], encode(given | {"as_text": True})])
            last = encode(given)[-1]
            errors.append(last.get("errorText") or last.get("message"))
    command = [*node, Path(__file__).with_name("read_streams.mjs")]
    printed = subprocess.check_output(command, input=json.dumps(streams).encode())
    assert json.loads(printed) == errors
