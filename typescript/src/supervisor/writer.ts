/**
 * Group commit: whatever writes are waiting go into one transaction, and its answers become events.
 *
 * A transaction waits only briefly for a lock. If it then fails, its lanes are tried again in halves,
 * by turns with new writes, until the lane that is at fault waits alone.
 */

import type { Answer, Signal, Start, Stop, Write } from "../ledger/writes.js";
import { Backlog, type Lane } from "./backlog.js";
import type { Clerk } from "./clerk.js";
import type { Cancel } from "./clock.js";
import type { Driver } from "./driver.js";
import type { Write as WriteEffect } from "./events.js";
import { Heartbeat } from "./heartbeat.js";
import type { Lookout } from "./lookout.js";
import { noAnswer } from "./machine.js";
import { supersedes, waits } from "./plan.js";
import type { LedgerTiming } from "./state.js";
import { inTurn } from "./turn.js";

const PASSING_FAULTS = ["locked", "unreachable", "disk_full", "read_only", "store_error"];
const FIRST_LOCK_MS = 100;
const AGAIN_LOCK_MS = 10;

export type StopTarget = { runId: string; key?: undefined } | { key: string; runId?: undefined };

/** It has no `settle` once its caller has been answered. */
type StopRequest = { stop: Stop; settle: ((answer: boolean | Error) => void) | undefined };
/** A start is worded only when it is sent. */
type Request = { run: Driver; signal?: Signal } | StopRequest;

export class Writer {
  readonly timing: LedgerTiming;
  /** When the ledger last answered a write. */
  answeredAt = -Infinity;
  readonly #leaseMs: number;
  readonly #heartbeat: Heartbeat;
  readonly #backlog = new Backlog<Request>();
  readonly #suspects: Lane<Request>[][] = [];

  constructor(
    private readonly clerk: Clerk,
    private readonly lookout: Lookout,
    private readonly onDeliveryDue: () => void,
  ) {
    this.timing = clerk.timing;
    this.#leaseMs = clerk.line.toLeaseMs("lease", clerk.timing.lease);
    this.#heartbeat = new Heartbeat(clerk);
  }

  submit(run: Driver, effect: WriteEffect): void {
    const lane = run.key ?? run.runId;
    if (effect.type === "Claim") this.#backlog.add(lane, { run }, "start");
    else {
      const last = effect.type === "Finish" && {
        seals: true,
        note: effect.note,
        ...run.whatToKeep(),
      };
      const signal: Signal = {
        type: "signal",
        runId: run.runId,
        terminal: effect.terminal,
        isKnown: true,
        ...last,
      };
      const length = (signal.result?.length ?? 0) + (signal.emitted?.length ?? 0);
      this.#backlog.add(lane, { run, signal }, "signal", length);
    }
    this.clerk.soon(this.#writeNew);
  }

  /** Tells whether it became some run's terminal. Waits while the ledger answers other calls. */
  async stop(stop: Stop, lane: string, stoppedHere: Driver[]): Promise<boolean> {
    const { clock, warn } = this.clerk;
    const answer = await new Promise<boolean | Error>((resolve) => {
      let cancelTimer: Cancel | undefined;
      const settle = (answer: boolean | Error) => {
        request.settle = undefined;
        cancelTimer?.();
        for (const run of stoppedHere) {
          if (answer === false) run.send({ type: "StopRefused" });
          run.send({ type: "Recorded" });
        }
        resolve(answer);
      };
      const wait = (since: number) => {
        const patience = since + this.timing.timeout - clock.now();
        if (patience <= 0) settle(noAnswer());
        else cancelTimer = clock.after(patience, () => wait(Math.max(since, this.answeredAt)));
      };
      const request: StopRequest = { stop, settle };
      this.#backlog.add(lane, request, "stop");
      this.clerk.soon(this.#writeNew);
      wait(clock.now());
    });
    if (typeof answer === "boolean") return answer;
    if (stoppedHere.length === 0) throw answer;
    warn("a stop took effect here, but the ledger did not confirm it", { error: answer });
    return true;
  }

  release(run: Driver): void {
    this.#heartbeat.drop(run);
    this.lookout.drop(run);
  }

  readonly #writeNew = () => this.#commit(this.#backlog.take(), FIRST_LOCK_MS);
  readonly #writeSuspects = () => this.#commit(this.#suspects.shift() ?? [], AGAIN_LOCK_MS);

  async #commit(taken: Lane<Request>[], forALockMs: number): Promise<void> {
    const { clock, line, warn } = this.clerk;
    const requests = taken.flatMap((lane) => lane.taken).filter(isWanted);
    const [writes, askedAt] = [requests.map((request) => this.#word(request)), clock.now()];
    let [lanes, answers]: [Lane<Request>[], (Answer | undefined)[]] = [taken, []];
    try {
      if (writes.length > 0) {
        answers = await line.commit(writes, forALockMs);
        this.answeredAt = clock.now();
      }
    } catch (error) {
      lanes = this.#tryAgain(taken, Object(error).code, askedAt);
      const failed = new Set(lanes.flatMap((lane) => lane.taken));
      answers = requests.map((request) => (failed.has(request) ? (error as Error) : undefined));
    }
    for (const [at, write] of writes.entries()) {
      if (answers[at] instanceof Error && write.type === "signal" && !write.seals) {
        warn("the ledger did not take its signal", { runId: write.runId, error: answers[at] });
      }
    }
    inTurn(() => {
      for (const [at, answer] of answers.entries()) {
        if (answer) this.#tell(requests[at] as Request, writes[at] as Write, answer, askedAt);
      }
      for (const lane of lanes) this.#backlog.done(lane);
      if (this.#backlog.hasReady) this.clerk.soon(this.#writeNew);
      if (this.#suspects.length > 0) this.clerk.soon(this.#writeSuspects);
    });
  }

  /** Gives the lanes that have failed for good. */
  #tryAgain(lanes: Lane<Request>[], code: string, askedAt: number): Lane<Request>[] {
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

  #word(request: Request): Write {
    if ("stop" in request) return request.stop;
    if (request.signal) return request.signal;
    const { runId, key, plan, state, isFirstOfKey } = request.run;
    const isAlive = !state.terminal && this.clerk.clock.now() < state.budgetAt;
    return {
      type: "start",
      runId,
      key,
      leaseMs: this.#leaseMs,
      supersedes: supersedes(plan) && isAlive,
      rejects: plan.ifBusy === "reject",
      asksIfBehind: waits(plan) && isFirstOfKey,
      parent: plan.parent?.runId,
      tags: plan.tags,
      delivers: plan.deliver,
    };
  }

  #tell(request: Request, write: Write, answer: Answer, askedAt: number): void {
    const records = answer instanceof Error ? [] : answer.records;
    if ("stop" in request) {
      for (const record of records) this.#heartbeat.share(record);
      request.settle?.(answer instanceof Error ? answer : Boolean(answer.tookEffect));
      return;
    }
    const [{ run, signal }, [record]] = [request, records];
    if (record?.terminal)
      run.send({ type: "Learned", terminal: record.terminal, isSealed: record.sealed });
    if (signal && !signal.seals) run.send({ type: "Recorded" });
    else if (answer instanceof Error) {
      const mayPass = PASSING_FAULTS.includes(Object(answer).code);
      run.send({ type: "WriteFailed", error: answer, mayPass });
    } else if (write.type === "start") this.#admit(run, write, Boolean(answer.isBehind), askedAt);
    else {
      run.send({ type: "Finished" });
      if (run.plan.deliver) this.onDeliveryDue();
    }
  }

  #admit(run: Driver, start: Start, isBehind: boolean, askedAt: number): void {
    if (run.state.phase === "done") return;
    this.#heartbeat.add(run, askedAt);
    if (!start.supersedes) run.spareRivals();
    if (start.asksIfBehind && !isBehind) run.send({ type: "KeyFreed" });
    run.send({ type: "Leased", until: askedAt + this.timing.lease });
    this.lookout.mind(run);
  }
}

/** Not if its caller gave up waiting, or if its run's id turned out to be another's. */
function isWanted(request: Request): boolean {
  return "stop" in request ? Boolean(request.settle) : request.run.state.phase !== "done";
}
