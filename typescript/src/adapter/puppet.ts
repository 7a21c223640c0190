/** Work that does what a timeline tells it, and notes when it began and was interrupted. */

import { type Clock, type Run, RunOutcome, RunTerminal } from "../index.js";
import { buildException } from "./contract.js";
import type { Given } from "./serve.js";

const REACTIONS: Record<string, object | undefined> = {
  end: { do: "throw", thrown: { type: "AbortError", family: "cancellation" } },
  return: { do: "return", text: "late" },
  throw: { do: "throw", thrown: { type: "Error", message: "teardown" } },
  ignore: undefined,
};

export function readVerdict(row: Given): RunOutcome | RunTerminal {
  return "reason" in row ? RunOutcome.fromDict(row) : RunTerminal.fromDict(row);
}

export class Puppet {
  run: Run | undefined;
  #isWorking = false;
  #beganAt: number | null = null;
  #interruptedAt: number | null = null;
  readonly #calledBackAt: number[] = [];
  #end: (event: Given) => void = () => {};
  readonly #resumes: (() => void)[] = [];

  constructor(
    private readonly clock: Clock,
    private readonly onInterrupt: string,
  ) {}

  async work(run: Run): Promise<Given> {
    [this.run, this.#isWorking, this.#beganAt] = [run, true, this.clock.now()];
    run.signal.addEventListener("abort", () => {
      if (!this.#isWorking) return;
      this.#interruptedAt = this.clock.now();
      this.obey(REACTIONS[this.onInterrupt]);
    });
    const event = await new Promise<Given>((resolve) => {
      this.#end = resolve;
    });
    this.#isWorking = false;
    if (event.do === "throw") throw buildException(event.thrown);
    return event.verdict ? readVerdict(event.verdict) : event.text;
  }

  obey(event: Given): void {
    const { run } = this;
    if (!(run && this.#isWorking && event)) return;
    const resumed = () => new Promise<void>((resolve) => this.#resumes.push(resolve));
    if (event.do === "emit") run.emit(event.text);
    else if (event.do === "touch") run.touch();
    else if (event.do === "request_input") run.requestInput();
    else if (event.do === "on_stop") run.onStop(() => this.#callBack(event.thrown));
    else if (event.do === "pause") void run.paused(resumed, { budget: event.budget });
    else if (event.do === "resume") this.#resumes.shift()?.();
    else if (event.do === "return" || event.do === "throw") this.#end(event);
  }

  report() {
    return {
      began_at: this.#beganAt,
      interrupted_at: this.#interruptedAt,
      called_back_at: this.#calledBackAt,
    };
  }

  #callBack(thrown: Given): void {
    this.#calledBackAt.push(this.clock.now());
    if (thrown) throw buildException(thrown);
  }
}
