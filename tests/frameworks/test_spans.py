"""`instrument`, seen through the OpenTelemetry SDK's in-memory exporter."""

import asyncio

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from run_terminal import KeyBusyError, Supervisor
from run_terminal.opentelemetry import instrument


class Traced:
    def __init__(self):
        self.exporter, provider = InMemorySpanExporter(), TracerProvider()
        provider.add_span_processor(SimpleSpanProcessor(self.exporter))
        self.supervisor, self.tracer = Supervisor(), provider.get_tracer("app")
        instrument(self.supervisor, agent_name="helper", tracer_provider=provider)

    def spans(self):
        spans = self.exporter.get_finished_spans()
        return {span.attributes.get("run_terminal.run_id", span.name): span for span in spans}

    def parents(self):
        names = {span.context.span_id: name for name, span in self.spans().items()}
        return {
            name: span.parent and names[span.parent.span_id] for name, span in self.spans().items()
        }


@pytest.fixture
def traced():
    return Traced()


async def forever(run):
    await asyncio.Future()


def test_spans_nest_as_the_runs_do(traced):
    def blocking_child(run):
        traced.tracer.start_span("model").end()

    async def parent(run):
        with traced.tracer.start_as_current_span("tool"):
            await traced.supervisor.run(blocking_child, "child", parent=run)
        runs.put_nowait(run)
        await asyncio.Future()

    async def main():
        with traced.tracer.start_as_current_span("request"):
            handle = traced.supervisor.start(parent, run_id="parent")
        await traced.supervisor.run(lambda _: None, "from outside", parent=await runs.get())
        await handle.stop()
        await handle.outcome()

    runs = asyncio.Queue()
    asyncio.run(main())
    assert traced.parents() == {
        "request": None,
        "parent": "request",
        "tool": "parent",
        "child": "tool",
        "model": "child",
        "from outside": "parent",
    }


def test_only_a_failure_is_an_error_and_no_text_gets_in(traced):
    async def fail(run):
        run.emit("private output")
        raise KeyError("private prompt")

    async def main():
        await traced.supervisor.run(lambda _: "private output", "completed")
        await traced.supervisor.run(fail, "failed")
        await traced.supervisor.run(forever, "slow", timeout=0.001)
        handle = traced.supervisor.start(forever, run_id="stopped", key="chat")
        with pytest.raises(KeyBusyError):
            traced.supervisor.start(forever, run_id="refused", key="chat", if_busy="reject")
        await handle.stop("private detail")
        await handle.outcome()

    asyncio.run(main())
    spans = traced.spans()
    assert {
        name: (span.status.status_code.name, span.attributes.get("error.type"))
        for name, span in spans.items()
    } == {
        "completed": ("UNSET", None),
        "failed": ("ERROR", "KeyError"),
        "slow": ("ERROR", "hard_timeout"),
        "refused": ("ERROR", "KeyBusyError"),
        "stopped": ("UNSET", None),
    }
    assert spans["stopped"].name == "invoke_agent helper"
    assert spans["stopped"].attributes == {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.name": "helper",
        "gen_ai.conversation.id": "chat",
        "run_terminal.run_id": "stopped",
        "run_terminal.reason": "cancelled",
        "run_terminal.ending": "stopped",
    }
    assert not any("private" in span.to_json() for span in spans.values())


def test_in_typescript(node_test):
    node_test("spans.test.mjs")
