/** A run's events, all but its `end`. They are kept once, and each reader is only a position. */

import { type EventType, newEvent, outputOf, type RunEvent } from "../../contract/event.js";
import { countCodePoints } from "../../contract/text.js";
import type { EventRow } from "../../ledger/model/event_pages.js";
import { unlessAborted } from "../runtime/hooks.js";

/** A message, which gets its number with its first event. */
export interface Draft {
  number?: number;
  isRetracted?: boolean;
}

const OVERHEAD = 40; // About what an event's type and message add to its JSON.

const isAPiece = (type: EventType) => type === "text" || type === "reasoning";

/** A run may emit millions of pieces, so an event is a place in three lists, and no object. */
export class Transcript {
  readonly #types: EventType[] = [];
  readonly #messages: (number | undefined)[] = [];
  /** A piece's text, or else the other fields as a JSON object. */
  readonly #bodies: string[] = [];
  /** Each awaits its other half. */
  readonly #halves: { type: EventType; message: Draft | undefined; half: string }[] = [];
  /** Its readers will never have the rest. */
  hasCutAMessage = false;
  #lastMessage = 0;
  #output: string | undefined;
  #isMuted = false;
  #hasEnded = false;
  #readers: Set<() => void> | undefined;
  /** How many events its readers may have. */
  #shown = Infinity;
  #onReader: (() => void) | undefined;
  #onGrowth: (() => void) | undefined;

  /** `room` is in code points. It is negative once an event has been too much. */
  constructor(public room: number) {}

  get length(): number {
    return this.#bodies.length;
  }

  get isStored(): boolean {
    return this.#shown < Infinity;
  }

  get shown(): number {
    return Math.min(this.#shown, this.length);
  }

  get isRead(): boolean {
    return Boolean(this.#readers?.size);
  }

  /** `onReader` is called when a reader begins to wait for an event that is not stored. */
  showOnlyStored(onReader: () => void): void {
    [this.#shown, this.#onReader] = [this.length, onReader];
  }

  noteStored(count: number): void {
    if (count <= this.#shown) return;
    this.#shown = count;
    this.#wakeReaders();
  }

  /** Begin with the events that earlier owners have stored. */
  restore(rows: EventRow[]): void {
    for (const { number: _, type, message, ...fields } of rows) {
      const body = isAPiece(type as EventType) ? String(fields.text) : JSON.stringify(fields);
      this.#types.push(type as EventType);
      this.#messages.push(message as number | undefined);
      this.#bodies.push(body);
      this.#lastMessage = Math.max(this.#lastMessage, Number(message ?? 0));
      this.room -= countCodePoints(body);
    }
  }

  /**
   * Tells whether the run still takes events. An empty piece is none.
   * An event that `isLate` is taken even after a signal, until the output is made.
   */
  add(type: EventType, message: Draft | undefined, given: string, isLate = false): boolean {
    if (this.#isMuted && !(isLate && this.#output === undefined)) {
      this.hasCutAMessage ||= Boolean(message && given) && type !== "retract";
      return false;
    }
    const body = isAPiece(type) ? this.#inWholeCharacters(type, message, given) : given;
    this.room -= countCodePoints(body);
    if (this.room < 0) {
      this.#isMuted = true;
      return false;
    }
    if (!body) return true;
    if (message) message.number ??= ++this.#lastMessage;
    this.#types.push(type);
    this.#messages.push(message?.number);
    this.#bodies.push(body);
    const onGrowth = this.#onGrowth;
    this.#onGrowth = undefined;
    onGrowth?.();
    if (this.#shown === Infinity) this.#wakeReaders();
    return true;
  }

  addChild(id: string): boolean {
    return this.add("child", undefined, JSON.stringify({ id }));
  }

  mute(): void {
    for (const { type, message } of this.#halves.splice(0)) {
      if (!message?.isRetracted) this.add(type, message, "\ufffd");
    }
    this.#isMuted = true;
  }

  end(): void {
    this.#hasEnded = true;
    this.#onGrowth = this.#onReader = undefined;
    this.#wakeReaders();
  }

  /** It ends the events. Text that a string cannot hold has passed the limit. */
  output(): string | undefined {
    this.mute();
    try {
      this.#output ??= (this.length > 0 && outputOf(this.#from(0))) || "";
    } catch {
      [this.#output, this.room] = ["", -1];
    }
    return this.#output || undefined;
  }

  async *pieces(after: number, signal?: AbortSignal): AsyncGenerator<string, void, undefined> {
    for (let [position, toSkip] = [0, after]; await this.#growsPast(position, signal); ) {
      for (; position < this.shown; position++) {
        if (this.#types[position] === "text" && --toSkip < 0)
          yield this.#bodies[position] as string;
      }
    }
  }

  async *events<Result>(
    after: number,
    signal?: AbortSignal,
  ): AsyncGenerator<RunEvent<Result>, void, undefined> {
    for (let number = after; await this.#growsPast(number, signal); ) {
      for (const [type, message, body] of this.#from(number, this.shown)) {
        const fields = isAPiece(type) ? { text: body } : JSON.parse(body);
        yield newEvent(++number, type, message ? { message, ...fields } : fields);
      }
    }
  }

  whenLonger(length: number, call: () => void): void {
    if (this.length > length) call();
    else this.#onGrowth = call;
  }

  async #growsPast(length: number, signal?: AbortSignal): Promise<boolean> {
    while (this.shown <= length && !this.#hasEnded) {
      if (length < this.length) this.#onReader?.();
      await unlessAborted<void>(signal, (wake) => {
        this.#readers = (this.#readers ?? new Set()).add(wake);
        return () => this.#readers?.delete(wake);
      });
    }
    return this.shown > length;
  }

  span(after: number, mostText: number): [count: number, length: number] {
    let [count, length] = [0, 0];
    while (length < mostText && after + count < this.length) {
      length += (this.#bodies[after + count++] as string).length + OVERHEAD;
    }
    return [count, length];
  }

  encoded(after: number, count: number): string[] {
    return Array.from(this.#from(after, after + count), ([type, message, body]) => {
      const head = `{"type":"${type}"${message ? `,"message":${message}` : ""}`;
      if (isAPiece(type)) return `${head},"text":${JSON.stringify(body)}}`;
      return head + (body === "{}" ? "}" : `,${body.slice(1)}`);
    });
  }

  /** A piece that ends within a character leaves that half for the next (SURROGATE-2). */
  #inWholeCharacters(type: EventType, message: Draft | undefined, piece: string): string {
    const at = this.#halves.findIndex((each) => each.type === type && each.message === message);
    const text = at < 0 ? piece : this.#halves.splice(at, 1)[0]?.half + piece;
    const half = text.slice(-1);
    if (half < "\ud800" || half >= "\udc00") return text;
    this.#halves.push({ type, message, half });
    return text.slice(0, -1);
  }

  *#from(position: number, end = this.length): Generator<[EventType, number | undefined, string]> {
    for (let at = position; at < end; at++) {
      yield [this.#types[at] as EventType, this.#messages[at], this.#bodies[at] as string];
    }
  }

  #wakeReaders(): void {
    for (const wake of this.#readers ?? []) wake();
    this.#readers = undefined;
  }
}
