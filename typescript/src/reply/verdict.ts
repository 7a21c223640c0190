/** Which calls come after which, and so whose fault stands and whose message is replaced. */

import { compareCodePoints } from "../contract/text.js";
import type { Listener, Message } from "./listener.js";

/** Where a call is in its program. Numbers are steps, which are in order. Texts name branches. */
export type Place = readonly (number | string)[];

/** What the verdict knows of a call. Its times only count the reply's beginnings and ends. */
export interface Attempt {
  place: Place;
  /** Nothing, if the call is not shown. */
  message: Message | undefined;
  beganAt: number;
  endedAt: number;
  fault?: unknown;
  hasText?: boolean;
  isEmpty?: boolean;
}

export class Verdict {
  #time = 0;
  readonly #answers: Attempt[] = [];
  #faulty: Attempt[] = [];
  /** Each is retracted when its replacement begins. */
  readonly #doomed = new Set<Attempt>();
  readonly #inherited: Message[];

  constructor(private readonly listener: Listener) {
    this.#inherited = [...listener.unreplaced];
  }

  begin(place: Place, message: Message | undefined): Attempt {
    return { place, message, beganAt: ++this.#time, endedAt: Infinity };
  }

  end(attempt: Attempt, { counts }: { counts: boolean }): void {
    attempt.endedAt = ++this.#time;
    if (!counts) return;
    if (attempt.fault) this.#faulty.push(attempt);
    else this.#answers.push(attempt);
  }

  doom(attempt: Attempt): void {
    this.#doomed.add(attempt);
  }

  /** Retracts what it replaces. Nothing stands for something that comes after every call. */
  makeWayFor(attempt?: Attempt): void {
    for (const message of this.#inherited.splice(0)) {
      this.listener.unreplaced.delete(message);
      message.retract();
    }
    for (const each of this.#doomed) {
      if (attempt && !comesAfter(attempt, each)) continue;
      this.#doomed.delete(each);
      each.message?.retract();
    }
  }

  forgive(): void {
    this.#faulty = [];
    this.makeWayFor();
  }

  /** What is still doomed is left for a retry of the whole reply. */
  close(): void {
    for (const { message } of this.#doomed) if (message) this.listener.unreplaced.add(message);
    this.#doomed.clear();
  }

  /** Of a chain of attempts it is the last one's, and of several branches the first one's. */
  fault(): unknown {
    const faulty = this.#faulty.filter((each) => !this.#isOnlyAFullStop(each));
    const rivals = [...faulty, ...this.#answers].reverse();
    const standing = faulty.filter((one) => !rivals.some((each) => comesAfter(each, one)));
    return standing.sort(compare)[0]?.fault;
  }

  /** An empty message after an answer. What was not shown is no answer to those who look. */
  #isOnlyAFullStop(attempt: Attempt): boolean {
    const hasAnswered = (each: Attempt) =>
      each.hasText && (each.message || !attempt.message) && comesAfter(attempt, each);
    return Boolean(attempt.isEmpty) && this.#answers.some(hasAnswered);
  }
}

/** Time decides only within one branch, so no scheduler can change the answer (GUARD-4). */
function comesAfter(one: Attempt, other: Attempt): boolean {
  const [ours, theirs] = whereTheyPart(one.place, other.place);
  if (ours === undefined || theirs === undefined) return one.beganAt > other.endedAt;
  return typeof ours === "number" && typeof theirs === "number" && ours > theirs;
}

function compare(one: Attempt, other: Attempt): number {
  const [ours, theirs] = whereTheyPart(one.place, other.place);
  if (ours === undefined || theirs === undefined) {
    return one.place.length - other.place.length || one.beganAt - other.beganAt;
  }
  if (typeof ours === "number") return -1; // Never both: the earlier step's fault would not stand.
  return typeof theirs === "number" ? 1 : compareCodePoints(ours, theirs);
}

function whereTheyPart(one: Place, other: Place) {
  const at = one.findIndex((part, index) => part !== other[index]);
  return [one[at], other[at]];
}
