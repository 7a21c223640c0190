/** Holds the idle clock while tools run, unless a call of a model is waiting for nothing of them. */

import type { Listener } from "./listener.js";

/** A tool runs either for the whole reply, whose key is `undefined`, or within one open call. */
export class IdleHold {
  readonly #tools = new Map<object | undefined, Set<unknown>>();
  /** The open calls that have no tool running. */
  readonly #watched = new Set<object>();
  #release: (() => void) | undefined;
  #isClosed = false;

  constructor(private readonly listener: Listener) {}

  beginCall(call: object): void {
    this.#watched.add(call);
    this.#adjust();
  }

  endCall(call: object): void {
    this.#watched.delete(call);
    this.#tools.delete(call);
    this.#adjust();
  }

  beginTool(tool: unknown, call?: object): void {
    this.#tools.set(call, (this.#tools.get(call) ?? new Set()).add(tool));
    if (call) this.#watched.delete(call);
    this.#adjust();
  }

  endTool(tool: unknown, call?: object): void {
    const tools = this.#tools.get(call);
    if (tools?.delete(tool) && tools.size === 0) {
      this.#tools.delete(call);
      if (call) this.#watched.add(call);
    }
    this.#adjust();
  }

  close(): void {
    this.#isClosed = true;
    this.#adjust();
  }

  #adjust(): void {
    const isHeld = this.#tools.size > 0 && this.#watched.size === 0 && !this.#isClosed;
    if (isHeld && !this.#release) {
      const released = new Promise<void>((resolve) => {
        this.#release = resolve;
      });
      this.listener.paused(() => released);
    } else if (!isHeld) {
      this.#release?.();
      this.#release = undefined;
    }
  }
}
