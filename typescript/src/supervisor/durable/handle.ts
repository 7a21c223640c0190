/** The handle of a run that is known only from the ledger: another process's, or one that ended. */

import { ContractError } from "../../contract/errors.js";
import { type EventType, outputOf, type RunEvent } from "../../contract/event.js";
import type { RunOutcome } from "../../contract/outcome.js";
import type { IdAndKey } from "../../ledger/ops/events.js";
import { type Reading, RunHandle, type StopFunction } from "../handle.js";
import type { EventReaders } from "./event_readers.js";

const PAST_ALL_EVENTS = 2 ** 31 - 1;

export class StoredHandle<Result> extends RunHandle<Result> {
  readonly #readers: EventReaders;

  constructor({ runId, key }: IdAndKey, readers: EventReaders, stop: StopFunction) {
    super(runId, key, stop);
    this.#readers = readers;
  }

  async outcome(): Promise<RunOutcome<Result>> {
    const { value } = await this.readEvents(PAST_ALL_EVENTS).next();
    return (value as { outcome: RunOutcome<Result> }).outcome;
  }

  protected readEvents(
    after: number,
    signal?: AbortSignal,
    untilDrained?: boolean,
  ): Reading<RunEvent<Result>> {
    return this.#readers.read(this, Math.min(after, PAST_ALL_EVENTS), signal, untilDrained);
  }

  protected async *readPieces(after: number, signal?: AbortSignal): Reading<string> {
    const said: [EventType, number, string][] = [];
    let [toSkip, lastNumber] = [after, 0];
    for await (const event of this.readEvents(0, signal)) {
      let text = event.type === "text" ? event.text : "";
      if (event.type === "end" && event.number > lastNumber + 1) {
        text = restOf(event.outcome.output, outputOf(said) ?? "");
        if (text && toSkip > 0) {
          const expected = "0, since the run's pieces are not kept and cannot be counted";
          throw new ContractError("not_a_count", "after", after, expected);
        }
      }
      if (text && --toSkip < 0) yield text;
      if (event.type === "text" || event.type === "retract")
        said.push([event.type, event.message, text]);
      lastNumber = event.number;
    }
  }
}

/** One piece in place of the events that were not kept, or have expired. */
function restOf(output: unknown, said: string): string {
  return typeof output === "string" && output.startsWith(said) ? output.slice(said.length) : "";
}
