// The Node version of owner.py.

import { createInterface } from "node:readline";
import { RunTerminal, Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";

const settings = JSON.parse(process.argv[3]);
const ledger = await openLedger(process.argv[2], { lockTimeoutMs: settings.lock_timeout * 1000 });
const supervisor = new Supervisor({
  ledger,
  leaseMs: settings.lease * 1000,
  tickMs: settings.tick * 1000,
  ledgerTimeoutMs: settings.ledger_timeout * 1000,
  ...(settings.keep_events && { keepEventsMs: settings.keep_events * 1000 }),
});
const [answers, runs] = [new Map(), new Map()];
const report = (event, run_id, said) => console.log(JSON.stringify({ event, run_id, said }));

const work = (run) =>
  new Promise((resolve) => {
    answers.set(run.runId, resolve);
    runs.set(run.runId, run);
    run.signal.onabort = resolve;
    report("began", run.runId);
  });

const ORDERS = {
  async run(runId, { if_busy: ifBusy, is_unstored, ...options }) {
    if (options.parent) options.parent = runs.get(options.parent);
    const by = is_unstored ? new Supervisor() : supervisor;
    const outcome = await by.run(work, { runId, ...options, ...(ifBusy && { ifBusy }) });
    report("ended", runId, outcome.error ?? outcome.reason);
  },
  async submit(runId, options) {
    report("submitted", runId, (await supervisor.submit(work, { runId, ...options })).isNew);
  },
  inputs: async (runId) => report("inputs", runId, runs.get(runId).inputs),
  return: async (runId, { result = "Hello" }) => answers.get(runId)(result),
  throw: async (runId) => answers.get(runId)(Promise.reject(new Error("broken"))),
  async use(runId, { model, tokens, how }) {
    const { following } = await import("run-terminal/frameworks");
    if (how === "added") runs.get(runId).addUsage(model, { inputTokens: tokens });
    else {
      const reply = await new Promise((give) => {
        following(runs.get(runId), (given) => new Promise(() => give(given)));
      });
      const call = reply.beginCall({ model: how === "answered" ? "asked" : model });
      call.model = model;
      call.usage({ inputTokens: tokens, outputTokens: 0 });
      call.content();
      if (how === "answered") call.finish("stop");
      if (how === "failed") call.fail(new Error("cut"));
      if (how !== "under way") call.end({ throwing: false });
    }
    report(`used ${tokens}`, runId);
  },
  emit: async (runId, { text }) => runs.get(runId).emit(text),
  async read(runId) {
    for await (const { number, text, outcome } of (await supervisor.attach(runId)).events()) {
      const end = outcome && [outcome.output ?? null, outcome.error ?? outcome.reason];
      report(`read ${number}`, runId, end ?? text);
    }
  },
  wait: async (runId) => report("waited", runId, (await supervisor.wait(runId)).output),
  deliver: () => supervisor.deliver(({ runId }) => report("sent", runId)),
  observe: (runId) => ledger.observe(runId, new RunTerminal({ kind: "ok", source: "idle" })),
  close: (runId) => ledger.close().then(() => report("closed", runId)),
};

report("ready", "");
for await (const line of createInterface({ input: process.stdin })) {
  const { do: order, run_id: runId, ...options } = JSON.parse(line);
  ORDERS[order](runId, options).catch((error) => report("ended", runId, error.code));
}
