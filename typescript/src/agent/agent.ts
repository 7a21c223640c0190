/** `Agent`: a thin front on the supervisor. Tools and memory belong in a handler. */

import { brand } from "../contract/brand.js";
import { checkOptions } from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import type { RunOutcome } from "../contract/outcome.js";
import { AGENT_WORK } from "../supervisor/core/classify.js";
import type { WorkResult } from "../supervisor/local/work.js";
import type { RunOptions } from "../supervisor/options.js";
import type { Run } from "../supervisor/run.js";
import { Supervisor } from "../supervisor/supervisor.js";
import { type Chat, reply } from "./chat.js";
import { errorFor } from "./errors.js";

export type Handler = (prompt: string, run: Run) => WorkResult | PromiseLike<WorkResult>;

export interface AgentOptions extends Chat {
  name?: string | undefined;
  handler?: Handler | undefined;
  supervisor?: Supervisor | undefined;
}

// Checked, since a misspelt `baseUrl` would send the prompt and the key to the default server.
const AGENT_OPTIONS = ["name", "instructions", "llm", "baseUrl", "apiKey", "handler", "supervisor"];

type AsText = RunOptions & { returnOutcome?: false };
type AsOutcome = RunOptions & { returnOutcome: true };

/** With no `handler(prompt, run)`, streams a reply from an OpenAI-compatible server. */
export class Agent {
  static {
    brand(Agent, "Agent");
  }

  readonly name: string | undefined;
  readonly instructions: string | undefined;
  readonly supervisor: Supervisor;
  readonly #handler: Handler;

  constructor(options: AgentOptions = {}) {
    checkOptions(options, AGENT_OPTIONS);
    this.name = options.name;
    this.instructions = options.instructions;
    this.supervisor = options.supervisor ?? new Supervisor();
    this.#handler = options.handler ?? ((prompt, run) => reply(options, prompt, run));
  }

  /** Gives the run's text or throws; or, with `returnOutcome`, gives its `RunOutcome`. */
  run(prompt: string, options?: AsText): Promise<string>;
  run(prompt: string, options: AsOutcome): Promise<RunOutcome>;
  async run(prompt: string, given: AsText | AsOutcome = {}): Promise<string | RunOutcome> {
    if (typeof prompt !== "string") throw new ContractError("not_text", "prompt", prompt);
    const { returnOutcome, ...options } = given;
    const work = Object.assign((run: Run) => this.#handler(prompt, run), { [AGENT_WORK]: true });
    const outcome = await this.supervisor.run(work, options);
    if (returnOutcome) return outcome;
    if (outcome.succeeded) return outcome.output ?? "";
    // With no code, a signal came first.
    if (!outcome.code || outcome.exception === undefined) throw errorFor(outcome);
    const cause = outcome.exception;
    throw outcome.reason === "failed" ? cause : errorFor(outcome, { cause });
  }

  /** The same as `run`, under the name that Python's asynchronous form has. */
  astart(prompt: string, options?: AsText): Promise<string>;
  astart(prompt: string, options: AsOutcome): Promise<RunOutcome>;
  astart(prompt: string, options?: AsText | AsOutcome): Promise<string | RunOutcome> {
    return this.run(prompt, options as AsText);
  }
}
