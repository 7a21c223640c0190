/** Reads by name for many callers. Whoever's turn comes also reads for those who wait behind it. */

import type { Scheduler } from "./scheduler.js";

type Wanted<T> = { names: string[]; found?: Map<string, T> };

export class SharedRead<T> {
  readonly #waiting = new Set<Wanted<T>>();

  constructor(
    private readonly scheduler: Scheduler,
    private readonly read: (names: string[]) => Promise<Map<string, T>>,
    private readonly most: number,
  ) {}

  /** In the order of the names, without any that was not found. */
  async of(names: string[]): Promise<T[]> {
    const wanted: Wanted<T> = { names };
    this.#waiting.add(wanted);
    try {
      const found = await this.scheduler.call(() => this.#takeTurn(wanted));
      return names.map((name) => found.get(name)).filter((each) => each !== undefined);
    } finally {
      this.#waiting.delete(wanted);
    }
  }

  async #takeTurn(own: Wanted<T>): Promise<Map<string, T>> {
    if (own.found) return own.found;
    const [others, names] = [[] as Wanted<T>[], new Set(own.names)];
    this.#waiting.delete(own);
    for (const other of this.#waiting) {
      // No two callers get the same value, since either may change it.
      const overlaps = other.names.some((name) => names.has(name));
      if (overlaps || names.size + other.names.length > this.most) break;
      others.push(other);
      for (const name of other.names) names.add(name);
      this.#waiting.delete(other);
    }
    const found = await this.read([...names]); // If it fails, the others read in their own turns.
    for (const other of others) other.found = found;
    return found;
  }
}
