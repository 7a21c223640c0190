/** `toSse` and `toResponse` on live handles. The cases of the area `sse` cover what they encode. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { RunHandle, Supervisor, toResponse, toSse } from "run-terminal";

class Silent extends RunHandle {
  reading = new Promise((resolve) => {
    this.onRead = resolve;
  });

  async *readEvents(_, signal) {
    this.signal = signal;
    this.onRead();
    await once(signal, "abort");
    yield Promise.reject(signal.reason);
  }
}

test("it goes on after an id, and sends only what UTF-8 and JSON can hold", async () => {
  const handle = new Supervisor().start(async (run) => {
    run.emit("seen");
    run.emit("\ud83d\u2028");
    return new Map();
  });
  const response = toResponse(handle, "events", { after: 1 });
  assert.equal(response.headers.get("content-type"), "text/event-stream");
  const text = await response.text();
  const [piece, end] = text.match(/(?<=^data: ).*/gm).map((line) => JSON.parse(line));
  assert.deepEqual([piece.text, end.outcome.output], ["\ud83d\u2028", null]);
  assert.deepEqual(text.match(/^id: .*/gm), ["id: 2", "id: 3"]);
});

test("a silent stream is kept alive, and one that a signal ends is no success", async () => {
  const [left, texts] = [new AbortController(), []];
  for await (const text of toSse(new Silent("r"), "ag-ui", {
    keepAliveMs: 1,
    signal: left.signal,
  })) {
    if (texts.push(text) === 3) left.abort();
  }
  assert.deepEqual(texts.slice(1, 3), Array(2).fill(": keep-alive\n\n"));
  assert.match(texts.at(-1), /RUN_ERROR/);
});

test("a dropped connection ends a read that is waiting, with no warning", async () => {
  const [handle, warnings] = [new Silent("r"), []];
  const logger = { warn: (text) => warnings.push(text) };
  const reader = toResponse(handle, "ai-sdk", { logger }).body.getReader();
  await reader.read();
  reader.read();
  await handle.reading;
  await reader.cancel();
  assert.deepEqual([handle.signal.aborted, warnings], [true, []]);
});

test("a failed read is an error whose text only the log has", async () => {
  for (const protocol of ["ai-sdk", "ag-ui", "events"]) {
    const [handle, warnings] = [new Silent("r"), []];
    handle.readEvents = async function* () {
      yield Promise.reject(new Error("private"));
    };
    const logger = { warn: (text) => warnings.push(text) };
    const text = await toResponse(handle, protocol, { logger }).text();
    assert.deepEqual([text.includes("stream_failed"), text.includes("private")], [true, false]);
    assert.match(warnings.join(), /private/);
  }
});

test("bad options are refused before a response begins", () => {
  for (const options of [{ after: 1 }, { tools: "no" }, { keepAliveMs: 0 }]) {
    const [field] = Object.keys(options);
    assert.throws(() => toResponse(new Silent("r"), "ai-sdk", options), { field });
  }
});

test("an object is sent as its JSON, and never as an empty reply", async () => {
  class Invoice {
    cents = 25;
  }
  for (const protocol of ["ai-sdk", "ag-ui", "events"]) {
    const sent = (result) =>
      toResponse(
        new Supervisor().start(async () => result),
        protocol,
      ).text();
    assert.match((await sent(new Invoice())).replaceAll("\\", ""), /{"cents":25}/);
    assert.match(await sent(new Map()), /output_missing/);
  }
});

test("a long message is sent again whole when another is retracted", async () => {
  const words = Array.from({ length: 5000 }, (_, number) => `${number} `);
  const handle = new Supervisor().start(async (run) => {
    const [first, second] = [run.message(), run.message()];
    first.emit("Wrong");
    for (const word of words) {
      second.emit(word);
      await setImmediate();
      if (word === "2500 ") first.emit("again");
    }
    first.retract();
  });
  const [, again] = (await toResponse(handle, "ai-sdk-7").text()).split('"reset-step"}');
  const chunks = again.match(/(?<=^data: ){.*/gm).map((line) => JSON.parse(line));
  assert.equal(chunks.map(({ delta = "" }) => delta).join(""), words.join(""));
  assert(chunks.length < 1500, "the encoder has held each piece by itself");
});

test("a reader that leaves a long reply halfway is let go", async () => {
  const handle = new Supervisor().start((run) => {
    for (let count = 0; count < 20_000; count++) run.emit("word ");
  });
  const texts = toSse(handle, "events");
  for await (const text of texts) if (text.includes("word")) break;
  assert.equal((await texts.next()).done, true);
});

test("many waiting pieces say the same as one at a time", async () => {
  const pieces = Array.from({ length: 300 }, (_, number) => `${number}"\n\u2028é\udc00`);
  const handle = new Supervisor().start((run) => {
    for (const piece of pieces) run.emit(piece);
  });
  await handle.outcome();
  for (const protocol of ["ai-sdk", "ag-ui", "events"]) {
    const sent = await toResponse(handle, protocol).text();
    const chunks = sent.match(/(?<=^data: ){.*/gm).map((line) => JSON.parse(line));
    assert.equal(chunks.map(({ delta, text }) => delta ?? text ?? "").join(""), pieces.join(""));
    if (protocol !== "events") continue;
    assert.deepEqual(
      sent.match(/(?<=^id: ).*/gm).map(Number),
      chunks.map((_, at) => at + 1),
    );
    assert.deepEqual(chunks[7], { number: 8, type: "text", message: 1, text: pieces[7] });
  }
});
