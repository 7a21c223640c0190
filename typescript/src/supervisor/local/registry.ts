/** A supervisor's open runs: by id, and by key in their order of arrival. */

import type { Plan } from "../core/plan.js";

const NONE: ReadonlySet<never> = new Set();

/** A plain Set is slow to find its first entry once many have been deleted. */
class Queue<Run> extends Set<Run> {
  readonly #cursor = this.values();
  #first: Run | undefined;

  get first(): Run | undefined {
    if (this.size === 0) return undefined;
    while (!this.has(this.#first as Run)) this.#first = this.#cursor.next().value;
    return this.#first;
  }
}

export class Registry<Run extends { plan: Plan }> {
  readonly runs = new Map<string, Run>();
  /** `rivals` are those that are still to be superseded. */
  readonly #keys = new Map<
    string | undefined,
    { all: Queue<Run>; rivals: Queue<Run>; latest: Run }
  >();

  ofKey(key: string | undefined): ReadonlySet<Run> {
    return this.#keys.get(key)?.all ?? NONE;
  }

  firstOfKey(key: string | undefined): Run | undefined {
    return this.#keys.get(key)?.all.first;
  }

  /** It may have ended, while others of its key are still open. */
  latestOfKey(key: string | undefined): Run | undefined {
    return this.#keys.get(key)?.latest;
  }

  /** The runs ahead of it that no other has superseded, so that each is told only once. */
  *takeRivals(run: Run): Generator<Run> {
    const rivals = this.#keys.get(run.plan.key)?.rivals;
    for (
      let first = rivals?.first;
      first && first !== run && rivals?.has(run);
      first = rivals.first
    ) {
      rivals.delete(first);
      yield first;
    }
  }

  /** Those of its rivals whose work has not begun. */
  takeWaiting(run: Run, isWaiting: (rival: Run) => boolean): Run[] {
    const rivals = this.#keys.get(run.plan.key)?.rivals;
    const line = [...(rivals ?? [])];
    const ahead = line.slice(0, Math.max(line.indexOf(run), 0));
    return ahead.filter((each) => isWaiting(each) && rivals?.delete(each));
  }

  add(run: Run): void {
    this.runs.set(run.plan.runId, run);
    if (!run.plan.key) return;
    const { all, rivals } = this.#keys.get(run.plan.key) ?? {
      all: new Queue<Run>(),
      rivals: new Queue<Run>(),
    };
    if (!run.plan.resumes) rivals.add(run);
    this.#keys.set(run.plan.key, { all: all.add(run), rivals, latest: run });
  }

  remove(run: Run): void {
    this.runs.delete(run.plan.runId);
    const ofKey = this.#keys.get(run.plan.key);
    ofKey?.rivals.delete(run);
    if (ofKey?.all.delete(run) && ofKey.all.size === 0) this.#keys.delete(run.plan.key);
  }
}
