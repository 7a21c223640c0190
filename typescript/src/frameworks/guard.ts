/** What every `follow` does around its framework: check, read the reply, and throw its fault. */

import { checkOptions } from "../contract/checks.js";
import { RunFailedError, typeName } from "../contract/thrown.js";
import { type Codes, translate } from "../reply/errors.js";
import type { Listener, Message } from "../reply/listener.js";
import { type Flaw, Reply } from "../reply/reader.js";
import { interruptionBy } from "../supervisor/errors.js";
import { driverOf, heldForATool, type Run } from "../supervisor/run.js";
import { trackTools } from "./tools.js";

export interface FollowOptions {
  /** The flaws that are not to fail the run. */
  accept?: readonly Flaw[] | undefined;
}

const unreplacedOf = new WeakMap<Run, Set<Message>>();

/**
 * Gives `read` the `Reply` to tell of each call, and at its end throws the fault that stands.
 * `codes` names the framework's own errors, by their names.
 */
export async function following<Result>(
  run: Run,
  read: (reply: Reply) => Result | PromiseLike<Result>,
  options: FollowOptions & { codes?: Codes | undefined } = {},
): Promise<Result> {
  const { accept = [], codes = {} } = checkOptions(options, ["accept", "codes"]);
  const reply = new Reply(listenerOf(run), accept, codes);
  const endTools = trackTools(reply, driverOf("run", run));
  let result: Result;
  try {
    result = await read(reply);
  } catch (thrown) {
    // A faulty reply explains whatever the framework then made of it.
    throw thrown instanceof RunFailedError ? thrown : (reply.fault() ?? translate(thrown, codes));
  } finally {
    endTools();
    reply.close();
    refuseIfSignalled(run); // Whatever the framework made of the stop, that is what happened.
  }
  const fault = reply.fault();
  if (fault) throw fault;
  return result;
}

/** This is sooner than `run.signal`, which waits until the ledger has the signal. */
export function refuseIfSignalled(run: Run): void {
  const { terminal } = driverOf("run", run).state;
  run.signal.throwIfAborted();
  if (terminal) throw interruptionBy(terminal);
}

export function wrongArgument(name: string, value: unknown, expected: string): TypeError {
  const got = value !== null && typeof value === "object" ? typeName(value) : typeof value;
  return new TypeError(`${name}: expected ${expected}, got ${got}`);
}

function listenerOf(run: Run): Listener {
  const driver = driverOf("run", run);
  const unreplaced = unreplacedOf.get(run) ?? new Set();
  unreplacedOf.set(run, unreplaced);
  return {
    unreplaced,
    message: () => run.message(),
    toolResult: (id, result) => run.toolResult(id, result),
    show: (part) => run.show(part),
    touch: () => run.touch(),
    paused: (wait) => heldForATool(driver, wait),
    requestInput: (requests) => run.requestInput(requests),
    count: (report) => driver.count(report),
    refuseIfSignalled: () => refuseIfSignalled(run),
  };
}
