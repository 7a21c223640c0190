// What fixtures cannot say about JavaScript's values.

import assert from "node:assert/strict";
import { createRequire } from "node:module";
import test from "node:test";
import { inspect } from "node:util";
import {
  AGENT_RUN_STATUSES,
  collapse,
  mergeRunTerminal,
  Observation,
  PROVIDER_BLOCK_REASONS,
  RunOutcome,
  RunTerminal,
  redact,
  resolve,
} from "run-terminal";

const stop = new RunTerminal({ kind: "aborted", source: "external" });

test("a terminal is frozen, and prints and serializes plainly", () => {
  assert.throws(() => Object.assign(stop, { kind: "ok" }), TypeError);
  assert.equal(
    inspect(stop),
    "RunTerminal { kind: 'aborted', source: 'external', detail: undefined }",
  );
  assert.equal(JSON.stringify(stop), '{"kind":"aborted","source":"external","detail":null}');
});

test("a caller cannot add to a list of words", () => {
  for (const words of [AGENT_RUN_STATUSES, PROVIDER_BLOCK_REASONS]) {
    assert.throws(() => words.push("paused"), /not extensible/);
  }
});

test("merge returns one of its arguments, also across ESM and CommonJS", () => {
  const equal = createRequire(import.meta.url)("run-terminal").RunTerminal.from_dict(
    stop.to_dict(),
  );
  assert.equal(mergeRunTerminal(undefined, equal), equal);
  assert.equal(mergeRunTerminal(stop, equal), stop);
  assert.ok(stop.equals(equal));
});

test("a row that nobody has read is refused, not guessed at", () => {
  const row = { kind: "paused", source: "external" };
  assert.throws(() => collapse(row), { code: "not_a_terminal" });
  assert.throws(() => mergeRunTerminal(null, row), { code: "not_a_terminal" });
});

test("an observation takes either form, and only a valid Date", () => {
  const budget = new RunTerminal({ kind: "timeout", source: "run_budget" });
  const items = [
    new Observation(stop, new Date(2)),
    new Observation({ terminal: budget, at: new Date(1) }),
  ];
  assert.equal(resolve(items), budget);
  assert.throws(() => new Observation(stop, new Date(Number.NaN)), { code: "invalid_time" });
});

test("anything can be thrown", () => {
  const revoked = Proxy.revocable({}, {});
  revoked.revoke();
  for (const [thrown, reason, error] of [
    ["cancelled", "failed", "cancelled"],
    [undefined, "failed", "undefined"],
    [Symbol("odd"), "failed", "Symbol(odd)"],
    [{ message: "plain" }, "failed", "plain"],
    [Object.create(null), "failed", "Error"],
    [revoked.proxy, "failed", "Error"],
    [AbortSignal.abort().reason, "cancelled", undefined],
    [new DOMException("slow", "TimeoutError"), "failed", "slow"],
  ]) {
    assert.ok(RunOutcome.fromException(thrown).equals(new RunOutcome({ reason, error })), error);
  }
});

test("redaction copes with hostile text (a quadratic pattern would take hours)", () => {
  for (const piece of [
    "://a:",
    "token ",
    "eyJ-",
    "sk-",
    "1",
    "bearer  ",
    'key="\\',
    " ",
    "token=\\",
  ]) {
    assert.ok(redact(`password${piece.repeat(200_000)}\n. pwd=x`).endsWith("\n. pwd=[REDACTED]"));
  }
});
