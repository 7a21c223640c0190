/** Checks an options object, as Python checks keyword arguments. */

import { checkObject, checkWord } from "../contract/checks.js";

/** A spelling from the other SDK, such as `timeout` or `read_only`, must not pass in silence. */
export function checkOptions<Options extends object>(options: Options, known: string[]): Options {
  for (const name in checkObject("options", options)) checkWord("option", name, known);
  return options;
}
