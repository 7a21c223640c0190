/** The handle of a run that is known only from the ledger: another process's, or one that ended. */

import type { RunEvent } from "../../contract/event.js";
import type { RunOutcome } from "../../contract/outcome.js";
import { type Reading, RunHandle, type StopOptions, type Stopper } from "../handle.js";
import type { EventReaders } from "./event_readers.js";

const PAST_ALL_EVENTS = 2 ** 31 - 1;

export class StoredHandle<Result> extends RunHandle<Result> {
  readonly #readers: EventReaders;
  readonly #supervisor: Stopper;

  constructor(runId: string, readers: EventReaders, supervisor: Stopper) {
    super(runId);
    this.#readers = readers;
    this.#supervisor = supervisor;
  }

  async outcome(): Promise<RunOutcome<Result>> {
    const { value } = await this.readEvents(PAST_ALL_EVENTS).next();
    return (value as { outcome: RunOutcome<Result> }).outcome;
  }

  stop(options: StopOptions = {}): Promise<boolean> {
    return this.#supervisor.stop(this.runId, options);
  }

  protected readEvents(after: number, signal?: AbortSignal): Reading<RunEvent<Result>> {
    return this.#readers.read(this.runId, Math.min(after, PAST_ALL_EVENTS), signal);
  }

  protected async *readPieces(after: number, signal?: AbortSignal): Reading<string> {
    let toSkip = after;
    for await (const event of this.readEvents(0, signal)) {
      if (event.type === "text" && event.text && --toSkip < 0) yield event.text;
    }
  }
}
