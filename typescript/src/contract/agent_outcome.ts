/** `AgentRunOutcome`: the status of a validation or a hand-off (AGENT-OUTCOME rules). */

import { brand } from "./brand.js";
import { checkNumber, checkObject, checkOptionalText, checkWord } from "./checks.js";
import { type RunStatus, STATUSES } from "./terminal.js";

export interface AgentRunDetails {
  /** In seconds, as it is stored. */
  elapsedS?: number | undefined;
  agentName?: string | undefined;
  runId?: string | undefined;
  context?: Record<string, unknown> | undefined;
}

export type AgentRunOutcomeDict = {
  status: RunStatus;
  output: string | null;
  error: string | null;
  error_category: string | null;
  elapsed_s: number;
  agent_name: string | null;
  run_id: string | null;
  context: Record<string, unknown> | null;
};

/** Mutable, and checked only for its status, as in Python. */
export class AgentRunOutcome {
  static {
    brand(AgentRunOutcome, "AgentRunOutcome");
  }

  status: RunStatus;
  output: string | undefined;
  error: string | undefined;
  errorCategory: string | undefined;
  elapsedS: number;
  agentName: string | undefined;
  runId: string | undefined;
  context: Record<string, unknown> | undefined;

  constructor(
    fields: AgentRunDetails & {
      status: RunStatus;
      output?: string | undefined;
      error?: string | undefined;
      errorCategory?: string | undefined;
    },
  ) {
    this.status = checkWord("status", fields.status, STATUSES);
    this.output = fields.output;
    this.error = fields.error;
    this.errorCategory = fields.errorCategory;
    this.elapsedS = fields.elapsedS ?? 0;
    this.agentName = fields.agentName;
    this.runId = fields.runId;
    this.context = fields.context;
  }

  static success(output: string, details?: AgentRunDetails): AgentRunOutcome {
    return new AgentRunOutcome({ ...details, status: "success", output });
  }

  static failure(
    error: string,
    details?: AgentRunDetails & { errorCategory?: string | undefined },
  ): AgentRunOutcome {
    return new AgentRunOutcome({ ...details, status: "failure", error });
  }

  static timeout(error = "Operation timed out", details?: AgentRunDetails): AgentRunOutcome {
    return new AgentRunOutcome({ ...details, status: "timeout", error, errorCategory: "timeout" });
  }

  static cancelled(error = "Operation was cancelled", details?: AgentRunDetails): AgentRunOutcome {
    const status = "cancelled";
    return new AgentRunOutcome({ ...details, status, error, errorCategory: status });
  }

  static invalidOutput(error: string, details?: AgentRunDetails): AgentRunOutcome {
    const status = "invalid_output";
    return new AgentRunOutcome({ ...details, status, error, errorCategory: "validation" });
  }

  static fromDict(data: unknown): AgentRunOutcome {
    const row = checkObject("outcome", data);
    const text = (field: string) => checkOptionalText(field, row[field]);
    const outcome = new AgentRunOutcome({
      status: checkWord("status", row.status, STATUSES),
      output: text("output"),
      error: text("error"),
      errorCategory: text("error_category"),
      agentName: text("agent_name"),
      runId: text("run_id"),
    });
    if (row.elapsed_s != null) outcome.elapsedS = checkNumber("elapsed_s", row.elapsed_s);
    if (row.context != null) outcome.context = { ...checkObject("context", row.context) };
    return outcome;
  }

  isSuccess(): boolean {
    return this.status === "success";
  }

  isFailure(): boolean {
    return !this.isSuccess();
  }

  isRetryable(): boolean {
    return this.status === "timeout" || this.status === "invalid_output";
  }

  toDict(): AgentRunOutcomeDict {
    return {
      status: this.status,
      output: this.output ?? null,
      error: this.error ?? null,
      error_category: this.errorCategory ?? null,
      elapsed_s: this.elapsedS,
      agent_name: this.agentName ?? null,
      run_id: this.runId ?? null,
      context: this.context ?? null,
    };
  }

  toJSON(): AgentRunOutcomeDict {
    return this.toDict();
  }

  static invalid_output = AgentRunOutcome.invalidOutput;
  static from_dict = AgentRunOutcome.fromDict;

  is_success(): boolean {
    return this.isSuccess();
  }

  is_failure(): boolean {
    return this.isFailure();
  }

  is_retryable(): boolean {
    return this.isRetryable();
  }

  to_dict(): AgentRunOutcomeDict {
    return this.toDict();
  }
}
