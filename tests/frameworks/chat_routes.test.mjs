/** What only `chatRoutes` has. test_chat_routes.py has the rest. */

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";
import { chatRoutes } from "run-terminal/web";

test("after the client has left, waitUntil covers the run and an async onEnd", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "routes-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const [ledger, steps] = [await openLedger(join(folder, "chats.db")), []];
  const [left, called, saved] = [1, 2, 3].map(() => Promise.withResolvers());
  async function onEnd() {
    called.resolve();
    await saved.promise;
    steps.push("saved");
  }
  const supervisor = new Supervisor({ ledger, onEnd });
  supervisor.register("reply", () => left.promise);
  let frozen;
  const waitUntil = (done) => {
    frozen = done.then(() => steps.push("frozen"));
  };
  const routes = chatRoutes(supervisor, "reply", { authorize: () => "ann", waitUntil });
  const messages = [{ id: "m", role: "user", parts: [{ type: "text", text: "Hi" }] }];
  const [headers, body] = [
    { "content-type": "application/json" },
    JSON.stringify({ id: "c", messages }),
  ];
  const response = await routes(
    new Request("http://localhost/api/chat", { method: "POST", headers, body }),
  );
  await response.body.cancel();
  left.resolve("Hello");
  await called.promise;
  await supervisor.history("ann");
  await setImmediate();
  saved.resolve();
  await frozen;
  assert.deepEqual(steps, ["saved", "frozen"]);
  await supervisor.drain();
  await ledger.close();
});
