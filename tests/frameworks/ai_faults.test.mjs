// A turn with two parallel tools and an approval meets each fault at each step, and the five promises
// are judged from outside. SEED=n draws other dialects, orders of the calls and waits of the drain.

import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { DatabaseSync } from "node:sqlite";
import test from "node:test";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";
import { replyWith } from "./ai_chats/agent.mjs";
import { provider } from "./ai_chats/provider.mjs";

const SEED = Number(process.env.SEED ?? 1);
const TOOLS = ["look", "ship", "refund"];
const STEPS = [
  ...["the message", "the resume"].flatMap((each) => [`before ${each}`, `after ${each}`]),
  ...[...TOOLS, "the calls", "the answer"].flatMap((each) => [`before ${each}`, `in ${each}`]),
];

function randomFrom(seed) {
  let state = seed * 7919;
  return (count) => {
    state = (state * 48271) % 2147483647;
    return state % count;
  };
}

/** Each brings its fault about, when every chat is held at its step. */
const FAULTS = {
  async kill(world) {
    world.worker.kill("SIGKILL");
    await world.exited;
    world.moveOn();
  },
  async freeze(world) {
    const file = new DatabaseSync(world.ledger, { timeout: 30_000 });
    file.exec("BEGIN IMMEDIATE"); // Frozen within a write, it would hold up everyone.
    world.worker.kill("SIGSTOP");
    file.exec("ROLLBACK");
    file.close();
    world.moveOn();
    await Promise.all(world.chats.map((chat) => chat.played));
    world.worker.kill("SIGCONT");
    world.release();
    await world.ask({ drain: {} });
  },
  async drain(world) {
    const drained = world.ask({ drain: { waitMs: 1000 } });
    world.moveOn();
    for (const chat of world.chats) if (world.random(3) > 0) chat.released.resolve();
    await drained;
  },
  async stop(world) {
    await Promise.all(world.chats.map((chat) => world.supervisor.stop({ key: chat.key })));
    world.release();
  },
  async supersede(world) {
    await Promise.all(world.chats.map((chat) => chat.send(`Hurry, ${chat.key}.`)));
    world.release();
  },
};

class Chat {
  held = Promise.withResolvers();
  released = Promise.withResolvers();
  messages = [];
  /** For each run, what a reader saw while it was under way. */
  live = new Map();
  made = 0;

  constructor(world, step, isAllAtOnce, dialect) {
    Object.assign(this, { world, step, isAllAtOnce, key: `${dialect} (${step})` });
  }

  async gate(step) {
    if (step !== this.step || this.wasHeld) return;
    this.wasHeld = true;
    this.held.resolve();
    await this.released.promise;
  }

  /** It calls a tool again only if it is told that it did not run. */
  async answer(chat) {
    const fates = fatesIn(chat);
    const left = TOOLS.filter((name) => fates.every((e) => e.name !== name || e.fate === "none"));
    const now = this.isAllAtOnce || left.length < 2 ? left : left.filter((e) => e !== "refund");
    const what = now.length > 0 ? "the calls" : "the answer";
    await this.gate(`before ${what}`);
    return {
      text: `${now.length > 0 ? "Wait" : "Done"} ${++this.made}, ${this.key}.`,
      calls: now.map((name) => ({ id: `${name}_${this.made}`, name })),
      midway: () => this.gate(`in ${what}`),
    };
  }

  async send(input, resumes) {
    const runId = `${this.key} ${this.live.size}`;
    if (!resumes) this.messages.push(input);
    const submitted = this.world.submit({ runId, key: this.key, input, resumes });
    const read = async () => Array.fromAsync((await this.world.supervisor.attach(runId)).events());
    this.live.set(runId, submitted.then(read));
    await submitted;
  }

  async play() {
    for (const message of [`Refund ${this.key}.`, `Thanks, ${this.key}.`]) {
      await this.send(message);
      for (;;) {
        const [[runId, events], { size }] = [[...this.live].at(-1), this.live];
        const { requests } = (await events).at(-1).outcome;
        if (this.live.size > size) continue;
        if (requests.length === 0) break;
        assert.ok(size < 9, "it asks for ever");
        await this.send(Object.fromEntries(requests.map(({ id }) => [id, true])), runId);
      }
    }
  }
}

function fateOf(told) {
  if (/is done$/.test(told)) return "done";
  if (/may have taken effect/.test(told)) return "unknown";
  return /did not run/.test(told) ? "none" : assert.fail(`a call ended with ${told}`);
}

function fatesIn(chat) {
  const told = (id) => chat.find((each) => each.result === id).value;
  return chat.flatMap(({ call: id, name }) => (id ? { id, name, fate: fateOf(told(id)) } : []));
}

async function worldOf(t, fault) {
  const home = mkdtempSync(`${tmpdir()}/ai-faults-`);
  const world = { ledger: `${home}/runs.db`, effects: `${home}/effects`, random: randomFrom(SEED) };
  writeFileSync(world.effects, "");
  world.chats = STEPS.map((step) => {
    const dialect = world.random(2) ? "openai" : "anthropic";
    return new Chat(world, step, world.random(2) === 0, dialect);
  });
  const chatOf = (text) => world.chats.find(({ key }) => text.includes(key));
  world.provider = await provider(
    (chat) => chatOf(chat[0].user).answer(chat),
    ({ chat, step }) => chatOf(chat).gate(step),
  );
  const setting = { url: world.provider.url, ledger: world.ledger, effects: world.effects };
  const leaseMs = fault === "kill" || fault === "freeze" ? 3000 : 60_000;
  const program = new URL("ai_chats/agent.mjs", import.meta.url);
  world.worker = fork(program, [JSON.stringify({ ...setting, leaseMs })], { execArgv: [] });
  world.exited = once(world.worker, "exit");
  world.supervisor = new Supervisor({ ledger: await openLedger(world.ledger), tickMs: 50 });
  world.release = () => {
    for (const chat of world.chats) chat.released.resolve();
  };
  t.after(async () => {
    world.worker.kill("SIGKILL");
    world.release();
    await world.supervisor.drain({ waitMs: 1 });
    world.provider.close();
    rmSync(home, { recursive: true });
  });
  await once(world.worker, "message");
  const answers = [];
  world.worker.on("message", (id) => answers[id]());
  world.ask = (order) =>
    new Promise((resolve) => world.worker.send({ id: answers.push(resolve) - 1, ...order }));
  world.submit = (submit) => world.ask({ submit });
  world.moveOn = () => {
    world.supervisor.register("reply", replyWith(setting));
    world.submit = (options) => world.supervisor.submit("reply", options);
  };
  return world;
}

async function judge(world, chat, fault) {
  const { key } = chat;
  const turns = await world.supervisor.history(key);
  const requests = world.provider.requests.filter((each) => each.chat[0].user.includes(key));
  const told = requests.findLast((each) => each.chat.some((e) => /^Thanks/.test(e.user))).chat;
  const lines = readFileSync(world.effects, "utf8").split("\n").filter(Boolean);
  const effects = lines.map((line) => JSON.parse(line)).filter((each) => each.chat === key);

  // Answered.
  assert.deepEqual(
    told.flatMap((each) => each.user ?? []),
    chat.messages,
  );
  const unfinished = turns.filter(({ outcome }) => outcome.reason !== "completed");
  assert.ok(unfinished.length <= Number(fault === "stop" || fault === "supersede"));
  assert.ok(unfinished.every(({ outcome }) => outcome.terminal?.kind === "aborted"));
  assert.match(turns.at(-1).outcome.output, /Done \d+/);

  // At most once, and the model is told the truth.
  const fates = fatesIn(told);
  for (const name of TOOLS) assert.ok(effects.filter((e) => e.name === name).length <= 1, name);
  for (const { id } of effects)
    assert.ok(
      fates.some((each) => each.id === id),
      `${id} is untold`,
    );
  for (const { id, fate } of fates) {
    const hasRun = effects.some((each) => each.id === id);
    if (fate !== "unknown") assert.equal(hasRun, fate === "done", `${id}: ${fate}`);
    else assert.notEqual(fault, "supersede", `${id} was not let finish`);
  }

  // Approved means done.
  const approved = turns.flatMap(({ resumes }, at) =>
    resumes ? turns[at - 1].outcome.requests : [],
  );
  const isApproved = (id) => approved.some((each) => each.tool_call_id === id);
  for (const { id, name } of effects) assert.ok(name !== "refund" || isApproved(id));
  if (fault !== "stop") {
    for (const { id, fate } of fates)
      assert.ok(fate !== "none" || !isApproved(id), `${id} is lost`);
  }

  // One story: the live stream, a reload and the model's history.
  const shown = [];
  for (const { runId, events, outcome } of turns) {
    if (outcome.reason === "completed" && outcome.requests.length === 0) {
      assert.equal(outcome.output, events.findLast(({ type }) => type === "text").text);
    }
    assert.deepEqual((await chat.live.get(runId)).slice(0, -1), events);
    const retracted = events.flatMap((each) => (each.type === "retract" ? each.message : []));
    shown.push(...events.filter((each) => !retracted.includes(each.message)));
  }
  const of = (type) => shown.filter((each) => each.type === type);
  const [said, seen] = [told.flatMap((each) => each.text ?? []), of("text").map((e) => e.text)];
  assert.deepEqual(said, seen.slice(0, -1));
  assert.deepEqual(
    fates.map(({ id }) => id),
    of("tool_call").map(({ id }) => id),
  );
  for (const { id, fate } of fates) {
    const [result, ...more] = of("tool_result").filter((each) => each.id === id);
    const isUnfinished = turns.some(({ outcome }) => outcome.unfinishedTools?.includes(id));
    assert.deepEqual(more, []);
    assert.ok(result || unfinished.length > 0, `the screen waits for ${id}`);
    const onScreen = result
      ? fateOf(result.output ?? result.error)
      : isUnfinished
        ? "unknown"
        : "none";
    assert.equal(onScreen, fate, id);
  }
  if (chat.step === "after the resume" && fault !== "stop" && fault !== "supersede") {
    assert.equal(chat.made, seen.length, "an answer was asked for again");
  }

  // Apart.
  const others = world.chats.filter((each) => each !== chat);
  assert.ok(others.every((each) => !JSON.stringify([requests, turns]).includes(each.key)));
}

for (const [fault, bringAbout] of Object.entries(FAULTS)) {
  test(`${fault}, with seed ${SEED}`, { timeout: 90_000 }, async (t) => {
    const world = await worldOf(t, fault);
    for (const chat of world.chats) chat.played = chat.play();
    await Promise.all(world.chats.map((chat) => Promise.race([chat.held.promise, chat.played])));
    assert.ok(world.chats.every((chat) => chat.wasHeld));
    await bringAbout(world);
    await Promise.all(world.chats.map((chat) => chat.played));
    assert.deepEqual(world.provider.refusals, []);
    for (const chat of world.chats) await t.test(chat.key, () => judge(world, chat, fault));
  });
}
