/** The inputs that a run is to answer: its own, and those of the runs that it superseded. */

import { type Json, parseJson } from "../../contract/json_value.js";

type Held = [order: number, json: string][];

let arrivals = 0;

export class Inputs {
  #held: Held;
  #ofTheWork: Held = [];

  constructor(own: string | undefined) {
    this.#held = own === undefined ? [] : [[arrivals++, own]];
  }

  /** The shorter list goes into the longer, so that a burst copies each input once. */
  takeFrom(rival: Inputs): void {
    const [ours, theirs] = [this.#held, rival.#held];
    const [shorter, longer] = ours.length < theirs.length ? [ours, theirs] : [theirs, ours];
    for (const each of shorter) longer.push(each);
    [this.#held, rival.#held] = [longer, []];
  }

  takeStored(texts: string[]): void {
    for (const [at, text] of texts.entries()) this.#held.push([at - texts.length, text]);
  }

  giveToTheWork(): void {
    if (this.#held.length > 0) this.#ofTheWork = [...this.#held].sort(([a], [b]) => a - b);
  }

  values(): Json[] {
    return this.#ofTheWork.map(([, text]) => parseJson("input", text));
  }
}
