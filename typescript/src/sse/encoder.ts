/** What the encoders of all protocols share: their options, and what a user is told. */

import { attempt } from "../contract/complaint.js";
import { ContractError } from "../contract/errors.js";
import { checkText, type RunEvent } from "../contract/event.js";
import { isJsonResult } from "../contract/json_value.js";
import { RunOutcome } from "../contract/outcome.js";
import { checkPart, type Part } from "../contract/part.js";
import { asJsonResult } from "../contract/result.js";
import { usageToDict } from "../contract/usage.js";

export type Chunk = Record<string, unknown>;

export const STREAM_FAILED = "stream_failed";
export const TOOL_FAILED = "The tool failed.";
export const UNREADABLE = "The rest of the reply could not be read.";

export interface Options {
  reasoning: boolean;
  tools: boolean;
  errors: boolean;
  internals: boolean;
  continues: boolean;
  threadId?: string | undefined;
  runId?: string | undefined;
  knownCalls?: readonly string[] | undefined;
  /** So the client gets only the effect of the chunks. */
  isFoldedHere?: boolean;
}

/** An earlier run of the same reply, and the answers to its requests by their ids. */
export interface PausedRun {
  runId: string;
  events: readonly RunEvent[];
  answers: ReadonlyMap<string, unknown>;
}

export function checkKnownCalls(ids: unknown): string[] {
  if (!Array.isArray(ids)) throw new ContractError("not_a_list", "known_calls", ids);
  return ids.map((id) => checkText("known_calls", id));
}

/** In its own process, an outcome has the very object that the work returned. */
export function withPlainOutput(outcome: RunOutcome): RunOutcome {
  const { output, outputJson } = outcome;
  if (outputJson || output === undefined || typeof output === "string") return outcome;
  try {
    const plain = asJsonResult(output);
    return changed(outcome, { output: plain, outputJson: isJsonResult(plain) });
  } catch {
    return changed(outcome, { output: undefined, outputMissing: true });
  }
}

export function changed(outcome: RunOutcome, fields: object): RunOutcome {
  const { usage, requests } = outcome;
  return new RunOutcome({ ...outcome, usage, requests, ...fields });
}

/** About how many an encoder holds before it joins them. */
export const PIECES_APART = 1000;

/** Joins the neighbours that are of one part. Those of no part stay as they are. */
export function joinLatest<Item>(
  held: Item[],
  partOf: (item: Item) => unknown,
  join: (group: [Item, ...Item[]]) => Item,
): void {
  for (const group of neighbours(
    held.splice(-2 * PIECES_APART),
    (a, b) => Boolean(partOf(a)) && partOf(a) === partOf(b),
  )) {
    held.push(group.length > 1 ? join(group) : group[0]);
  }
}

export function neighbours<Item>(
  items: Item[],
  areAlike: (first: Item, other: Item) => boolean,
): [Item, ...Item[]][] {
  const groups: [Item, ...Item[]][] = [];
  let group: [Item, ...Item[]] | undefined;
  for (const item of items) {
    if (group && areAlike(group[0], item)) group.push(item);
    else {
      group = [item];
      groups.push(group);
    }
  }
  return groups;
}

/** A long one has been joined already, and is not to be copied again. */
export const isShort = (text: unknown) => typeof text === "string" && text.length < PIECES_APART;

export abstract class Encoder {
  constructor(
    protected readonly runId: string,
    protected readonly options: Options,
  ) {}

  abstract start(earlier: readonly PausedRun[]): Chunk[];
  abstract add(event: RunEvent): Chunk[];
  /** In place of the `end`, when the events cannot be read. */
  abstract fail(): Chunk[];

  /** So that what it holds of a long reply is the text, and no object for each piece. */
  joinPieces(): void {}

  protected usage(outcome: RunOutcome): Chunk | undefined {
    const usage = usageToDict(outcome.usage);
    return usage && { ...usage, ...(!this.options.internals && { by_model: {} }) };
  }

  /** Nothing, if a client would refuse it, as it may one that a later version has stored. */
  protected partIn(value: unknown): Part | undefined {
    const part = attempt(() => checkPart(value));
    return this.options.reasoning || !/^reasoning/i.test(part?.type ?? "") ? part : undefined;
  }

  /** Only the AI SDK's client has a use for these, since it sends them back to the provider. */
  protected withoutInternals(part: Part): Part {
    const { providerMetadata: _, toolMetadata: __, signature: ___, ...rest } = part;
    return this.options.internals ? part : rest;
  }

  protected explainTool(error: string): string {
    return this.options.errors ? error : TOOL_FAILED;
  }
}
