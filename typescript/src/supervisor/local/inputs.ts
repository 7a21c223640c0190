/** The inputs that a run is to answer: its own, and those of the runs that it superseded. */

import { type Json, parseJson } from "../../contract/json_value.js";
import { countCodePoints } from "../../contract/text.js";
import { MAX_COUNT, MAX_SIZE, tooManyInputs } from "../../ledger/model/inputs.js";
import type { Plan } from "../core/plan.js";

let arrivals = 0;

/** Each is kept as its JSON. `ahead` are those of the key's latest run. */
export class Inputs {
  /** The last run of the line whose work began. The ledger need not send its inputs again. */
  known: string | undefined;
  #ofKnown: string[];
  /** What the open runs of one key hold in this process. */
  readonly #backlog: { count: number; size: number };
  readonly #runId: string;
  #held: { order: number; text: string; size: number }[] = [];
  #passed: string[] = [];
  #values: Json[] | undefined;

  constructor({ runId, key, input, resumes, isAdopted }: Plan, ahead: Inputs | undefined) {
    this.#runId = runId;
    this.known = ahead?.known;
    this.#ofKnown = ahead ? ahead.#ofKnown : [];
    this.#backlog = ahead ? ahead.#backlog : { count: 0, size: 0 };
    if (input === undefined) return;
    const [backlog, size] = [this.#backlog, countCodePoints(input)];
    if (!(resumes || isAdopted) && (backlog.count >= MAX_COUNT || backlog.size + size > MAX_SIZE)) {
      throw tooManyInputs(key);
    }
    backlog.count++;
    backlog.size += size;
    this.#held.push({ order: arrivals++, text: input, size });
  }

  /** The shorter list goes into the longer, so that a burst copies each input once. */
  takeFrom(rival: Inputs): void {
    const [ours, theirs] = [this.#held, rival.#held];
    const [shorter, longer] = ours.length < theirs.length ? [ours, theirs] : [theirs, ours];
    for (const each of shorter) longer.push(each);
    [this.#held, rival.#held] = [longer, []];
  }

  takeStored(texts: (string | null)[]): void {
    this.#passed = texts.flatMap((text) => text ?? this.#ofKnown);
  }

  giveToTheWork(): void {
    for (const { text } of this.#held.sort((a, b) => a.order - b.order)) this.#passed.push(text);
    [this.known, this.#ofKnown] = [this.#runId, this.#passed];
  }

  values(): Json[] {
    this.#values ??= this.#passed.map((text) => parseJson("input", text));
    return this.#values;
  }

  /** Runs share their texts, but a handle would keep each run's own copy of the values. */
  release(): void {
    this.#backlog.count -= this.#held.length;
    for (const { size } of this.#held) this.#backlog.size -= size;
    this.#values = undefined;
  }
}
