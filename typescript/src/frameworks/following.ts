/** What every `follow` does around its framework: check, read the reply, and throw its fault. */

import { messageOf, typeName } from "../contract/thrown.js";
import { ProviderError } from "../reply/errors.js";
import { Reply } from "../reply/reader.js";
import { driverOf, type Run } from "../supervisor/run.js";

export async function following(run: Run, read: (reply: Reply) => Promise<void>): Promise<void> {
  driverOf("run", run);
  const reply = new Reply(run);
  try {
    await read(reply);
  } finally {
    reply.endTools();
    run.signal.throwIfAborted(); // Whatever the framework made of the stop, that is what happened.
  }
  const fault = reply.fault();
  if (fault) throw fault;
}

export function providerError(thrown: unknown, status: unknown): ProviderError {
  const { cause } = Object(thrown);
  const message = messageOf(thrown) + (cause ? ` (${messageOf(cause.cause ?? cause)})` : "");
  const known = typeof status === "number" ? status : undefined;
  return new ProviderError(message, known, { cause: thrown });
}

export function wrongArgument(name: string, value: unknown, expected: string): TypeError {
  const got = value !== null && typeof value === "object" ? typeName(value) : typeof value;
  return new TypeError(`${name}: expected ${expected}, got ${got}`);
}
