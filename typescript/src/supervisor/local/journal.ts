/** What a run has put into its journal: the items that it remembers, and the tools that it began. */

import {
  callsBegun,
  type Entry,
  type EntryType,
  type NewEntry,
} from "../../ledger/model/journal.js";
import type { Tally } from "../core/outcome.js";
import type { Transcript } from "./transcript.js";

export class Journal {
  /** Then its history is taken to tell of its tools. */
  isRemembering = false;
  readonly running: string[] = [];
  /** Each withdraws a call that has yet to run. */
  readonly waiting: (() => void)[] = [];
  toldAndRunning = 0;
  /** After it, nothing may build on the journal. */
  failure: Error | undefined;
  /** That of the latest entry. The first is kept for the options. */
  #number = 1;
  readonly #unsent: NewEntry[] = [];
  #begun = 0;
  #unfinished: string[] | undefined;
  #ofEarlierAttempts: Set<unknown> | undefined;
  /** In this attempt. */
  #callsMade: Set<string> | undefined;
  #hasNewItems = false;

  constructor(
    private readonly transcript: Transcript,
    isNamed: boolean,
  ) {
    this.#unfinished = isNamed ? [] : undefined;
  }

  get tally(): Tally {
    return { toolsBegun: this.#begun, unfinishedTools: this.#unfinished?.slice() };
  }

  restore(entries: Entry[], begun: number, unfinished: readonly string[]): void {
    [this.#number, this.#begun, this.#unfinished] = [
      entries.at(-1)?.number ?? 1,
      begun,
      [...unfinished],
    ];
    this.#ofEarlierAttempts = new Set(Array.from(callsBegun(entries), ([each]) => each.value));
    this.isRemembering = entries.some((each) => each.type === "remembered");
  }

  /** It is stored with the run's next commit. Gives its number. */
  add(type: EntryType, value: string): number {
    this.#unsent.push({ number: ++this.#number, type, events: this.transcript.length, value });
    return this.#number;
  }

  remember(item: string): void {
    this.isRemembering = this.#hasNewItems = true;
    this.add("remembered", item);
  }

  takeUnsent(): NewEntry[] {
    return this.#unsent.splice(0);
  }

  noteCall(id: string): void {
    this.#callsMade = (this.#callsMade ?? new Set()).add(id);
  }

  /** An id names a new call once a model has made it anew, and the run has remembered more. */
  hasBegunBefore(id: string): boolean {
    const isNew = this.#hasNewItems && this.#callsMade?.has(id);
    return Boolean(this.#ofEarlierAttempts?.has(id) && !isNew);
  }

  beginTool(id: string, isTold: boolean): number {
    this.running.push(id);
    this.toldAndRunning += Number(isTold);
    this.#begun++;
    this.#unfinished = [...(this.#unfinished ?? []), id];
    return this.add(isTold ? "tool" : "untold_tool", JSON.stringify(id));
  }

  endTool(id: string, wasTold: boolean): void {
    this.running.splice(this.running.indexOf(id), 1);
    this.toldAndRunning -= Number(wasTold);
  }

  releaseTool(id: string, number: number): void {
    this.#begun--;
    if (this.#unfinished?.includes(id)) this.#unfinished.splice(this.#unfinished.indexOf(id), 1);
    this.add("tool_released", String(number));
  }

  /** It has a result. Tells whether it was unfinished. */
  settleTool(id: string): boolean {
    if (!this.#unfinished?.includes(id)) return false;
    this.#unfinished = this.#unfinished.filter((each) => each !== id);
    return true;
  }
}
