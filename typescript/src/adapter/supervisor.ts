/** The `supervisor` operation: a timeline, played against the real supervisor in virtual time. */

import { RunOutcome, RunTerminal, Supervisor, UnrecordedOutcomeError } from "../index.js";
import { type Ledger, openLedger } from "../ledger/index.js";
import { runStep } from "./ledger.js";
import { FaultyLedger } from "./outage.js";
import { Puppet } from "./puppet.js";
import { answer, type Given } from "./serve.js";
import { VirtualClock } from "./virtual_time.js";

const NO_ENDING = {
  reason: null,
  output: null,
  error: null,
  terminal: null,
  raised: null,
  ended_at: null,
};

export async function runTimeline(given: Given): Promise<unknown> {
  const clock = new VirtualClock();
  const ledger = given.ledger && (await openLedger(":memory:", { clock: () => clock.time }));
  const stage = new Stage(clock, ledger, given.ledger);
  for (const event of given.timeline) {
    if (event.busy) clock.time = Math.max(clock.time, event.at);
    else await clock.advance(event.at);
    await stage.apply(event);
    await clock.settle();
  }
  await clock.advance(given.until);
  const report = await stage.report();
  await ledger?.close();
  return report;
}

class Stage {
  readonly #faulty: FaultyLedger | undefined;
  readonly #supervisor: Supervisor;
  readonly #runs: { runId: string; puppet: Puppet; ending: object }[] = [];
  readonly #stops: unknown[] = [];

  constructor(
    private readonly clock: VirtualClock,
    private readonly ledger: Ledger | undefined,
    settings: Given,
  ) {
    this.#faulty = ledger && new FaultyLedger(ledger, clock);
    this.#supervisor = new Supervisor({
      ledger: this.#faulty?.ledger,
      leaseMs: settings?.lease_ms,
      tickMs: settings?.tick_ms,
      ledgerTimeoutMs: settings?.timeout_ms,
      clock,
    });
  }

  async apply(event: Given): Promise<void> {
    const [ledger, faulty] = [this.ledger, this.#faulty];
    if (event.do === "run") void this.#run(event);
    else if (event.do === "stop") void this.#stop(event);
    else if (event.do === "drain") void this.#supervisor.drain();
    else if (event.do === "elsewhere" && ledger)
      await answer((step) => runStep(ledger, step), event.step);
    else if (event.do === "outage" && faulty) faulty.mode ??= event.mode;
    else if (event.do === "restore") faulty?.restore();
    else for (const run of this.#runs) if (run.runId === event.run_id) run.puppet.obey(event);
  }

  async report(): Promise<unknown> {
    const runs = [];
    for (const { runId, puppet, ending } of this.#runs) {
      const times = { began_at: puppet.beganAt, interrupted_at: puppet.interruptedAt };
      const stored = runId ? await this.ledger?.get(runId) : null;
      runs.push({
        ...ending,
        ...times,
        stored: stored?.terminal ?? null,
        sealed: stored?.sealed ?? false,
      });
    }
    return { runs, stops: this.#stops };
  }

  async #run(event: Given): Promise<void> {
    const puppet = new Puppet(this.clock, event.on_interrupt ?? "end");
    const ending = { ...NO_ENDING };
    this.#runs.push({ runId: event.run_id, puppet, ending });
    try {
      const outcome = await this.#supervisor.run((run) => puppet.work(run), {
        runId: event.run_id,
        key: event.key,
        timeoutMs: event.timeout_ms,
        idleTimeoutMs: event.idle_timeout_ms,
        graceMs: event.grace_ms,
        classify: () => event.classify && readVerdict(event.classify),
      });
      Object.assign(ending, outcome.toDict());
    } catch (error) {
      if (error instanceof UnrecordedOutcomeError) Object.assign(ending, error.outcome.toDict());
      Object.assign(ending, { raised: codeOf(error) });
    }
    Object.assign(ending, { ended_at: this.clock.time });
  }

  async #stop({ run_id: runId, key, detail }: Given): Promise<void> {
    const index = this.#stops.push(null) - 1;
    this.#stops[index] = await this.#supervisor.stop({ runId, key, detail }).catch(codeOf);
  }
}

function readVerdict(row: Given): RunOutcome | RunTerminal {
  return "reason" in row ? RunOutcome.fromDict(row) : RunTerminal.fromDict(row);
}

function codeOf(error: Given): string {
  return error.code ?? String(error);
}
