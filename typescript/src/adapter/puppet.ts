/** Work that does what a timeline tells it, and notes when it began and was interrupted. */

import type { Clock, Run } from "../index.js";
import { buildException } from "./contract.js";
import type { Given } from "./serve.js";

const REACTIONS: Record<string, object | undefined> = {
  end: { do: "throw", thrown: { type: "AbortError" } },
  return: { do: "return", text: "late" },
  throw: { do: "throw", thrown: { type: "Error", message: "teardown" } },
  ignore: undefined,
};

export class Puppet {
  beganAt: number | null = null;
  interruptedAt: number | null = null;
  #run: Run | undefined;
  #end: (event: Given) => void = () => {};
  readonly #resumes: (() => void)[] = [];

  constructor(
    private readonly clock: Clock,
    private readonly onInterrupt: string,
  ) {}

  async work(run: Run): Promise<string | undefined> {
    [this.#run, this.beganAt] = [run, this.clock.now()];
    run.signal.addEventListener("abort", () => {
      if (!this.#run) return;
      this.interruptedAt = this.clock.now();
      this.obey(REACTIONS[this.onInterrupt]);
    });
    const event = await new Promise<Given>((resolve) => {
      this.#end = resolve;
    });
    this.#run = undefined;
    if (event.do === "throw") throw buildException(event.thrown);
    return event.text;
  }

  obey(event: Given): void {
    const run = this.#run;
    if (!run || !event) return;
    const resumed = () => new Promise<void>((resolve) => this.#resumes.push(resolve));
    if (event.do === "emit") run.emit(event.text);
    else if (event.do === "touch") run.touch();
    else if (event.do === "pause") void run.paused(resumed);
    else if (event.do === "resume") this.#resumes.shift()?.();
    else if (event.do === "return" || event.do === "throw") this.#end(event);
  }
}
