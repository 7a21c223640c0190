/** `RunOutcome`: what a host needs to know to act on a finished run (OUTCOME rules). */

import { checkObject, checkOptionalText, checkWord } from "./checks.js";
import { redact } from "./redact.js";
import { checkTerminal, RunTerminal, type TerminalDict } from "./terminal.js";
import { messageOf, reasonOf } from "./thrown.js";

const REASONS = ["completed", "hard_timeout", "cancelled", "aborted", "failed"] as const;
export const SHUTDOWN = new RunTerminal({
  kind: "aborted",
  source: "external",
  detail: "shutdown",
});

export type TerminalReason = (typeof REASONS)[number];

export type OutcomeDict = {
  reason: TerminalReason;
  output: string | null;
  error: string | null;
  terminal: TerminalDict | null;
};

/** Why a run ended, its full or partial output, and its error with secrets masked. */
export class RunOutcome {
  readonly reason: TerminalReason;
  readonly output: string | undefined;
  readonly error: string | undefined;
  readonly terminal: RunTerminal | undefined;

  constructor(fields: {
    reason: TerminalReason;
    output?: string | null | undefined;
    error?: string | null | undefined;
    terminal?: RunTerminal | null | undefined;
  }) {
    this.reason = checkWord("reason", fields.reason, REASONS);
    this.output = fields.output ?? undefined;
    const error = checkOptionalText("error", fields.error);
    this.error = error && redact(error);
    this.terminal =
      fields.terminal == null ? undefined : maskFailure(checkTerminal(fields.terminal));
    Object.freeze(this);
  }

  get succeeded(): boolean {
    return this.reason === "completed";
  }

  static completed(output?: string | null): RunOutcome {
    return new RunOutcome({ reason: "completed", output });
  }

  /** Judge a thrown value by its own type, never by its causes. */
  static fromException(thrown: unknown, output?: string | null): RunOutcome {
    const reason = reasonOf(thrown);
    return new RunOutcome({
      reason,
      output,
      error: reason === "failed" ? messageOf(thrown) : null,
    });
  }

  static fromTerminal(terminal: RunTerminal, output?: string | null): RunOutcome {
    const reason = reasonOfTerminal(checkTerminal(terminal));
    if (reason !== "failed") return new RunOutcome({ reason, output, terminal });
    const error = terminal.detail || `${terminal.kind}/${terminal.source}`;
    return new RunOutcome({ reason, output, error, terminal });
  }

  static fromDict(data: unknown): RunOutcome {
    const row = checkObject("outcome", data);
    return new RunOutcome({
      reason: checkWord("reason", row.reason, REASONS),
      output: checkOptionalText("output", row.output),
      error: checkOptionalText("error", row.error),
      terminal: row.terminal == null ? null : RunTerminal.fromDict(row.terminal),
    });
  }

  toDict(): OutcomeDict {
    return {
      reason: this.reason,
      // Checked only here: work that returns some other value has still completed.
      output: checkOptionalText("output", this.output) ?? null,
      error: this.error ?? null,
      terminal: this.terminal?.toDict() ?? null,
    };
  }

  toJSON(): OutcomeDict {
    return this.toDict();
  }

  /** Compares values, leaving `terminal` out. */
  equals(other: RunOutcome): boolean {
    return (
      this.reason === other.reason && this.output === other.output && this.error === other.error
    );
  }

  static from_exception = RunOutcome.fromException;
  static from_terminal = RunOutcome.fromTerminal;
  static from_dict = RunOutcome.fromDict;

  to_dict(): OutcomeDict {
    return this.toDict();
  }
}

/** Redact a detail that may quote an error. Any other detail is the user's own words. */
export function maskFailure(terminal: RunTerminal): RunTerminal {
  const { kind, source, detail } = terminal;
  if (detail && (kind === "failed" || source === "provider")) {
    return new RunTerminal({ kind, source, detail: redact(detail) });
  }
  return terminal;
}

function reasonOfTerminal(terminal: RunTerminal): TerminalReason {
  if (terminal.kind === "ok") return "completed";
  if (terminal.kind === "aborted") return SHUTDOWN.equals(terminal) ? "aborted" : "cancelled";
  if (terminal.kind === "timeout" && terminal.source === "run_budget") return "hard_timeout";
  return "failed";
}
