// A gateway's Node worker: worker.mjs LEDGER. It has the routes of worker.py.

import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { ContractError, Supervisor, toResponse } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

const ledger = await openLedger(process.argv[2]);
const supervisor = new Supervisor({ ledger, leaseMs: 3000 });

// Stands in for a real model, so that the example needs no key and no network.
async function model(text, run, call) {
  const message = run.message();
  for (const word of text.split(" ")) {
    await sleep(80, null, { signal: run.signal });
    message.emit(`${word} `);
  }
  if (call) message.toolCall(run.runId, ...call);
}

async function forecast(run) {
  const found = await supervisor.run((child) => model("sunny", child), { parent: run });
  return found.succeeded ? found.output.trim() : "hard to say";
}

const refund = async () => "refunded";

// A script in the place of `follow` with `remember: true`. Either worker can go on.
async function reply(run) {
  run.publish("worker", "Node");
  const turns = await run.history();
  const turn = turns.at(-1);
  const done = [...turn.remembered]; // The steps of earlier attempts.

  async function say(text, call) {
    if (done.shift()) return;
    await model(text, run, call);
    await run.remember(text);
  }

  async function use(callId, tool) {
    if (done.length > 0) return done.shift();
    if (turn.begun.length > 0) {
      await run.remember("unknown"); // It was cut off, and may have taken effect.
      return "unknown";
    }
    return run.tool(callId, async () => {
      const output = await tool(run);
      run.toolResult(callId, { output });
      await run.remember(output);
      return output;
    });
  }

  if (turn.resumes) {
    const [request] = turns.at(-2).outcome.requests;
    if (turn.input[request.id] !== true) {
      run.toolResult(request.tool_call_id, { output: "denied" });
      await say("All right, I have refunded nothing.");
    } else if ((await use(request.tool_call_id, refund)) === "refunded") {
      await say("Done. The money is on its way.");
    } else {
      await say("The refund may have gone through, so please check your account.");
    }
  } else if (/refund/i.test(turn.input)) {
    await say("That needs your approval.", ["refund", { order: 7, euros: 25 }]);
    run.requestInput([{ id: "refund", tool_call_id: run.runId, message: "Refund €25?" }]);
  } else if (/weather/i.test(turn.input)) {
    await say("Let me check.", ["forecast", { city: "Lisbon" }]);
    await say(`It is ${await use(run.runId, forecast)} in Lisbon.`);
  } else if (/story/i.test(turn.input)) {
    const length = Number(/\d{1,4}/.exec(turn.input) ?? 80);
    const sheep = Array.from({ length }, (_, index) => `${index + 1},`);
    await say("Once upon a time, a shepherd counted her sheep:");
    while (sheep.length > 0) await say(sheep.splice(0, 10).join(" "));
    await say("and fell asleep.");
  } else {
    await say("Ask me about the weather, for a refund or for a story.");
  }
}

supervisor.register("reply", reply);

const routes = {
  async "POST /chats/*/runs"(chat, request) {
    const { id, input, resumes } = await json(request);
    const handle = await supervisor.submit("reply", {
      runId: id,
      key: chat,
      input,
      resumes,
      ifBusy: "queue",
      timeoutMs: 120_000,
      deliver: true,
    });
    return Response.json(handle.runId);
  },

  async "GET /chats/*/runs"(chat) {
    const turns = await supervisor.history(chat);
    return Response.json(turns.map(({ runId, input, resumes }) => ({ id: runId, input, resumes })));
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
  const advice = outcome.retryable ? " Please ask again." : "";
  let text = notices[outcome.reason] ?? `Sorry, that went wrong.${advice}`;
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
