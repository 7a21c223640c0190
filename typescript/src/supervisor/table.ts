/** A supervisor's open runs: by id, and by key in their order of arrival. */

import type { Driver } from "./driver.js";

const NONE: ReadonlySet<Driver> = new Set();

/** A plain Set is slow to find its first entry once many have been deleted. */
class Queue extends Set<Driver> {
  readonly #cursor = this.values();
  #first: Driver | undefined;

  get first(): Driver | undefined {
    if (this.size === 0) return undefined;
    while (!this.has(this.#first as Driver)) this.#first = this.#cursor.next().value;
    return this.#first;
  }
}

export class Table {
  readonly runs = new Map<string, Driver>();
  /** `rivals` are those that are not superseded yet. */
  readonly #keys = new Map<string | undefined, { all: Queue; rivals: Queue }>();

  ofKey(key: string | undefined): ReadonlySet<Driver> {
    return this.#keys.get(key)?.all ?? NONE;
  }

  firstOfKey(key: string | undefined): Driver | undefined {
    return this.#keys.get(key)?.all.first;
  }

  /** The runs ahead of it that no other has superseded, so that each is told only once. */
  *takeRivals(run: Driver): Generator<Driver> {
    const rivals = this.#keys.get(run.key)?.rivals;
    for (
      let first = rivals?.first;
      first && first !== run && rivals?.has(run);
      first = rivals.first
    ) {
      rivals.delete(first);
      yield first;
    }
  }

  add(run: Driver): void {
    this.runs.set(run.runId, run);
    if (!run.key) return;
    const { all, rivals } = this.#keys.get(run.key) ?? { all: new Queue(), rivals: new Queue() };
    this.#keys.set(run.key, { all: all.add(run), rivals: rivals.add(run) });
  }

  remove(run: Driver): void {
    this.runs.delete(run.runId);
    const ofKey = this.#keys.get(run.key);
    ofKey?.rivals.delete(run);
    if (ofKey?.all.delete(run) && ofKey.all.size === 0) this.#keys.delete(run.key);
  }
}
