/** The one error for a value that the contract refuses. */

import { brand } from "./brand.js";
import { MAX_ID, quote } from "./text.js";

const EXPECTED: Record<string, string> = {
  not_an_object: "an object",
  not_a_list: "a list",
  not_a_terminal: "a RunTerminal",
  not_a_run: "the `run` that the work is given",
  not_text: "text",
  not_a_number: "a finite number",
  not_a_boolean: "true or false",
  invalid_time: "a time with an offset, such as 2026-03-01T09:30:00.000Z",
  invalid_duration: "a positive, finite duration",
  invalid_id: `text of 1 to ${MAX_ID} code points, without NUL or lone surrogates`,
  already_started: "a run that has not started yet (a retry takes a new id)",
  not_resumable: "this key's latest run, which ended as input_required",
  already_resumed: "a run that no other has resumed",
  not_replaceable: "a run of this key",
  already_begun: "a call that no earlier attempt of this run has begun",
  key_of_ancestor: "a key that no ancestor of this run holds",
};

/** A refused value. `code` and `field` are the same in every SDK. */
export class ContractError extends Error {
  static {
    brand(ContractError, "ContractError");
  }

  override readonly name = "ContractError";
  // Private, so that logging the error does not print a value that may hold a secret.
  readonly #value: unknown;

  constructor(
    readonly code: string,
    readonly field: string,
    value: unknown,
    readonly expected = EXPECTED[code],
  ) {
    super(`${field}: expected ${expected}, got ${quote(value)}`);
    this.#value = value;
  }

  get value(): unknown {
    return this.#value;
  }
}

export function unknownWord(field: string, value: unknown, allowed: readonly string[]) {
  return new ContractError(`unknown_${field}`, field, value, `one of ${allowed.join(", ")}`);
}
