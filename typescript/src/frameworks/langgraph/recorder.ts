/** Under `remember`, tells the history what a graph's nodes do, and says which tools may begin. */

import { ContractError } from "../../contract/errors.js";
import type { Json } from "../../reply/chunks.js";
import type { Asked } from "../../reply/requests.js";
import type { History } from "./history.js";
import { toolMessagesIn } from "./messages.js";

const HALT = { id: "0".repeat(32), value: "This call is not to run." };
const A_CALL_OF_THE_CHAT =
  "a call of the last message in the graph's `messages`, since `remember` can tell the model of " +
  "no other: use a ToolNode or tool.invoke(toolCall), and run an agent with messages of its " +
  "own, or beside another, inside a tool";
const A_NODE_EACH =
  "a node of its own for each call, since LangGraph runs a paused node again and hands out its " +
  'answers by position: use createAgent, or new Send("tools", { lg_tool_call }) for each call';
const A_CHECKPOINTER =
  "one that all workers share, since LangGraph keeps a pause there: " +
  "pass { checkpointer } to createAgent or compile";

/** A call of the chat, and the namespace of its node. */
export interface CallInANode {
  id: string;
  node: string;
}

export class Recorder {
  refusal: unknown;
  hasSkipped = false;
  readonly #history: History;
  #spent: Set<string>;
  #root: string | undefined;
  readonly #graphOfNode = new Map<string, string>();
  /** The subgraphs that work on the chat's own messages. */
  readonly #sharing = new Set<string | undefined>();
  /** A resumed subgraph has messages that the graph around it has not yet been given. */
  #isBehind: boolean;
  #number: unknown;
  #hasAskedAModel = false;
  /** The call that has paused each node, by the namespace, which a resumed node keeps. */
  readonly askers = new Map<string, string>();
  readonly #answered: Map<string, string>;
  readonly #callOfInterrupt = new Map<unknown, string>();

  constructor(history: History) {
    const { remembered, begun, resumed } = history.step;
    this.#history = history;
    this.#spent = new Set([...remembered.keys(), ...begun]);
    this.#isBehind = Boolean(resumed);
    this.#answered = new Map(history.askers().filter(([, id]) => !this.#spent.has(id)));
  }

  beginNode(node: string, graph: string, input: Json, metadata: Json): void {
    this.#root ??= graph;
    if (metadata.langgraph_node === "__start__") return;
    this.#graphOfNode.set(node, graph);
    const messages = chatIn(input);
    if (graph !== this.#root) {
      if (this.#history.sharesAny(messages)) this.#sharing.add(graph);
    } else if (this.#number !== metadata.langgraph_step) {
      const isSent = metadata.langgraph_path.includes("__pregel_push");
      if (messages.length > 0 && !(isSent || this.#isBehind)) this.#history.seeState(messages);
      [this.#isBehind, this.#number] = [false, metadata.langgraph_step];
    }
  }

  endNode(node: string, update: Json): void {
    const graph = this.#graphOfNode.get(node);
    if (!(graph && (graph === this.#root || this.#sharing.has(graph)))) return;
    const updates = Array.isArray(update?.output) ? [update, ...update.output] : [update]; // A list comes wrapped.
    this.#history.seeUpdate(updates.flatMap((each) => chatIn(each?.update ?? each)));
  }

  /** From here on, a sub-agent's id may name a new call. */
  beginModelCall(): void {
    this.#hasAskedAModel = true;
  }

  endModelCall(message: Json): void {
    this.#history.renameRepeatedCalls(message);
  }

  takeResult(id: string, result: Json): void {
    const message = toolMessagesIn(result).get(id);
    if (message?.type === "tool") this.#history.rememberResult(message);
  }

  /** Whether the tool may begin. If it may, its call is remembered before its mark. */
  admit(
    { id, node }: CallInANode,
    name: unknown,
    where: { isNested: boolean; isBusy: boolean },
  ): boolean {
    const history = this.#history;
    if (where.isNested) {
      if (this.#spent.has(id) && !this.#hasAskedAModel)
        this.#refuseSetUp("tool", name, A_NODE_EACH);
      return !this.refusal;
    }
    if (history.hasNewCalls() && !(where.isBusy || this.refusal)) {
      history.rememberChanges();
      this.#spent = new Set();
    }
    if (history.hasNewCalls() || !history.hasCall(id)) {
      this.#refuseSetUp("tool", name, A_CALL_OF_THE_CHAT);
    }
    if (!this.#spent.has(id) && (this.#answered.get(node) ?? id) !== id) {
      this.#refuseSetUp("tool", name, A_NODE_EACH);
    }
    this.hasSkipped ||= this.#spent.has(id);
    return !(this.refusal || this.#spent.has(id));
  }

  /** Until the call that asked has ended, any other in its node could take the answer. */
  endTool({ node }: CallInANode): void {
    this.#answered.delete(node);
  }

  refuse(error: unknown): void {
    this.refusal ??= error;
  }

  /** A `GraphInterrupt`. Any other error may be caught, and saved in the thread as a result. */
  halt(): Error {
    const fields = { name: "GraphInterrupt", is_bubble_up: true, interrupts: [HALT] };
    return Object.assign(new Error(HALT.value), fields);
  }

  pauseTool({ id, node }: CallInANode, interrupts: Json[]): void {
    for (const each of interrupts) this.#callOfInterrupt.set(each.id, id);
    if ((this.askers.get(node) ?? id) !== id) this.#refuseSetUp("interrupt", id, A_NODE_EACH);
    this.askers.set(node, id);
  }

  /** Each names the chat's own call, also if a sub-agent within that call has asked. */
  asked(requests: Asked[]): Asked[] {
    return requests
      .filter((each) => each.id !== HALT.id)
      .map((each) => {
        const id = this.#callOfInterrupt.get(each.interrupt_id ?? each.id) ?? each.tool_call_id;
        const call = { tool_call_id: this.#history.hasCall(id) ? id : undefined };
        return { ...each, ...call, ...("value" in each && { value: each.value ?? "" }) };
      });
  }

  #refuseSetUp(field: string, value: unknown, expected: string): void {
    this.refuse(new ContractError("not_with_remember", field, value, expected));
  }
}

export function lacksACheckpointer(error: Json): boolean {
  return (error?.cause ?? error)?.lc_error_code === "MISSING_CHECKPOINTER";
}

export function needsACheckpointer(got: string | null = null): ContractError {
  return new ContractError("needs_a_checkpointer", "checkpointer", got, A_CHECKPOINTER);
}

/** Other forms of a message are seen once the graph's reducer has read them. */
export function chatIn(state: Json): Json[] {
  return [state?.messages].flat().filter((each) => typeof each?.toDict === "function");
}
