/** Reads an async generator in batches. */

const BATCH_SIZE = 64_000; // About so many characters.
// Node's comes after all microtasks, in which the items that are ready get through their generators.
// Edge runtimes may have one that throws.
const afterMicrotasks = globalThis.process?.versions?.node ? process.nextTick : queueMicrotask;

/** It stays up to a batch ahead, so a reader pays for a wait once for many items. */
export class ReadAhead<Item> {
  readonly #ready: Item[] = [];
  #filling: Promise<void> | undefined;
  /** The reader waits only while nothing is ready, and the filler only while something is. */
  #wake: (() => void) | undefined;
  #hasEnded = false;
  #failure: { error: unknown } | undefined;

  constructor(
    private readonly source: AsyncIterable<Item>,
    private readonly sizeOf: (item: Item) => number,
  ) {}

  /** Resolves when `take` has something to give or to throw, or the source has ended. */
  async untilReady(): Promise<void> {
    this.#filling ??= this.#fill();
    if (this.#ready.length === 0 && !this.#hasEnded) await this.#untilWoken();
    await new Promise<void>((resolve) => afterMicrotasks(resolve));
  }

  take(): Item[] {
    if (this.#failure && this.#ready.length === 0) throw this.#failure.error;
    this.#wakeTheOther();
    return this.#ready.splice(0);
  }

  /** A source that is waiting must have been told to end. */
  async close(): Promise<void> {
    this.#hasEnded = true;
    this.#wakeTheOther();
    await this.#filling;
  }

  async #fill(): Promise<void> {
    let room = BATCH_SIZE;
    try {
      for await (const item of this.source) {
        if (this.#hasEnded) break;
        if (this.#ready.push(item) === 1) room = BATCH_SIZE;
        this.#wakeTheOther();
        room -= this.sizeOf(item);
        if (room <= 0) await this.#untilWoken();
      }
    } catch (error) {
      this.#failure = { error };
    }
    this.#hasEnded = true;
    this.#wakeTheOther();
  }

  #untilWoken(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  #wakeTheOther(): void {
    this.#wake?.();
    this.#wake = undefined;
  }
}
