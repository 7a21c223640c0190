// A gateway's Node worker: worker.mjs LEDGER. It has the routes of worker.py.

import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { ContractError, Supervisor, toResponse } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

const SHEEP = Array.from({ length: 1000 }, (_, index) => index + 1);
const STORY = `Once upon a time, a shepherd counted her sheep: ${SHEEP.join(", ")}`;

const ledger = await openLedger(process.argv[2]);
const supervisor = new Supervisor({
  ledger,
  leaseMs: 3000,
  keepEventsMs: 86_400_000,
});

// Stands in for `follow` and a real model, so that the example needs no key and no network.
async function model(text, run) {
  const message = run.message();
  for (const word of text.split(" ")) {
    await sleep(80, null, { signal: run.signal });
    message.emit(`${word} `);
  }
}

async function reply(run) {
  const [given] = run.inputs;
  if (run.resumes) {
    const [request] = (await supervisor.wait(run.resumes)).requests;
    if (given[request.id] === true) {
      run.toolResult(request.tool_call_id, { output: "refunded" });
      await model("Done. The money is on its way.", run);
    } else {
      run.toolResult(request.tool_call_id, { output: "denied" });
      await model("All right, I have refunded nothing.", run);
    }
  } else if (/refund/i.test(given)) {
    await model("That needs your approval.", run);
    run.message().toolCall(run.runId, "refund", { order: 7, euros: 25 });
    run.requestInput([{ id: "refund", tool_call_id: run.runId, message: "Refund €25?" }]);
  } else if (/weather/i.test(given)) {
    await model("Let me check.", run);
    run.message().toolCall(run.runId, "forecast", { city: "Lisbon" });
    const found = await supervisor.run((child) => model("sunny", child), { parent: run });
    const sky = found.succeeded ? found.output.trim() : "hard to say";
    run.toolResult(run.runId, { output: sky });
    await model(`It is ${sky} in Lisbon.`, run);
  } else if (/story/i.test(given)) {
    await model(STORY, run);
  } else {
    await model("Ask me about the weather, for a refund or for a story.", run);
  }
}

const routes = {
  async "POST /chats/*/runs"(chat, request) {
    const { id, input, resumes } = await json(request);
    const handle = await supervisor.submit(reply, {
      runId: id,
      key: chat,
      input,
      resumes,
      ifBusy: "queue",
      timeoutMs: 120_000,
      tags: { worker: "Node" },
      deliver: true,
    });
    return Response.json(handle.runId);
  },

  async "GET /chats/*/runs"(chat) {
    const runs = [];
    for (const { runId, resumes, tags } of await ledger.runs({ key: chat })) {
      runs.push({ id: runId, inputs: await ledger.inputs(runId), resumes, ...tags });
    }
    return Response.json(runs);
  },

  async "POST /chats/*/stop"(chat) {
    return Response.json(await supervisor.stop({ key: chat, detail: "user /stop" }));
  },

  async "GET /runs/*/events"(runId, request) {
    const handle = await supervisor.attach(runId);
    const after = Number(request.headers["last-event-id"] ?? 0);
    return handle ? toResponse(handle, "events", { after }) : notFound();
  },
};

const notFound = () => new Response("Not found", { status: 404 });

async function answer(request) {
  const [, kind, id, action] = request.url.split("/");
  const route = routes[`${request.method} /${kind}/*/${action}`] ?? notFound;
  try {
    return await route(id, request);
  } catch (error) {
    if (!(error instanceof ContractError)) throw error;
    return Response.json({ detail: error.code }, { status: 400 });
  }
}

// The last word on each message. A real gateway posts it to its chat platform here.
function send({ runId, key, outcome }) {
  const notices = { completed: outcome.output, cancelled: "Stopped." };
  let text = notices[outcome.reason] ?? "Sorry, that went wrong. Please ask again.";
  if (outcome.succeeded && outcome.code === "input_lapsed") {
    text = "That request has lapsed, so I have refunded nothing.";
  }
  console.log(JSON.stringify({ chat: key, text, idempotency_key: runId }));
}

const server = createServer((request, response) => {
  answer(request)
    .then(({ status, headers, body }) => {
      response.writeHead(status, Object.fromEntries(headers)).flushHeaders();
      return pipeline(Readable.fromWeb(body), response); // A reader who leaves ends the read.
    })
    .catch(() => response.destroy());
}).listen(0, "127.0.0.1");
await once(server, "listening");
console.log(String(server.address().port));
const delivering = supervisor.deliver(send);
await once(process.stdin.resume(), "end");
await supervisor.drain({ waitMs: 1000 });
await delivering;
server.close(() => ledger.close());
