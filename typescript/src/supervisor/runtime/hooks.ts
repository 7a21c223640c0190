/** The user's callbacks. One may be plain or async, and its errors are logged, never thrown. */

import { ContractError } from "../../contract/errors.js";
import type { Warn } from "./log.js";

export function checkHook<Hook>(field: string, hook: Hook, expected: string): Hook {
  if (typeof hook !== "function") throw new ContractError("not_a_function", field, hook, expected);
  return hook;
}

/** Calls it now, and settles once all that it does is done. */
export async function callHook(name: string, runId: string, call: () => unknown, warn: Warn) {
  try {
    await call();
  } catch (error) {
    warn(`its ${name} callback failed`, { runId, error });
  }
}

/** `wait` is given a callback, and returns the function that takes it back. */
export function unlessAborted<T>(
  signal: AbortSignal | undefined,
  wait: (resolve: (value: T) => void) => () => void,
): Promise<T> {
  if (!signal) return new Promise(wait);
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const stopListening = onAbort(signal, (reason) => {
      giveUp();
      reject(reason);
    });
    const giveUp = wait((value) => {
      stopListening();
      resolve(value);
    });
  });
}

/** Gives the function that stops listening. */
export function onAbort(signal: AbortSignal, listener: (reason: unknown) => void): () => void {
  const tell = () => listener(signal.reason);
  signal.addEventListener("abort", tell);
  return () => signal.removeEventListener("abort", tell);
}
