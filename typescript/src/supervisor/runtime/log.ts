/** Warnings, for the supervisor's `logger`. Each is one line, with its secrets masked. */

import { quote, redactError } from "../../contract/text.js";
import { describe } from "../../contract/thrown.js";

/** `console`, pino and winston all fit. */
export interface Logger {
  warn(message: string): unknown;
}

export type Warn = (text: string, about?: { runId?: string; error?: unknown }) => void;

export const consoleLogger: Logger = {
  warn: (message) => console.warn(`run-terminal: ${message}`),
};

export function warningsTo(logger: Logger): Warn {
  return (text, about = {}) => {
    const run = about.runId === undefined ? "" : `run ${quote(about.runId)}: `;
    const cause = "error" in about ? `: ${JSON.stringify(redactError(describe(about.error)))}` : "";
    // A broken logger must not break a run, whether it throws or rejects.
    new Promise((resolve) => resolve(logger.warn(run + text + cause)))
      .catch(() => consoleLogger.warn(run + text + cause))
      .catch(() => {});
  };
}
