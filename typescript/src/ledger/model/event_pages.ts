/** A stored log: rows of consecutive events, and the pages in which readers get them (STORE-14). */

import { checkCount, checkId, checkObject } from "../../contract/checks.js";
import { ContractError } from "../../contract/errors.js";
import { EVENT_TYPES, type EventType, outputOf, RunEvent } from "../../contract/event.js";
import { checkJson, type Json, parseJson } from "../../contract/json_value.js";
import { quote } from "../../contract/text.js";
import { LedgerError } from "../errors.js";

export const EVENTS_IN_A_ROW = 200;
export const NEW_EVENTS = "run_terminal events"; // The news that the ledger sends for them.
const PIECE_HEAD = /^\{"type":"(?:text|reasoning)","message":\d+,"text":(?=")/;

/** As `toDict` gives an event, but perhaps of a type that is unknown. */
export type EventRow = { number: number; type: string } & Record<string, unknown>;
type Stored<Events> = [lastNumber: number, events: Events];

export interface Position {
  runId: string;
  after: number;
}

/** It has either rows or the end. */
export interface Page {
  position: Position;
  key: string | undefined;
  rows: Stored<string>[];
  lastNumber: number;
  end?: RunEvent<Json>;
  /** Another page may be there already. */
  hasMore?: boolean;
}

const isKnown = (type: unknown) => EVENT_TYPES.includes(type as EventType);

export function eventsOf({ position, rows }: Pick<Page, "position" | "rows">): RunEvent<Json>[] {
  try {
    const parsed = rows.map(
      ([lastNumber, text]): Stored<unknown> => [lastNumber, parseJson("events", text)],
    );
    return numbered(parsed, position.after)
      .filter((row) => isKnown(row.type))
      .map(RunEvent.fromDict);
  } catch (error) {
    throw new LedgerError("corrupt", `run ${quote(position.runId)}: ${(error as Error).message}`);
  }
}

/** From rows in their order, which may overlap. */
export function numbered(rows: Stored<unknown>[], after = 0): EventRow[] {
  const found: EventRow[] = [];
  for (const [lastNumber, events] of rows) {
    const missing = lastNumber - after - found.length;
    if (!Array.isArray(events) || events.length < missing) {
      throw new Error(`event ${after + found.length + 1} is missing`);
    }
    for (const event of speltOut(events).slice(-missing))
      found.push({ number: after + found.length + 1, ...event });
  }
  return found;
}

/** From the SQL's `whole_log`. */
export function emittedIn(log: string): string | undefined {
  const rows = numbered((JSON.parse(`[${log}]`) as Stored<unknown>[]).sort(([a], [b]) => a - b));
  return outputOf(
    rows.map((row) => [row.type as EventType, row.message as number, row.text as string]),
  );
}

export function encode({ number: _, ...fields }: EventRow): string {
  return JSON.stringify(fields);
}

export function* intoRows(run_id: string, after: number, encoded: string[]) {
  for (let first = 0; first < encoded.length; first += EVENTS_IN_A_ROW) {
    const some = encoded.slice(first, first + EVENTS_IN_A_ROW);
    yield {
      run_id,
      last_number: after + first + some.length,
      events: `[${shortened(some).join(",")}]`,
    };
  }
}

export function checkEventRow(field: string, given: unknown): EventRow {
  const row = checkObject(field, given);
  try {
    const checked = isKnown(row.type)
      ? RunEvent.fromDict(row).toDict()
      : { number: checkCount("number", row.number), type: checkId("type", row.type), ...row };
    for (const [name, value] of Object.entries(checked)) checkJson(name, value);
    return checked;
  } catch (error) {
    const { code, field: part, value, expected } = error as ContractError;
    throw new ContractError(code, `${field}.${part}`, value, expected);
  }
}

export function areConsecutive(rows: EventRow[], after: number): boolean {
  return rows.every((row, at) => row.number === after + at + 1 && row.type !== "end");
}

/** A piece that continues the one before it is only its text. */
function shortened(encoded: string[]): string[] {
  const heads = encoded.map((event) => PIECE_HEAD.exec(event)?.[0]);
  return encoded.map((event, at) => {
    const head = heads[at];
    // Within a text each quote is escaped, so this mark can only begin another field.
    const isBare = head && head === heads[at - 1] && !event.slice(head.length, -2).includes(',"');
    return isBare ? event.slice(head.length, -1) : event;
  });
}

function speltOut(events: unknown[]): { type: string }[] {
  for (const [at, text] of events.entries()) {
    if (typeof text !== "string") continue;
    const before = events[at - 1] as EventRow | undefined;
    if (!before || typeof before !== "object") throw new Error("a piece continues no event");
    events[at] = { type: before.type, message: before.message, text };
  }
  return events as EventRow[];
}
