// The Node version of worker.py.

import { connect } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";
import { jobsOf, now, serve, tell } from "./server.mjs";

const MAY_HAVE_RUN = "The tool was interrupted, and may have taken effect.";
const DID_NOT_RUN = "The tool did not run.";
const [target, port, lease, drainWait, flaw] = process.argv.slice(2);
const ledger = await openLedger(target);
const keepEventsMs = flaw === "unnamed" ? 3_600_000 : undefined;
const supervisor = new Supervisor({ ledger, leaseMs: 1000 * lease, keepEventsMs });

const openCalls = (chat) => (chat.at(-1)?.calls ?? []).filter((call) => !("result" in call));
const callOf = (chat, id) => openCalls(chat).find((call) => call.id === id) ?? {};
const resultOf = (call) => call.result ?? (call.has_begun ? MAY_HAVE_RUN : DID_NOT_RUN);

function addItem(chat, item) {
  if (item.calls) chat.push(structuredClone(item));
  else callOf(chat, item.id).result = item.result;
}

function chatOf(turns) {
  const chat = [];
  for (const turn of turns) {
    if (turn.replaced.length > 0) {
      const calls = chatOf(turn.replaced).flatMap((step) => step.calls ?? []);
      chat.push({ discarded: calls.filter((call) => call.has_begun) });
    }
    if (!turn.resumes) chat.push({ user: turn.input });
    else for (const [id, yes] of Object.entries(turn.input)) callOf(chat, id).is_approved = yes;
    for (const [at, item] of [...turn.remembered, null].entries()) {
      for (const { id, after } of turn.begun) if (after === at) callOf(chat, id).has_begun = true;
      if (item) addItem(chat, { ...item, of: turn.runId });
    }
    if (turn.cutOffText) chat.push({ text: turn.cutOffText, calls: [], of: turn.runId });
  }
  return chat;
}

function toMessages({ user, discarded, text, calls, of }) {
  if (user) return { role: "user", text: user };
  if (discarded) {
    const results = Object.fromEntries(discarded.map((call) => [call.order, resultOf(call)]));
    return { role: "system", results };
  }
  return [
    { role: "model", text, calls: calls.map(({ id, order }) => ({ id, order })), of },
    ...calls.map((call) => ({ role: "tool", id: call.id, result: resultOf(call) })),
  ];
}

async function askTheModel(run, chat) {
  const request = { run_id: run.runId, attempt: run.attempt, messages: chat.flatMap(toMessages) };
  const [message, socket] = [run.message(), connect(Number(port), "127.0.0.1")];
  let text = "";
  try {
    socket.write(`${JSON.stringify(request)}\n`);
    for await (const line of createInterface(socket)) {
      run.signal.throwIfAborted();
      const { piece, refusal, calls } = JSON.parse(line);
      if (refusal) throw new Error(refusal);
      for (const call of calls ?? []) message.toolCall(call.id, "pay", { order: call.order });
      if (calls) return { text, calls, of: run.runId };
      message.emit(piece);
      text += piece;
    }
    throw new Error("the model hung up");
  } finally {
    socket.destroy();
  }
}

async function reply(run) {
  async function keep(item) {
    await run.remember(item);
    addItem(chat, item);
  }

  function pay({ id, order, seconds }) {
    const wanted_at = now();
    async function perform() {
      tell({ note: "effect", order, wanted_at, run_id: run.runId, attempt: run.attempt });
      await sleep(1000 * seconds, null, { signal: run.signal });
      run.toolResult(id, { output: `paid ${order}` });
      await keep({ id, result: `paid ${order}` });
    }
    return flaw === "unwritten" ? perform() : run.tool(id, perform);
  }

  async function payAll(isDue) {
    const paying = openCalls(chat).filter(isDue).map(pay);
    await Promise.allSettled(paying);
    await Promise.all(paying);
  }

  const turns = await run.history();
  const chat = chatOf(flaw === "forgetful" ? turns.slice(-1) : turns);
  for (const { id, has_begun, is_approved, needs_approval } of openCalls(chat)) {
    if (has_begun) await keep({ id, result: MAY_HAVE_RUN });
    else if (!(is_approved ?? needs_approval)) {
      run.toolResult(id, { error: DID_NOT_RUN });
      await keep({ id, result: DID_NOT_RUN });
    }
  }
  await payAll((call) => call.is_approved);
  while (openCalls(chat).length === 0 && chat.at(-1).calls?.length !== 0) {
    await keep(await askTheModel(run, chat));
    await payAll((call) => !call.needs_approval);
  }
  const requests = openCalls(chat).map(({ id }) => ({ id, tool_call_id: id }));
  if (requests.length > 0) run.requestInput(requests);
}

supervisor.register("reply", reply);
const jobs = jobsOf(supervisor, flaw === "unnamed" ? reply : "reply");
await serve(jobs, () => supervisor.drain({ waitMs: 1000 * drainWait }));
await ledger.close();
