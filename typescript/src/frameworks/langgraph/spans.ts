/** Where each of LangChain's nested runs is in its graph, which gives a call its place. */

import type { Json } from "../../reply/chunks.js";
import type { Place } from "../../reply/verdict.js";

/** A node, or the whole program. The graphs that it runs at one time share a round. */
interface Host {
  namespace?: string;
  round: number;
  graphs: Map<string, Place>;
}

interface Span {
  place: Place;
  host: Host;
  isInATool: boolean;
  isNode: boolean;
  /** Another `follow` has it, such as that of a child run. */
  isAnothers?: boolean;
}

// LangChain tells an outer graph's handlers of an inner graph's runs too.
const followerOfInnerGraph = new Map<string, Spans>();

export class Spans {
  readonly #open = new Map<string, Span>();
  readonly #outermost: Span = {
    place: [],
    host: { round: 0, graphs: new Map() },
    isInATool: false,
    isNode: false,
  };
  #rounds = 0;

  of(id: string): Span {
    return this.#open.get(id) ?? this.#outermost;
  }

  begin(id: string, parentId: string, metadata: Json): void {
    if (parentId && !this.#open.has(parentId)) followerOfInnerGraph.set(id, this);
    const parent = this.of(parentId);
    parent.isAnothers ||= (followerOfInnerGraph.get(parentId) ?? this) !== this;
    const { langgraph_checkpoint_ns: namespace, langgraph_step: step } = metadata ?? {};
    const path = metadata?.langgraph_path;
    if (!Array.isArray(path) || namespace === parent.host.namespace) {
      this.#open.set(id, { ...parent, isNode: false });
      return;
    }
    // The functional API's tasks all have one step, so only time can order them.
    const isATask = path.at(-1) === true;
    // A path begins with the node's name or the number of its `Send`, as its error handler's does.
    const branch = path.slice(0, 2).join(" ");
    const place = isATask ? parent.place : [...this.#placeOfGraph(parentId), step, branch];
    const host = { namespace, round: 0, graphs: new Map() };
    this.#open.set(id, { ...parent, place, host, isNode: true });
  }

  beginTool(id: string, parentId: string): void {
    this.#open.set(id, { ...this.of(parentId), isInATool: true, isNode: false });
  }

  end(id: string): Span | undefined {
    const span = this.#open.get(id);
    this.#open.delete(id);
    followerOfInnerGraph.delete(id);
    span?.host.graphs.delete(id);
    return span;
  }

  /** Each graph counts its own steps, so those of two graphs must never be compared. */
  #placeOfGraph(id: string): Place {
    const { host, place: around } = this.of(id);
    if (host.graphs.size === 0) host.round = ++this.#rounds;
    const place = host.graphs.get(id) ?? [...around, host.round, id];
    host.graphs.set(id, place);
    return place;
  }
}
