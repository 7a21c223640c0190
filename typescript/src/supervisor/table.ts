/** A supervisor's open runs: by id, and by key in their order of arrival. */

import type { Driver } from "./driver.js";

const NONE: ReadonlySet<Driver> = new Set();

export class Table {
  readonly runs = new Map<string, Driver>();
  readonly #lines = new Map<string | undefined, Set<Driver>>();

  ofKey(key: string | undefined): ReadonlySet<Driver> {
    return this.#lines.get(key) ?? NONE;
  }

  firstOfKey(key: string | undefined): Driver | undefined {
    const [first] = this.ofKey(key);
    return first;
  }

  add(run: Driver): void {
    this.runs.set(run.runId, run);
    if (run.key) this.#lines.set(run.key, (this.#lines.get(run.key) ?? new Set()).add(run));
  }

  remove(run: Driver): void {
    this.runs.delete(run.runId);
    const line = this.#lines.get(run.key);
    if (line?.delete(run) && line.size === 0) this.#lines.delete(run.key);
  }
}
