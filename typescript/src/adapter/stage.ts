/** A supervisor, the actions of a timeline, and the report of what came of them. */

import { compareCodePoints } from "../contract/text.js";
import {
  RetryLaterError,
  type Run,
  type RunHandle,
  type RunOutcome,
  Supervisor,
  UnrecordedOutcomeError,
} from "../index.js";
import type { Delivery, Ledger } from "../ledger/index.js";
import { describeEnding, NO_ENDING } from "./contract.js";
import { describeDelivery, describeForTheHost, runStep } from "./ledger.js";
import { FaultyLedger } from "./outage.js";
import { describeTurns, Puppet, readVerdict } from "./puppet.js";
import { answer, type Given } from "./serve.js";
import { readChunks } from "./sse.js";
import type { VirtualClock } from "./virtual_time.js";

export class Stage {
  readonly #faulty: FaultyLedger | undefined;
  readonly #supervisor: Supervisor;
  readonly #runs: { runId: string; puppet: Puppet; ending: object }[] = [];
  readonly #attempts: { runId: string; puppet: Puppet }[] = [];
  readonly #histories: unknown[] = [];
  readonly #handles = new Map<string, RunHandle>();
  readonly #stops: unknown[] = [];
  readonly #drains: (number | null)[] = [];
  readonly #readers: object[] = [];
  readonly #waits: object[] = [];
  readonly #deliveries: object[] = [];
  readonly #consumers: unknown[] = [];
  readonly #attachments: object[] = [];
  readonly #answers: unknown[] = [];
  readonly #announced: RunOutcome[] = [];
  readonly #warnings: string[] = [];
  readonly #logger = { warn: (message: string) => this.#warnings.push(message) };
  /** It ends the streams that are still open, whose keep-alive has a real timer. */
  readonly #over = new AbortController();

  constructor(
    private readonly clock: VirtualClock,
    private readonly ledger: Ledger | undefined,
    private readonly given: Given,
  ) {
    this.#faulty = ledger && new FaultyLedger(ledger, clock);
    this.#supervisor = new Supervisor({
      ledger: this.#faulty?.ledger,
      leaseMs: given.ledger?.lease_ms,
      tickMs: given.ledger?.tick_ms,
      ledgerTimeoutMs: given.ledger?.timeout_ms,
      keepOutput: given.keep_output,
      keepEventsMs: given.keep_events_ms,
      recoverEveryMs: given.recover_every_ms,
      strict: given.strict,
      onEnd: (outcome) => this.#announced.push(outcome),
      name: given.name,
      logger: this.#logger,
      clock,
    });
  }

  async apply(action: Given): Promise<void> {
    const [ledger, faulty] = [this.ledger, this.#faulty];
    if (action.do === "run" || action.do === "submit") void this.#run(action);
    else if (action.do === "stop") void this.#stop(action);
    else if (action.do === "drain") void this.#drain(action);
    else if (action.do === "read") void this.#read(action);
    else if (action.do === "wait") void this.#wait(action);
    else if (action.do === "deliver") void this.#deliver(action);
    else if (action.do === "register") this.#supervisor.register(action.name, this.#attempt);
    else if (action.do === "history" && "key" in action) void this.#history(action);
    else if (action.do === "elsewhere" && ledger)
      this.#answers.push(
        Object(await answer((step) => runStep(ledger, step), action.step)).result ?? null,
      );
    else if (action.do === "attach") void this.#attach(action);
    else if (action.do === "outage" && faulty) faulty.mode ??= action.mode;
    else if (action.do === "restore") faulty?.restore();
    else if (action.do === "damage") await faulty?.damage(action.run_id);
    else for (const run of this.#puppets) if (run.runId === action.run_id) run.puppet.obey(action);
  }

  async report() {
    this.#over.abort();
    const runs = [];
    for (const { runId, puppet, ending } of this.#runs) {
      runs.push({ ...ending, ...puppet.report(), ...(await this.#stored(runId)) });
    }
    const ended = this.#announced.map(describeForTheHost);
    ended.sort((a, b) => compareCodePoints(String(a.run_id), String(b.run_id)));
    return {
      runs,
      attempts: this.#attempts.map(({ runId, puppet }) => ({ run_id: runId, ...puppet.report() })),
      histories: this.#histories,
      stops: this.#stops,
      drains: this.#drains,
      readers: this.#readers,
      waits: this.#waits,
      deliveries: this.#deliveries,
      consumers: this.#consumers,
      attachments: this.#attachments,
      answers: this.#answers,
      announced: ended.map(({ run_id }) => run_id),
      ended,
      open: this.#supervisor.openRuns,
      warned: this.#warnings.length > 0,
    };
  }

  get #puppets() {
    return [...this.#runs, ...this.#attempts];
  }

  readonly #attempt = (run: Run) => {
    const puppet = new Puppet(this.clock, "end");
    this.#attempts.push({ runId: run.runId, puppet });
    return puppet.work(run);
  };

  async #history({ key, last }: Given): Promise<void> {
    const index = this.#histories.push(null) - 1;
    this.#histories[index] = await this.#supervisor
      .history(key, { last })
      .then(describeTurns, codeOf);
  }

  async #stored(runId: string) {
    const record = await this.ledger?.get(runId).catch(() => null); // Damaged, or its id is none.
    const entries = (record && (await this.ledger?.history(runId))) || [];
    return {
      stored: record?.terminal ?? null,
      sealed: record?.sealed ?? false,
      history: entries.filter(({ late }) => !late).map(({ terminal }) => terminal),
      late: entries.filter(({ late }) => late).map(({ terminal }) => terminal),
      kept: (record && (await this.ledger?.outcome(runId))) ?? null,
    };
  }

  async #run(action: Given): Promise<void> {
    const puppet = new Puppet(this.clock, action.on_interrupt ?? "end");
    const ending = { ...NO_ENDING, raised: null, busy_with: null, ended_at: null, submitted: null };
    this.#runs.push({ runId: action.run_id, puppet, ending });
    try {
      Object.assign(ending, describeEnding(await this.#supervise(puppet, action, ending)));
    } catch (error) {
      if (error instanceof UnrecordedOutcomeError) {
        Object.assign(ending, describeEnding(error.outcome));
      }
      Object.assign(ending, { raised: codeOf(error), busy_with: Object(error).runIds ?? null });
    }
    Object.assign(ending, { ended_at: this.clock.time });
  }

  #supervise(puppet: Puppet, action: Given, ending: Given): Promise<RunOutcome> {
    const parents = this.#puppets.filter((each) => each.runId === action.parent && each.puppet.run);
    const options = {
      runId: action.run_id,
      key: action.key,
      ifBusy: action.if_busy,
      tags: action.tags,
      deliver: action.deliver,
      outputLimit: action.output_limit,
      tokenBudget: action.token_budget,
      input: action.input,
      delayMs: action.delay_ms,
      resumes: action.resumes,
      replaces: action.replaces,
      parent: parents.at(-1)?.puppet.run,
      timeoutMs: action.timeout_ms,
      idleTimeoutMs: action.idle_timeout_ms,
      graceMs: action.grace_ms,
      classify: action.classify && (() => readVerdict(action.classify)),
    };
    if (action.do === "submit") {
      return this.#supervisor
        .submit(action.name ?? ((run: Run) => puppet.work(run)), options)
        .then((handle) => {
          ending.submitted = { at: this.clock.time, run_id: handle.runId, is_new: handle.isNew };
          return handle.outcome();
        });
    }
    if (this.given.awaited) return this.#supervisor.run((run) => puppet.work(run), options);
    const handle = this.#supervisor.start((run) => puppet.work(run), options);
    this.#handles.set(action.run_id, handle);
    return handle.outcome();
  }

  async #stop({ run_id: runId, key, detail }: Given): Promise<void> {
    const index = this.#stops.push(null) - 1;
    this.#stops[index] = await this.#supervisor.stop({ runId, key, detail }).catch(codeOf);
  }

  async #drain({ wait_ms: waitMs }: Given): Promise<void> {
    const index = this.#drains.push(null) - 1;
    await this.#supervisor.drain({ waitMs });
    this.#drains[index] = this.clock.time;
  }

  async #read({ run_id: runId, after, take }: Given): Promise<void> {
    const reader = { pieces: [] as unknown[], ended_at: null as number | null };
    this.#readers.push(reader);
    const handle = this.#handles.get(runId);
    if (!handle) return;
    for await (const piece of handle.stream({ after })) {
      if (reader.pieces.push([this.clock.time, piece]) === take) break;
    }
    reader.ended_at = this.clock.time;
  }

  async #attach(action: Given) {
    const { run_id: runId, key, ended_within_ms, take } = action;
    const attachment: Given = { run_id: null, events: [], raised: null };
    this.#attachments.push(attachment);
    try {
      const handle = await this.#supervisor.attach({ runId, key, endedWithinMs: ended_within_ms });
      if (!handle) return;
      attachment.run_id = handle.runId;
      for await (const row of this.#rowsOf(handle, action)) {
        if (attachment.events.push({ at: this.clock.time, ...row }) === take) break;
      }
    } catch (error) {
      attachment.raised = codeOf(error);
    }
  }

  async *#rowsOf(handle: RunHandle<unknown>, action: Given) {
    const { after, protocol, pieces } = action;
    if (protocol) {
      const ledger = this.ledger && this.clock.waitingFor(this.ledger);
      yield* readChunks(handle, action, {
        ledger,
        logger: this.#logger,
        signal: this.#over.signal,
      });
    } else if (pieces) for await (const text of handle.stream({ after })) yield { text };
    else for await (const event of handle.events({ after })) yield event.toDict();
  }

  async #wait({ run_id: runId, timeout_ms: timeoutMs }: Given): Promise<void> {
    const wait: Given = { outcome: null, raised: null, ended_at: null };
    this.#waits.push(wait);
    try {
      wait.outcome = await this.#supervisor.wait(runId, { timeoutMs });
    } catch (error) {
      wait.raised = Object(error).code ?? Object(error).name;
    }
    wait.ended_at = this.clock.time;
  }

  async #deliver(action: Given): Promise<void> {
    const send = async (delivery: Delivery) => {
      this.#deliveries.push({ ...describeDelivery(delivery), at: this.clock.time });
      if (action.takes_ms) await new Promise<void>((end) => this.clock.after(action.takes_ms, end));
      const saved = Number(delivery.progress ?? 0);
      if (saved < action.parts) {
        await delivery.save(saved + 1);
        throw new RetryLaterError({ afterMs: action.after_ms });
      }
      if (delivery.attempt <= (action.fails?.[delivery.runId] ?? 0)) throw new Error("not sent");
    };
    const index = this.#consumers.push(null) - 1;
    const { concurrency, claim_ms: claimMs, max_attempts: maxAttempts } = action;
    this.#consumers[index] = await this.#supervisor
      .deliver(send, { concurrency, claimMs, maxAttempts })
      .then(() => this.clock.time, codeOf);
  }
}

function codeOf(error: Given): string {
  return error.code ?? String(error);
}
