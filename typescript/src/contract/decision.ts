/** A validator's one-word verdict, as a status (AGENT-OUTCOME-5, AGENT-OUTCOME-6). */

import { checkOptionalText } from "./checks.js";
import type { RunStatus } from "./terminal.js";

// Python's white space. `trim` would strip U+FEFF too, and leave U+001C to U+001F and U+0085.
const SPACE = String.raw`[\p{White_Space}\x1c-\x1f]*`;

const WORDS: readonly [RunStatus, string][] = [
  ["success", "success|successful|valid|approved|accept|accepted|complete|completed"],
  ["timeout", "timeout|timed out"],
  ["cancelled", "cancelled|canceled|aborted"],
  [
    "invalid_output",
    "invalid|retry|fail|failed|error|errors|unsuccessful|reject|rejected|incomplete",
  ],
];
const VERDICTS = WORDS.map(([status, words]) => ({
  status,
  pattern: new RegExp(`^${SPACE}(?:${words})${SPACE}$`, "u"),
}));

/** The status that a verdict such as "approved" or "retry" stands for; else `failure`. */
export function validateDecisionString(decision: string | null | undefined): RunStatus {
  const text = checkOptionalText("decision", decision)?.toLowerCase() ?? "";
  return VERDICTS.find(({ pattern }) => pattern.test(text))?.status ?? "failure";
}
