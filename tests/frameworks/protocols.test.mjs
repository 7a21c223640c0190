// test_protocols.py passes in the outcomes of the shared cases.

import assert from "node:assert/strict";
import test from "node:test";
import { TaskState } from "@a2a-js/sdk";
import { EventSchemas } from "@ag-ui/core/schemas";
import { uiMessageChunkSchema } from "ai";
import { project, RunOutcome } from "run-terminal";

const outcomes = JSON.parse(process.env.OUTCOMES).map((row) => RunOutcome.fromDict(row));

test("A2A", () => {
  const states = new Set(outcomes.map((outcome) => TaskState[project(outcome, "a2a")]));
  assert.deepEqual([states.size, states.has(undefined)], [5, false]);
});

test("AG-UI", () => {
  for (const outcome of outcomes) {
    const event = project(outcome, "ag-ui", { threadId: "t", runId: "r" });
    assert.deepEqual(EventSchemas.parse(event), event);
  }
});

test("the AI SDK's UI stream", async () => {
  for (const outcome of outcomes) {
    const chunk = project(outcome, "ai-sdk");
    assert.deepEqual((await uiMessageChunkSchema().validate(chunk)).value, chunk);
  }
});
