// A gateway's Node worker: worker.mjs LEDGER. It has the routes of worker.py.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

const ledger = await openLedger(process.argv[2]);
const supervisor = new Supervisor({ ledger, leaseMs: 3000, recoverEveryMs: 30_000, strict: true });

// Stands in for `follow` and a real model, so that the demo needs no key and no network.
async function model(words, run) {
  for (const word of words.trim().split(" ")) {
    await sleep(50, null, { signal: run.signal });
    run.emit(`${word} `);
  }
}

async function reply(prompt, run) {
  if (prompt.includes("weather")) {
    await model("Let me check.", run);
    const options = { parent: run, tags: { agent: "forecast" } };
    const found = await supervisor.run((child) => model("sunny", child), options);
    await model(`It is ${found.succeeded ? found.output : "hard to say"}`, run);
  } else {
    await model(
      prompt.includes("story") ? "Once upon a time ".repeat(1000) : "You are welcome.",
      run,
    );
  }
}

async function route(request, response) {
  const [, chat, action] = request.url.match(/^\/chats\/([\w-]+)\/(messages|stop)$/) ?? [];
  if (request.method !== "POST" || !chat) response.writeHead(404).end();
  else if (action === "stop") {
    response.end(JSON.stringify(await supervisor.stop({ key: chat, detail: "user /stop" })));
  } else {
    const prompt = await text(request);
    const handle = supervisor.start((run) => reply(prompt, run), {
      key: chat,
      ifBusy: "queue",
      timeoutMs: 120_000,
      idleTimeoutMs: 30_000,
      tags: { chat },
      deliver: true,
    });
    response.writeHead(200, { "run-id": handle.runId }).flushHeaders();
    await pipeline(handle.stream(), response);
  }
}

// The last word on each message. A real gateway posts it to its chat platform here.
function send({ runId, tags, outcome }) {
  const notices = { completed: outcome.output, cancelled: "Stopped." };
  const text = notices[outcome.reason] ?? "Sorry, that went wrong. Please ask again.";
  console.log(JSON.stringify({ chat: tags.chat, text, idempotency_key: runId }));
}

const server = createServer((request, response) => {
  route(request, response).catch(() => response.destroy());
}).listen(0, "127.0.0.1");
await once(server, "listening");
console.log(String(server.address().port));
const delivering = supervisor.deliver(send);
await once(process.stdin.resume(), "end");
await supervisor.drain({ waitMs: 25_000 });
await delivering;
server.close(() => ledger.close());
