/** Keeps each tool's use open until its result is given, which is when its node ends. */

import type { Json } from "../../reply/chunks.js";
import { RunInterruptedError } from "../../supervisor/errors.js";
import { driverOf, type Run } from "../../supervisor/run.js";
import type { Tool } from "../tools.js";

interface Returned {
  tool: Tool;
  hasFailed: boolean;
}

// For a node that will not end, so that no middleware has had the chance to mask its results.
const WITHHELD = "The tool has run, but its result is not shown.";

export class ToolUses {
  readonly #running = new Map<string, { tool: Tool; node: object }>();
  readonly #returned = new Map<object, Returned[]>();
  readonly #stuck = new WeakSet<object>();
  readonly #ended = new WeakSet<object>();

  constructor(
    private readonly run: Run,
    private readonly giveResult: (id: string, output: Json) => void,
  ) {}

  async begin(spanId: string, node: object, tool: Tool): Promise<void> {
    const earlier = this.#returned.get(node)?.filter((each) => each.tool.id === tool.id);
    for (const each of earlier ?? []) each.tool.end(); // This is its retry.
    const [driver, watch] = [driverOf("run", this.run), new AbortController()];
    driver
      .until(() => driver.state.terminal, watch.signal)
      .then(() => this.giveUp(node))
      .catch(() => {});
    await tool.begin().finally(() => watch.abort());
    this.#running.set(spanId, { tool, node });
  }

  end(spanId: string, output: Json): void {
    const running = this.#running.get(spanId);
    if (!(running && this.#running.delete(spanId))) return;
    const { tool, node } = running;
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
    const hasFailed = output instanceof Error || output?.status === "error";
    this.#returned.set(node, [...(this.#returned.get(node) ?? []), { tool, hasFailed }]);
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

  #release(node: object, { givesResults }: { givesResults: boolean }): void {
    const returned = this.#returned.get(node) ?? [];
    this.#returned.delete(node);
    const latest = new Map(returned.map(({ tool, hasFailed }) => [tool.id, hasFailed]));
    for (const [id, hasFailed] of givesResults ? latest : []) {
      this.giveResult(id, { content: WITHHELD, status: hasFailed ? "error" : "success" });
    }
    for (const { tool } of returned) tool.end();
  }
}
