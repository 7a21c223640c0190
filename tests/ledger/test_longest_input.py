"""The limit on an input (TURN-2), which is more than a case may hold."""

import subprocess

import pytest

from run_terminal import ContractError, Supervisor
from tools.node import CURRENT, ROOT

IN_NODE = """
import assert from "node:assert/strict";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

const [ledger, longest] = [await openLedger(":memory:"), "😀".padEnd(15_999_999, "x")];
const supervisor = new Supervisor({ ledger });
for (const start of [
  (input) => ledger.start("a", { input }),
  (input) => supervisor.run(() => "Hi", { runId: "b", input }),
]) {
  await assert.rejects(async () => start(`${longest}x`), { code: "too_large", field: "input" });
  await start(longest);
}
for (const id of "ab") assert.ok((await ledger.inputs(id))[0] === longest);
await ledger.close();
"""


def test_in_python(memory):
    longest = "😀".ljust(15_999_998, "x")  # Its quotes count too.
    for start in (
        lambda input: memory.start("a", input=input),
        lambda input: Supervisor(memory).run_sync(lambda _: "Hi", run_id="b", input=input),
    ):
        with pytest.raises(ContractError, match="input: expected at most 16000000 code points"):
            start(f"{longest}x")
        start(longest)
    assert [memory.inputs(id)[0] == longest for id in "ab"] == [True, True]


def test_in_node(typescript):
    subprocess.run([CURRENT.program, "--input-type=module", "-e", IN_NODE], cwd=ROOT, check=True)
