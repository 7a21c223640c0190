/** Keeps each tool's use open until its result is given, which is when its node ends. */

import type { Json } from "../../reply/chunks.js";
import { RunInterruptedError } from "../../supervisor/errors.js";
import { driverOf, type Run } from "../../supervisor/run.js";
import type { Tool } from "../tools.js";
import { toolMessagesIn } from "./messages.js";

interface Returned {
  tool: Tool;
  output: Json;
}

// For a node that will not end, so that no middleware has had the chance to mask its results.
const WITHHELD = "The tool has run, but its result is not shown.";

export class ToolUses {
  readonly #running = new Map<string, { tool: Tool; node: object }>();
  readonly #returned = new Map<object, Returned[]>();
  readonly #stuck = new WeakSet<object>();
  readonly #ended = new WeakSet<object>();
  readonly #ends = new Map<string, { node: object; waiters: (() => void)[] }>();

  constructor(
    private readonly run: Run,
    private readonly giveResult: (id: string, output: Json) => void,
  ) {}

  get isBusy(): boolean {
    return this.#ends.size > 0;
  }

  /** A node that pauses leaves its other tools behind, and their results would be lost. */
  async afterThoseOf(node: object): Promise<void> {
    for (const each of this.#ends.values()) {
      if (each.node === node) await new Promise<void>((end) => each.waiters.push(end));
    }
  }

  async begin(spanId: string, node: object, tool: Tool): Promise<void> {
    const returned = this.#returned.get(node) ?? [];
    const earlier = returned.findIndex((each) => each.tool.id === tool.id);
    // This is its retry, so what it gave before is not its result.
    if (earlier >= 0) returned.splice(earlier, 1)[0]?.tool.end();
    const [driver, watch] = [driverOf("run", this.run), new AbortController()];
    driver
      .until(() => driver.state.terminal, watch.signal)
      .then(() => this.giveUp(node))
      .catch(() => {});
    this.#ends.set(spanId, { node, waiters: [] });
    try {
      await tool.begin();
    } catch (refusal) {
      this.#wake(spanId);
      throw refusal;
    } finally {
      watch.abort();
    }
    this.#running.set(spanId, { tool, node });
  }

  end(spanId: string, output: Json): void {
    const running = this.#running.get(spanId);
    if (!(running && this.#running.delete(spanId))) return;
    const { tool, node } = running;
    this.#wake(spanId);
    const {
      name,
      cause,
      is_bubble_up: isControlFlow,
    }: Json = output instanceof Error ? output : {};
    if (name === "GraphInterrupt" || name === "NodeInterrupt") tool.pause();
    const isRefusal = [output, cause].some((each) => each instanceof RunInterruptedError);
    const isCutShort = isControlFlow || isRefusal || this.run.stopped;
    if (isCutShort || !tool.isShown || this.#ended.has(node)) {
      tool.end();
      return;
    }
    this.#returned.set(node, [...(this.#returned.get(node) ?? []), { tool, output }]);
    if (this.#stuck.has(node)) this.giveUp(node);
  }

  /** The node is waiting for the run's tools to end, so they cannot wait for the node. */
  giveUp(node: object): void {
    this.#stuck.add(node);
    this.#release(node, { givesResults: true });
  }

  endNode(node: object, how: { givesResults: boolean }): void {
    this.#ended.add(node);
    this.#release(node, how);
  }

  /** The node has paused, and will not call its tools again that have returned. */
  giveAsTheyAre(node: object): void {
    for (const { tool, output } of this.#returned.get(node) ?? []) {
      const hasFailed = output instanceof Error;
      const result = hasFailed ? undefined : toolMessagesIn(output).get(tool.id);
      this.giveResult(
        tool.id,
        result ?? resultOf(tool.id, hasFailed ? `${output}` : WITHHELD, output),
      );
    }
  }

  #wake(spanId: string): void {
    for (const end of this.#ends.get(spanId)?.waiters ?? []) end();
    this.#ends.delete(spanId);
  }

  #release(node: object, { givesResults }: { givesResults: boolean }): void {
    const returned = this.#returned.get(node) ?? [];
    this.#returned.delete(node);
    const latest = new Map(returned.map(({ tool, output }) => [tool.id, output]));
    for (const [id, output] of givesResults ? latest : []) {
      this.giveResult(id, resultOf(id, WITHHELD, output));
    }
    for (const { tool } of returned) tool.end();
  }
}

function resultOf(id: string, content: string, output: Json): Json {
  const hasFailed = output instanceof Error || output?.status === "error";
  return { type: "tool", tool_call_id: id, content, status: hasFailed ? "error" : "success" };
}
