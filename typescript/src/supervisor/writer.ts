/**
 * Group commit: whatever writes are waiting go into one transaction, and its answers become events.
 *
 * A transaction waits only briefly for a lock. If it then fails, its lanes are tried again in halves,
 * by turns with new writes, until the lane that is at fault waits alone. A lane whose requests must
 * outlast a failure rests for a tick.
 */

import { LedgerError } from "../ledger/errors.js";
import { isOutage } from "../ledger/outages.js";
import type { Answer, Start, Stop, Write } from "../ledger/writes.js";
import { Backlog, type Lane } from "./backlog.js";
import type { Clerk } from "./clerk.js";
import type { Cancel } from "./clock.js";
import type { Driver } from "./driver.js";
import type { Write as WriteEffect } from "./events.js";
import { Heartbeat } from "./heartbeat.js";
import type { Warn } from "./log.js";
import type { Lookout } from "./lookout.js";
import { noAnswer } from "./machine.js";
import { type Request, SealRequest, SignalRequest, StartRequest, StopRequest } from "./requests.js";
import type { LedgerTiming } from "./state.js";
import { inTurn } from "./turn.js";

const FIRST_LOCK_MS = 100;
const AGAIN_LOCK_MS = 10;

export type StopTarget = { runId: string; key?: undefined } | { key: string; runId?: undefined };

export class Writer {
  readonly timing: LedgerTiming;
  readonly leaseMs: number;
  readonly heartbeat: Heartbeat;
  readonly warn: Warn;
  /** When the ledger last answered a write. */
  answeredAt = -Infinity;
  readonly #backlog = new Backlog();
  readonly #suspects: Lane[][] = [];
  readonly #idleWaiters: (() => void)[] = [];
  #isFailing = false;
  #willWake = false;

  constructor(
    private readonly clerk: Clerk,
    private readonly lookout: Lookout,
    readonly onDeliveryDue: () => void,
  ) {
    [this.timing, this.warn] = [clerk.timing, clerk.warn];
    this.leaseMs = clerk.line.toLeaseMs("lease", clerk.timing.lease);
    this.heartbeat = new Heartbeat(clerk);
  }

  submit(run: Driver, effect: WriteEffect): void {
    if (effect.type === "Claim") this.#add(new StartRequest(this, run));
    else if (effect.type === "Record") this.#add(new SignalRequest(this, run, effect.terminal));
    else this.#add(new SealRequest(this, run, effect.terminal, effect.note));
  }

  /** Tells whether it became some run's terminal. Waits while the ledger answers other calls. */
  async stop(stop: Stop, lane: string, stoppedHere: Driver[]): Promise<boolean> {
    const { clock } = this.clerk;
    let cancelTimer: Cancel | undefined;
    const answer = await new Promise<boolean | Error>((resolve) => {
      const request = new StopRequest(this, stop, lane, stoppedHere, clock.now(), resolve);
      const wait = (since: number) => {
        const patience = since + this.timing.timeout - clock.now();
        if (patience <= 0) request.settle(noAnswer());
        else cancelTimer = clock.after(patience, () => wait(Math.max(since, this.answeredAt)));
      };
      this.#add(request);
      wait(clock.now());
    });
    cancelTimer?.();
    if (typeof answer === "boolean") return answer;
    if (stoppedHere.length === 0) throw answer;
    if (stop.key) throw onlyHere(answer);
    this.warn("a stop took effect here, but the ledger did not confirm it", { error: answer });
    return true;
  }

  /** Until no write is owed. */
  async idle(): Promise<void> {
    if (!this.#backlog.isEmpty) await new Promise<void>((end) => this.#idleWaiters.push(end));
  }

  admit(run: Driver, start: Start, isBehind: boolean, askedAt: number): void {
    this.heartbeat.add(run, askedAt);
    if (!start.supersedes) run.spareRivals();
    if (start.asksIfBehind && !isBehind) run.send({ type: "KeyFreed" });
    run.send({ type: "Leased", until: askedAt + this.timing.lease });
    this.lookout.mind(run);
  }

  release(run: Driver): void {
    this.heartbeat.drop(run);
    this.lookout.drop(run);
  }

  #add(request: Request): void {
    this.#backlog.add(request);
    this.clerk.soon(this.#writeNew);
  }

  readonly #writeNew = () => this.#commit(this.#backlog.take(), FIRST_LOCK_MS);
  readonly #writeSuspects = () => this.#commit(this.#suspects.shift() ?? [], AGAIN_LOCK_MS);

  async #commit(taken: Lane[], forALockMs: number): Promise<void> {
    const { clock, line } = this.clerk;
    const [askedAt, writes] = [clock.now(), new Map<Request, Write>()];
    for (const request of taken.flatMap((lane) => lane.taken)) {
      const write = request.word(askedAt);
      if (write) writes.set(request, write);
    }
    let [lanes, given]: [Lane[], Answer[]] = [taken, []];
    try {
      if (writes.size > 0) {
        given = await line.commit([...writes.values()], forALockMs);
        [this.answeredAt, this.#isFailing] = [clock.now(), false];
      }
    } catch (error) {
      [lanes, this.#isFailing] = [this.#tryAgain(taken, Object(error).code, askedAt), true];
      given = Array(writes.size).fill(error);
    }
    const answers = new Map(Array.from(writes.keys(), (request, at) => [request, given[at]]));
    inTurn(() => {
      for (const lane of lanes) this.#backlog.done(lane, this.#tell(lane, answers, askedAt));
      if (this.#backlog.hasReady) this.clerk.soon(this.#writeNew);
      if (this.#suspects.length > 0) this.clerk.soon(this.#writeSuspects);
      this.#wakeLater();
    });
    if (this.#backlog.isEmpty) for (const end of this.#idleWaiters.splice(0)) end();
  }

  /** Gives the requests that must be sent again. */
  #tell(lane: Lane, answers: Map<Request, Answer | undefined>, askedAt: number): Request[] {
    let fault: Error | undefined;
    const kept = lane.taken.filter((request) => {
      const answer = answers.get(request);
      if (!(answer instanceof Error)) return answer && request.succeed(answer, askedAt);
      const isInDoubt = Boolean(Object(answer).isInDoubt);
      request.isInDoubt ||= isInDoubt;
      if (!request.fail(answer)) return false;
      fault = isInDoubt ? undefined : answer;
      return true;
    });
    // Those behind cannot overtake what is kept, so they share its fate.
    const behind = fault ? this.#backlog.takeThoseBehind(lane) : [];
    return kept.concat(behind.filter((request) => request.fail(fault as Error)));
  }

  #wakeLater(): void {
    if (this.#willWake || !this.#backlog.hasResting) return;
    this.#willWake = true;
    const wake = () => {
      this.#willWake = false;
      this.#backlog.wake({ everyLane: !this.#isFailing });
      this.clerk.soon(this.#writeNew);
    };
    this.clerk.clock.after(this.timing.tick, wake, { ref: false });
  }

  /** Gives the lanes that have failed. */
  #tryAgain(lanes: Lane[], code: string, askedAt: number): Lane[] {
    const { clock, line } = this.clerk;
    const mayBeOneLane =
      code === "locked" ? line.isAServer : ["store_error", "corrupt", undefined].includes(code);
    if (code === "locked") for (const lane of lanes) lane.lockedSince ??= askedAt;
    if (mayBeOneLane && lanes.length > 1) {
      this.#suspects.push(lanes.slice(0, lanes.length >> 1), lanes.slice(lanes.length >> 1));
      return [];
    }
    if (code !== "locked") return lanes;
    const tooLongAgo = clock.now() - line.lockTimeoutMs;
    const waiting = lanes.filter(({ lockedSince = 0 }) => lockedSince > tooLongAgo);
    if (waiting.length > 0) {
      clock.after(line.isAServer ? FIRST_LOCK_MS : 0, () => {
        this.#suspects.push(waiting);
        this.clerk.soon(this.#writeSuspects);
      });
    }
    return lanes.filter((lane) => !waiting.includes(lane));
  }
}

function onlyHere(error: Error): LedgerError {
  const reach = isOutage(error) ? "will reach others when the ledger is back" : "no others";
  const message = `the stop ended this supervisor's runs of the key, and ${reach}: ${error.message}`;
  return new LedgerError(Object(error).code ?? "store_error", message);
}
