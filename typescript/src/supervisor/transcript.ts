/** What a run has emitted. It is kept once, and each reader is only a position in it. */

export class Transcript {
  readonly #pieces: string[] = [];
  #isMuted = false;
  #hasEnded = false;
  #news: Promise<void> | undefined;
  #announce: (() => void) | undefined;

  /** Tells whether the run still takes output. */
  add(text: string): boolean {
    if (this.#isMuted) return false;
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

  text(): string | undefined {
    return this.#pieces.join("") || undefined;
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
