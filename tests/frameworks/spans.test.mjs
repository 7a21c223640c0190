// The Node version of test_spans.py.

import assert from "node:assert/strict";
import { once } from "node:events";
import test, { beforeEach } from "node:test";
import { SpanStatusCode, trace } from "@opentelemetry/api";
import {
  InMemorySpanExporter,
  NodeTracerProvider,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-node";
import { KeyBusyError, Supervisor } from "run-terminal";
import { instrument } from "run-terminal/opentelemetry";

const exporter = new InMemorySpanExporter();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
const [supervisor, tracer] = [new Supervisor(), trace.getTracer("app")];
instrument(supervisor, { agentName: "helper" });
beforeEach(() => exporter.reset());

const forever = (run) => once(run.signal, "abort");
const nameOf = (span) => span?.attributes["run_terminal.run_id"] ?? span?.name;
const eachSpan = (describe) =>
  Object.fromEntries(exporter.getFinishedSpans().map((span) => [nameOf(span), describe(span)]));
const within = (name, work) =>
  tracer.startActiveSpan(name, (span) => work().finally(() => span.end()));

test("spans nest as the runs do", async () => {
  const running = Promise.withResolvers();
  const child = () => tracer.startSpan("model").end();
  async function parent(run) {
    await within("tool", () => supervisor.run(child, { runId: "child", parent: run }));
    running.resolve(run);
    await forever(run);
  }
  const handle = await within("request", async () => supervisor.start(parent, { runId: "parent" }));
  await supervisor.run(() => {}, { runId: "from outside", parent: await running.promise });
  await handle.stop();
  await handle.outcome();
  const withId = (id) => exporter.getFinishedSpans().find((s) => s.spanContext().spanId === id);
  assert.deepEqual(
    eachSpan((span) => nameOf(withId(span.parentSpanContext?.spanId))),
    {
      request: undefined,
      parent: "request",
      tool: "parent",
      child: "tool",
      model: "child",
      "from outside": "parent",
    },
  );
});

test("only a failure is an error, and no text gets in", async () => {
  await supervisor.run(() => "private output", { runId: "completed" });
  await supervisor.run(() => Promise.reject(new RangeError("private prompt")), { runId: "failed" });
  await supervisor.run(forever, { runId: "slow", timeoutMs: 1 });
  const handle = supervisor.start(forever, { runId: "stopped", key: "chat" });
  const refused = supervisor.run(forever, { runId: "refused", key: "chat", ifBusy: "reject" });
  await assert.rejects(refused, KeyBusyError);
  await handle.stop({ detail: "private detail" });
  await handle.outcome();
  assert.deepEqual(
    eachSpan((span) => [SpanStatusCode[span.status.code], span.attributes["error.type"]]),
    {
      completed: ["UNSET", undefined],
      failed: ["ERROR", "RangeError"],
      slow: ["ERROR", "hard_timeout"],
      refused: ["ERROR", "KeyBusyError"],
      stopped: ["UNSET", undefined],
    },
  );
  const all = eachSpan(({ name, attributes, events, status }) => [
    name,
    attributes,
    events,
    status,
  ]);
  assert.deepEqual(all.stopped.slice(0, 2), [
    "invoke_agent helper",
    {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.agent.name": "helper",
      "gen_ai.conversation.id": "chat",
      "run_terminal.run_id": "stopped",
      "run_terminal.reason": "cancelled",
      "run_terminal.ending": "stopped",
    },
  ]);
  assert.doesNotMatch(JSON.stringify(all), /private/);
});
