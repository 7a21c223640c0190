/**
 * One PostgreSQL connection that sends a whole script at once, and does not wait for ever.
 * It submits its own messages, as pg-cursor does, since `pg` makes a round trip a statement.
 */

import type { Socket } from "node:net";
import type { Connection as Protocol } from "pg";
import { type StoreFailureCode, storeFailure } from "../../errors.js";
import type { Row, Value } from "../store.js";
import type { Connection, PostgresUrl } from "./url.js";

export type Request = [sql: string, values: Value[]];
type Column = { name: string; dataTypeID: number };

const ERROR_CODES: Record<string, StoreFailureCode> = {
  "25006": "read_only",
  "53100": "disk_full",
  "55P03": "locked",
  "40P01": "locked",
};
const NUMBER_TYPES = [20, 23]; // int8 and int4
const RECONSIDER_MS = 500;
const FAREWELL_MS = 1000;

export class Wire {
  /**
   * Only a direct connection may keep prepared statements, or listen. A pooler shares its sessions,
   * and gives itself away by greeting its clients with a process id of its own.
   */
  isDirect = false;
  isOpen = true;
  readonly #names = new Map<string, string>();
  readonly #prepared = new Set<string>();
  readonly #socket: Socket;

  private constructor(
    private readonly place: string,
    private readonly client: Connection,
    private readonly longestSilenceMs: () => number,
  ) {
    this.#socket = client.connection.stream as Socket;
    client.on("error", () => this.#drop());
  }

  /** `longestSilenceMs` is asked again and again, so that closing can shorten a wait. */
  static async open(url: PostgresUrl, longestSilenceMs: () => number): Promise<Wire> {
    const client = await url.connect(longestSilenceMs());
    const wire = new Wire(url.name, client, longestSilenceMs);
    try {
      const [rows] = await wire.exchange([["SELECT pg_backend_pid()", []]]);
      wire.isDirect = rows?.[0]?.pg_backend_pid === client.processID;
      return wire;
    } catch (error) {
      wire.#drop();
      throw error;
    }
  }

  async exchange(requests: Request[]): Promise<Row[][]> {
    this.client.ref();
    const stopMinding = this.#mindTheSilence();
    try {
      const results = await this.#submit(requests);
      for (const [sql] of this.isDirect ? requests : []) this.#prepared.add(sql);
      return results;
    } catch (thrown) {
      const { code = "", severity, message } = thrown as Error & Record<string, string | undefined>;
      const isLost = severity === undefined || /^(08|57P)/.test(code);
      if (isLost) this.#drop();
      const known = ERROR_CODES[code] ?? (isLost ? "unreachable" : "store_error");
      throw storeFailure(this.place, known, message);
    } finally {
      stopMinding();
      this.client.unref(); // An idle ledger does not keep the process alive.
    }
  }

  onNotification(listener: (text: string) => void): void {
    this.client.on("notification", ({ payload = "" }) => listener(payload));
  }

  async close(): Promise<void> {
    if (!this.isOpen) return;
    const timer = setTimeout(() => this.#drop(), FAREWELL_MS);
    await this.client.end();
    clearTimeout(timer);
  }

  #submit(requests: Request[]): Promise<Row[][]> {
    const results: Row[][] = [];
    let [rows, columns]: [Row[], Column[]] = [[], []];
    return new Promise((resolve, reject) => {
      this.client.query({
        submit: (protocol: Protocol) => this.#send(protocol, requests),
        handleRowDescription({ fields }: { fields: Column[] }) {
          columns = fields;
        },
        handleDataRow({ fields }: { fields: (string | null)[] }) {
          const row: Row = {};
          for (const [at, { name, dataTypeID }] of columns.entries()) {
            const text = fields[at] ?? null;
            row[name] = text !== null && NUMBER_TYPES.includes(dataTypeID) ? Number(text) : text;
          }
          rows.push(row);
        },
        handleCommandComplete() {
          results.push(rows);
          rows = [];
        },
        handleReadyForQuery: () => resolve(results),
        handleError: reject,
      });
    });
  }

  #send(protocol: Protocol, requests: Request[]): void {
    this.#socket.cork();
    for (const [text, given] of requests) {
      const name = this.isDirect ? this.#nameOf(text) : "";
      if (!this.#prepared.has(text)) {
        if (name) protocol.close({ type: "S", name }, true); // A failed script may have left it.
        protocol.parse({ name, text, types: [] }, true);
      }
      const values = given.map((value) => (value === null ? null : String(value)));
      protocol.bind({ statement: name, values }, true);
      protocol.describe({ type: "P" }, true);
      protocol.execute({}, true);
    }
    protocol.sync();
    this.#socket.uncork();
  }

  #nameOf(sql: string): string {
    if (!this.#names.has(sql)) this.#names.set(sql, `run_terminal_${this.#names.size}`);
    return this.#names.get(sql) as string;
  }

  #mindTheSilence(): () => void {
    const socket = this.#socket;
    let [heard, since, isOver] = [socket.bytesRead, performance.now(), false];
    const check = () => {
      if (socket.bytesRead !== heard) [heard, since] = [socket.bytesRead, performance.now()];
      if (!isOver && performance.now() - since >= this.longestSilenceMs()) {
        socket.destroy(new Error("the server did not answer in time"));
      }
    };
    // After the socket has been read: a blocked event loop fires its timers first.
    const timer = setInterval(
      () => setImmediate(check),
      Math.min(this.longestSilenceMs(), RECONSIDER_MS),
    );
    return () => {
      isOver = true;
      clearInterval(timer);
    };
  }

  #drop(): void {
    this.isOpen = false;
    this.#socket.destroy();
  }
}
