/** `RunHandle`: a run that goes on by itself, and that anyone may read, await or stop. */

import { brand } from "../contract/brand.js";
import { checkBoolean, checkOptions } from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import type { RunEvent } from "../contract/event.js";
import type { RunOutcome } from "../contract/outcome.js";

export type StopOptions = { detail?: string | undefined };
export type StopFunction = (options: StopOptions) => Promise<boolean>;
export type Reading<Item> = AsyncGenerator<Item, void, undefined>;
type Options = { after?: number | undefined; signal?: AbortSignal | undefined };

/** Leaving a stream does not stop the run. A `signal` ends even a read that is waiting. */
export abstract class RunHandle<Result = string> {
  static {
    brand(RunHandle, "RunHandle");
  }

  readonly #stop: StopFunction;

  constructor(
    readonly runId: string,
    readonly key: string | undefined,
    stop: StopFunction,
    /** The call that gave this handle has started the run. */
    readonly isNew = false,
  ) {
    this.#stop = stop;
  }

  /**
   * The events after that number, as they come. The last one is always the `end`.
   * With `untilDrained`, it throws a `DrainingError` if the run outlasts this supervisor's drain.
   */
  events(
    options: Options & { untilDrained?: boolean | undefined } = {},
  ): Reading<RunEvent<Result>> {
    const { untilDrained = false, ...others } = checkOptions(options, [
      "after",
      "signal",
      "untilDrained",
    ]);
    const after = checkAfter(others, "the number of the last event that you have");
    return this.readEvents(after, options.signal, checkBoolean("until_drained", untilDrained));
  }

  /** The pieces that were emitted, without the first `after`, and then each new one. */
  stream(options: Options = {}): Reading<string> {
    return this.readPieces(checkAfter(options, "a whole number of pieces to skip"), options.signal);
  }

  abstract outcome(): Promise<RunOutcome<Result>>;

  /** Tells whether this stop became the run's terminal. */
  stop(options: StopOptions = {}): Promise<boolean> {
    return this.#stop(options);
  }

  protected abstract readEvents(
    after: number,
    signal?: AbortSignal,
    untilDrained?: boolean,
  ): Reading<RunEvent<Result>>;
  protected abstract readPieces(after: number, signal?: AbortSignal): Reading<string>;
}

/** About how many characters it takes. One that is no piece may well be large. */
export function sizeOf(event: RunEvent): number {
  return event.type === "text" || event.type === "reasoning" ? 60 + event.text.length : 4000;
}

function checkAfter(options: Options, expected: string): number {
  const { after = 0 } = checkOptions(options, ["after", "signal"]);
  if (Number.isSafeInteger(after) && after >= 0) return after;
  throw new ContractError("not_a_count", "after", after, expected);
}
