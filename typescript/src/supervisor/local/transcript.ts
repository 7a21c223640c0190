/** What a run has emitted. It is kept once, and each reader is only a position in it. */

import { countCodePoints } from "../../contract/text.js";

export class Transcript {
  readonly #pieces: string[] = [];
  #text: string | undefined;
  #isMuted = false;
  #hasEnded = false;
  #news: Promise<void> | undefined;
  #announce: (() => void) | undefined;

  /** `room` is in code points. It is negative once some output has been too much. */
  constructor(public room: number) {}

  /** Tells whether the run still takes output. */
  add(text: string): boolean {
    if (this.#isMuted) return false;
    this.room -= countCodePoints(text);
    if (this.room < 0) {
      this.mute();
      return false;
    }
    if (text) this.#pieces.push(text);
    this.#wakeReaders();
    return true;
  }

  mute(): void {
    this.#isMuted = true;
  }

  end(): void {
    this.#hasEnded = true;
    this.#wakeReaders();
  }

  /** It ends the output. Text that a string cannot hold has passed the limit. */
  text(): string | undefined {
    this.mute();
    try {
      this.#text ??= this.#pieces.join("");
    } catch {
      [this.#text, this.room] = ["", -1];
    }
    return this.#text || undefined;
  }

  async *read(after: number): AsyncGenerator<string, void, undefined> {
    for (let position = after; ; ) {
      while (position < this.#pieces.length) yield this.#pieces[position++] as string;
      if (this.#hasEnded) return;
      this.#news ??= new Promise((resolve) => {
        this.#announce = resolve;
      });
      await this.#news;
    }
  }

  #wakeReaders(): void {
    this.#announce?.();
    this.#announce = this.#news = undefined;
  }
}
