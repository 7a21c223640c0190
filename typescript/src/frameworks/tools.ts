/** `usingTool`: a framework's call of a tool, which is written down before it runs. */

import { checkBoolean, checkOptions } from "../contract/checks.js";
import type { Reply } from "../reply/reader.js";
import { asId } from "../reply/tools.js";
import type { Driver } from "../supervisor/local/driver.js";
import { settle, ToolUse } from "../supervisor/tool_use.js";

interface Scope {
  driver: Driver;
  isInATool: boolean;
  open: Set<Tool>;
}

const scopes = new WeakMap<Reply, Scope>();

/** Gives what ends the tools that are left: frameworks do not tell of the end of every one. */
export function trackTools(reply: Reply, driver: Driver): () => void {
  const open = new Set<Tool>();
  scopes.set(reply, { driver, isInATool: driver.state.tools > 0, open });
  return () => {
    for (const tool of open) tool.end();
  };
}

/**
 * Run a tool within its `around`, and give the result there. That rejects with a
 * `RunInterruptedError` if the tool must not run. A call is `nested` if a hidden agent makes it
 * within another tool. It is `remembered` if a `Memory` has the message that made it, and only then
 * can another worker carry the run on.
 */
export function usingTool(
  reply: Reply,
  id: unknown,
  options: { nested?: boolean | undefined; remembered?: boolean | undefined } = {},
): Tool {
  const { nested, remembered } = checkOptions(options, ["nested", "remembered"]);
  const isNested = checkBoolean("nested", nested ?? false);
  const isTold = checkBoolean("remembered", remembered ?? false);
  return new Tool(reply, id, { isNested, isShown: !isNested, isTold });
}

/** Wait for this before a refusal, at which a framework would cancel the tools that run. */
export async function afterTheTools(reply: Reply): Promise<void> {
  const { driver, isInATool } = scopeOf(reply);
  if (!isInATool) await driver.until(() => !driver.isLettingToolsFinish);
}

export class Tool {
  readonly id: string;
  readonly isShown: boolean;
  readonly #reply: Reply;
  readonly #scope: Scope;
  readonly #use: ToolUse;

  constructor(
    reply: Reply,
    id: unknown,
    kind: { isNested: boolean; isShown: boolean; isTold?: boolean },
  ) {
    this.id = asId(id);
    this.isShown = kind.isShown;
    this.#reply = reply;
    this.#scope = scopeOf(reply);
    const isNested = kind.isNested || this.#scope.isInATool;
    this.#use = new ToolUse(this.#scope.driver, this.id, {
      isTold: kind.isTold ?? false,
      isNested,
    });
  }

  async around<T>(perform: (tool: Tool) => T | PromiseLike<T>): Promise<T> {
    await this.begin();
    try {
      return await perform(this);
    } finally {
      this.end();
    }
  }

  async begin(): Promise<void> {
    // The reply would refuse at once, and the use does so when other tools have finished.
    if (!this.#scope.driver.state.terminal) this.#reply.beginTool(this);
    try {
      await this.#use.begin();
    } catch (refusal) {
      this.#reply.endTool(this);
      throw refusal;
    }
    this.#scope.open.add(this);
  }

  /** The call has stopped to ask for input, so it does not count as begun. */
  pause(): void {
    this.#use.pause();
  }

  end(): void {
    const { driver, open } = this.#scope;
    if (!open.delete(this)) return;
    // A hidden call gets no result, so its end stands for one, unless it was cut short.
    const isAlone = driver.journal.running.filter((id) => id === this.id).length === 1;
    if (!this.isShown && isAlone && !driver.work.controller.signal.aborted) settle(driver, this.id);
    this.#reply.endTool(this);
    this.#use.end();
  }
}

function scopeOf(reply: Reply): Scope {
  const scope = scopes.get(reply);
  if (!scope) throw new TypeError(`reply: expected what \`following\` gives, got ${typeof reply}`);
  return scope;
}
