"""The manual's examples of `instrument`, in both languages, scraped by a real Prometheus."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from run_terminal import RunTerminal, open_ledger
from tests.support.markdown import blocks_of
from tests.support.waiting import until
from tools.node import ROOT
from tools.ports import reserve_port

# Each makes four runs that end, of which one is a child, one that is refused, and one that stays.
TRAFFIC = {
    "metrics.py": """
import asyncio
from run_terminal import KeyBusyError, RunFailedError
from run_terminal.frameworks import following

async def child(run):
    run.add_usage("small", input_tokens=100)

async def answer(run):
    run.publish("no output yet")
    await asyncio.sleep(0.2)
    run.emit("private")
    with following(run) as reply, reply.begin_call("asked") as call:
        call.provider, call.model = "openai", "small"
        call.usage(input_tokens=20, output_tokens=1)
        call.usage(output_tokens=3, reasoning_tokens=2)
        call.content()
        call.finish("stop")
    await supervisor.run(child, parent=run)

def refuse(run):
    raise RunFailedError("private", "rate_limited")

async def forever(run):
    await asyncio.Future()

supervisor.run_sync(answer)
supervisor.run_sync(refuse)
supervisor.run_sync(forever, timeout=0.01)
supervisor.submit_sync(forever, key="python")
try:
    supervisor.run_sync(forever, key="python", if_busy="reject")
except KeyBusyError:
    print("done", flush=True)
input()
""",
    "metrics.mts": """
import { setTimeout as sleep } from "node:timers/promises";
import { RunFailedError } from "run-terminal";
import { following } from "run-terminal/frameworks";

const forever = (run) => sleep(1e9, undefined, { signal: run.signal });
await supervisor.run(async (run) => {
  run.publish("no output yet");
  await sleep(200);
  run.emit("private");
  await following(run, (reply) => {
    const call = reply.beginCall({ model: "asked" });
    Object.assign(call, { provider: "openai", model: "small" });
    call.usage({ inputTokens: 20, outputTokens: 1 });
    call.usage({ outputTokens: 3, reasoningTokens: 2 });
    call.content();
    call.finish("stop");
    call.end();
  });
  await supervisor.run((child) => child.addUsage("small", { inputTokens: 100 }), { parent: run });
});
await supervisor.run(() => Promise.reject(new RunFailedError("private", { code: "rate_limited" })));
await supervisor.run(forever, { timeoutMs: 10 });
await supervisor.submit(forever, { key: "node" });
await supervisor.run(forever, { key: "node", ifBusy: "reject" }).catch(() => console.log("done"));
""",
}


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def query(tmp_path, monkeypatch, node):
    prometheus = shutil.which("prometheus") or pytest.skip("apt install prometheus")
    (tmp_path / "node_modules").symlink_to(ROOT / "tests/frameworks/node_modules")
    monkeypatch.chdir(tmp_path)
    with open_ledger("runs.db", clock=lambda: 0) as ledger:
        ledger.start("owed since 1970", deliver=True)
        ledger.finish("owed since 1970", RunTerminal("ok", "completion"))
    with ExitStack() as stack:
        targets = []
        for block in (each for each in blocks_of(ROOT / "docs/operating.md") if each.file):
            (tmp_path / block.file).write_text(block.code + TRAFFIC[block.file])
            program = [sys.executable] if block.language == "python" else node
            settings = os.environ | {"METRICS_PORT": str(port := reserve_port())}
            worker = running([*program, block.file], env=settings, stdout=subprocess.PIPE)
            assert stack.enter_context(worker).stdout.readline() == "done\n"
            targets.append(f"127.0.0.1:{port}")
        job = {
            "job_name": "workers",
            "scrape_interval": "200ms",
            "static_configs": [{"targets": targets}],
        }
        (tmp_path / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
        address = f"127.0.0.1:{reserve_port()}"
        flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", "--log.level=error"]
        stack.enter_context(running([prometheus, *flags, f"--web.listen-address={address}"]))

        def query(text):
            url = f"http://{address}/api/v1/query?{urlencode({'query': text})}"
            with suppress(OSError), build_opener(ProxyHandler({})).open(url) as response:
                found = json.load(response)["data"]["result"]
                return {
                    " ".join(each["metric"].values()): float(each["value"][1]) for each in found
                }

        until(lambda: query("count(run_terminal_open_runs)") == {"": 2})
        yield query


def test_the_metrics_of_both_languages_reach_prometheus(query):
    def named(pattern, labels=""):
        return f'{{__name__=~"{pattern.replace("*", "(_seconds)?")}", {labels}}}'

    endings = {"completed": 4, "rate_limited": 2, "hard_timeout": 2}
    assert query("sum by (run_terminal_ending) (run_terminal_runs_total)") == endings
    durations = named("gen_ai_invoke_agent_duration*_count", 'gen_ai_operation_name="invoke_agent"')
    assert query(f"sum by (error_type) ({durations})") == {
        "": 4,
        "rate_limited": 2,
        "hard_timeout": 2,
    }
    first_outputs = named("run_terminal_time_to_first_output*_bucket", 'le=~"0.1|409.6"')
    assert query(f"sum by (le) ({first_outputs})") == {"0.1": 0, "409.6": 2}
    by_call = "sum by (gen_ai_provider_name, gen_ai_request_model, gen_ai_response_model)"
    for kind, counts in {
        "input": {"openai asked small": 40, "unknown small": 200},
        "output": {"openai asked small": 6},
        "reasoning_output": {"openai asked small": 4},
        "cache_read_input": {},
    }.items():
        assert query(f"{by_call} (gen_ai_client_inference_usage_{kind}_tokens_total)") == counts
    assert query("sum(run_terminal_open_runs)") == {"": 2}
    ages = query(named("run_terminal_oldest_delivery_age*")).values()
    assert [1.7e9 < age < 1e10 for age in ages] == [True, True]
    assert "private" not in " ".join(query('{job="workers"}'))
