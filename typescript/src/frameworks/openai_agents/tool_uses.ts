/**
 * Writes the tools of the agents in one run down.
 *
 * The runner waits for none of its hooks, but it calls a tool straight after `agent_tool_start`.
 * So for just that call, the tool is lent an implementation that first waits for the ledger.
 */

import type { ToolResult } from "../../reply/call.js";
import type { Json } from "../../reply/chunks.js";
import type { Reply } from "../../reply/reader.js";
import { driverOf, type Run } from "../../supervisor/run.js";
import { refuseIfSignalled } from "../guard.js";
import { type Tool, usingTool } from "../tools.js";
import { type History, resultFor } from "./history.js";

// The SDK catches what a tool throws, and by default gives this as its output.
const TOOL_FAILED = "An error occurred while running the tool.";
const RUN_HERE = ["function_call", "shell_call", "apply_patch_call", "computer_call"];
const IMPLEMENTATIONS: Json = { function: "invoke", shell: "shell", apply_patch: "editor" };

const takeBackFrom = new WeakMap<object, () => void>();

interface Use {
  tool: Tool;
  output?: unknown;
  richItem?: Json;
  hasReturned?: boolean;
}

export function isAFailure(output: unknown): boolean {
  return typeof output === "string" && output.startsWith(TOOL_FAILED);
}

function isRich(output: Json): boolean {
  const parts = [output].flat();
  return parts.length > 0 && parts.every((each) => ["text", "image", "file"].includes(each?.type));
}

export class ToolUses {
  readonly #open = new Map<string, Use>();
  readonly #given = new Set<string>();
  readonly #nested = new Map<string, Tool>();

  constructor(
    private readonly run: Run,
    private readonly reply: Reply,
    private readonly history: History | undefined,
  ) {}

  /** The runner tells of results only when all tools have ended, which a signal may forestall. */
  giveResultsAtASignal(until: AbortSignal): void {
    const driver = driverOf("run", this.run);
    driver
      .until(() => driver.state.terminal, until)
      .then(() => this.#giveResultsIfSignalled())
      .catch(() => {});
  }

  begin(given: Json, call: Json): void {
    const [id, { history }] = [call.callId, this];
    const use: Use = { tool: usingTool(this.reply, id, { remembered: Boolean(history) }) };
    history?.keep();
    const name = IMPLEMENTATIONS[given.type];
    if (!(name && Object.getOwnPropertyDescriptor(given, name)?.writable)) {
      refuseIfSignalled(this.run);
      this.#open.set(id, use);
      // It cannot be made to wait. A refusal comes with a signal, which ends the runner.
      use.tool.begin().then(
        () => this.#open.get(id) === use || use.tool.end(),
        () => {},
      );
      return;
    }
    lend(given, name, id, async (perform, signal) => {
      await use.tool.begin();
      this.#open.set(id, use);
      try {
        if (signal?.aborted) use.tool.pause();
        signal?.throwIfAborted();
        const output = await perform();
        // The hook has what an output guardrail leaves of it, but only as text.
        if (given.type === "function" && !given.outputGuardrails?.length) use.output = output;
        if (history && isRich(use.output) && !given.outputSchema) {
          use.richItem = await history.richItemOf(call, output);
        }
        return output;
      } catch (error) {
        if (given.type === "function") this.#end(id);
        throw error;
      }
    });
  }

  noteReturn(given: Json, call: Json, text: string): void {
    const use = this.#open.get(call.callId);
    if (!use || this.run.stopped) return;
    use.hasReturned = true;
    // An agent that has paused gives an empty text, which is no result.
    use.output = text === "" && given.on ? undefined : (use.output ?? text);
    const hasFailed = isAFailure(use.output);
    if (this.history && use.output !== undefined && !(hasFailed && this.isSignalled)) {
      // The screen and the history at once, so that no kill can part them.
      this.reply.toolResult(call.callId, hasFailed ? { error: text } : { output: use.output });
      this.history.takeResult(use.richItem ?? resultFor(call, text));
      this.#given.add(call.callId);
      this.#end(call.callId);
    }
    this.#giveResultsIfSignalled();
  }

  /** After a signal, the SDK also makes up results for the tools that it cancels. */
  giveResult(id: string, result: ToolResult): void {
    if (this.#given.delete(id)) return;
    if (!this.isSignalled) this.reply.toolResult(id, result);
    else this.#giveResultsIfSignalled();
    this.#end(id);
  }

  #end(id: string): void {
    const use = this.#open.get(id);
    this.#open.delete(id);
    if (this.#open.size === 0) this.endNested([...this.#nested.keys()]);
    use?.tool.end();
  }

  /** A sub-agent's runner has none of our hooks, so its tools are written down as they are called. */
  async beginNested(output: Json[]): Promise<void> {
    for (const { callId } of output.filter(({ type }) => RUN_HERE.includes(type))) {
      const [outer] = this.history ? this.#open.keys() : []; // A history goes by the ids.
      const tool = usingTool(this.reply, outer ? `${outer}/${callId}` : callId, { nested: true });
      await tool.begin();
      this.endNested([callId]);
      this.#nested.set(callId, tool);
    }
  }

  endNested(ids: string[]): void {
    for (const id of ids) {
      this.#nested.get(id)?.end();
      this.#nested.delete(id);
    }
  }

  /** At a pause, these are the calls of the agents that have paused. */
  get openIds(): string[] {
    return [...this.#open.keys()];
  }

  /** A tool that is still open then is an agent that has paused. */
  pause(interruptions: Json[]): void {
    for (const { tool } of this.#open.values()) tool.pause();
    for (const { rawItem } of interruptions) this.#nested.get(rawItem.callId)?.pause();
  }

  get isSignalled(): boolean {
    return Boolean(driverOf("run", this.run).state.terminal);
  }

  #giveResultsIfSignalled(): void {
    if (!this.isSignalled) return;
    this.history?.keepCalls();
    for (const [id, { hasReturned, output }] of this.#open) {
      if (!hasReturned) continue;
      // A failure may only be that an agent within the tool was refused.
      if (output !== undefined && !isAFailure(output)) this.reply.toolResult(id, { output });
      this.#end(id);
    }
  }
}

type Around = (perform: () => unknown, signal: AbortSignal | undefined) => Promise<unknown>;

/** The tool has its own again as the call is made, before anyone else can see the change. */
function lend(tool: Json, name: string, id: string, around: Around): void {
  takeBackFrom.get(tool)?.();
  const own = tool[name];
  const takeBack = () => {
    if (takeBackFrom.get(tool) === takeBack && takeBackFrom.delete(tool)) tool[name] = own;
  };
  const waiting =
    (owner: Json, method: Json) =>
    (...given: Json[]) => {
      const perform = () => method.apply(owner, given);
      const { toolCall, signal } = given[2] ?? {};
      if (toolCall && toolCall.callId !== id) return perform();
      takeBack();
      return around(perform, signal);
    };
  takeBackFrom.set(tool, takeBack);
  queueMicrotask(takeBack); // A guardrail may have rejected the call.
  tool[name] =
    typeof own === "function"
      ? waiting(tool, own)
      : new Proxy({}, { get: (_, method) => waiting(own, own[method]) });
}
