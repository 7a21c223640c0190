/** The PostgreSQL store. */

import { storeFailure } from "../../errors.js";
import {
  type Bindings,
  type News,
  type Patience,
  type Row,
  type Script,
  Store,
  type StoreOptions,
  UNHURRIED,
} from "../store.js";
import { PostgresUrl } from "./url.js";
import { type Request, Wire } from "./wire.js";

const ANSWER_MS = 60_000; // Beyond the lock timeout.
const WHILE_CLOSING_MS = 5000;
const LISTEN_MS = 100;
const PING_MS = 5000;
const PING_FOR_A_FAILOVER_MS = 1000;
const IF_READ_ONLY: Request = [
  "SELECT 1 WHERE pg_is_in_recovery() OR current_setting('default_transaction_read_only') = 'on'",
  [],
];

export class PostgresStore extends Store {
  readonly database = "postgres";
  readonly isAServer = true;
  readonly #url: PostgresUrl;
  #silenceMs = Infinity;
  #wire: Wire | undefined;
  #listening: { wire: Wire; at: number } | undefined;
  readonly #news: string[] = [];
  #onNews = () => {};

  constructor(url: string | PostgresUrl, options: StoreOptions) {
    const parsed = typeof url === "string" ? new PostgresUrl(url) : url;
    super(parsed.name, options);
    this.#url = parsed;
  }

  another(): Store {
    return new PostgresStore(this.#url, this.options);
  }

  override get namesItsNews(): boolean {
    return this.#wire?.isDirect ?? false;
  }

  async awaitNews(): Promise<News | undefined> {
    const before = this.#listening;
    const pauseMs = this.#url.needsAWritableHost ? PING_FOR_A_FAILOVER_MS : PING_MS;
    if (!before?.wire.isOpen || performance.now() > before.at + pauseMs) {
      const wire = await this.use({ ...UNHURRIED, forAnAnswerMs: PING_MS }, () => this.#listen());
      // A pooler would pass our notifications to its other clients.
      if (wire !== before?.wire) return wire.isDirect ? null : undefined;
    }
    if (this.#news.length === 0) {
      await new Promise<void>((resolve) => {
        this.#onNews = resolve;
        setTimeout(resolve, LISTEN_MS).unref();
      });
    }
    return this.#news.splice(0);
  }

  protected async getReady(patience: Patience): Promise<void> {
    const usual = this.#url.queryTimeoutMs ?? this.options.lockTimeoutMs + ANSWER_MS;
    this.#silenceMs = Math.min(usual, patience.forAnAnswerMs);
    if (this.#wire?.isOpen) return;
    this.#wire = await Wire.open(this.#url, () =>
      Math.min(this.#silenceMs, this.isClosing ? WHILE_CLOSING_MS : Infinity),
    );
  }

  protected async exchange(script: Script, patience: Patience): Promise<Row[][]> {
    try {
      return await this.#sendScript(script, patience);
    } catch (error) {
      if (Object(error).code !== "read_only" || this.options.readOnly) throw error;
      // The primary may have moved, and a new connection would find it.
      await this.disconnect();
      if (!script[0]?.[0].block.startsWith("begin_")) throw error;
    }
    await this.getReady(patience);
    return this.#sendScript(script, patience);
  }

  #sendScript(script: Script, patience: Patience): Promise<Row[][]> {
    const { clock, lockTimeoutMs, readOnly, durable } = this.options;
    const ours: Bindings = {
      now: clock?.(),
      spared_ms: patience.sparedMs ?? 0,
      lock_timeout: Math.ceil(Math.min(lockTimeoutMs, patience.forALockMs, 2 ** 31 - 1)),
      read_only: Number(readOnly),
      durable: Number(durable),
    };
    const requests = script.map(
      ([{ sql, names }, given]): Request => [sql, names.map((n) => given[n] ?? ours[n] ?? null)],
    );
    if (script.at(-1)?.[0].block !== "end_write") return this.#askTheRightHost(requests);
    return (this.#wire as Wire).exchange(requests).catch((error) => {
      error.isInDoubt = error.code === "unreachable";
      throw error;
    });
  }

  /** A former primary refuses writes by itself, but would go on giving old rows. */
  async #askTheRightHost(requests: Request[]): Promise<Row[][]> {
    const wire = this.#wire as Wire;
    if (!this.#url.needsAWritableHost) return wire.exchange(requests);
    const results = await wire.exchange([...requests, IF_READ_ONLY]);
    if (results.pop()?.length === 0) return results;
    await this.disconnect();
    throw storeFailure(this.name, "read_only", "its host no longer takes writes");
  }

  protected async rollBack(): Promise<void> {
    if (this.#wire?.isOpen) await this.#wire.exchange([["ROLLBACK", []]]).catch(() => {});
  }

  protected async disconnect(): Promise<void> {
    await this.#wire?.close();
    if (this.#wire) this.#wire.isOpen = false;
  }

  async #listen(): Promise<Wire> {
    const wire = this.#wire as Wire;
    if (!wire.isDirect) return wire;
    if (wire !== this.#listening?.wire) {
      wire.onNotification((text) => {
        this.#news.push(text);
        this.#onNews();
      });
    }
    // Repeated to find a silent connection, or a host that has turned read-only.
    await this.#askTheRightHost([["LISTEN run_terminal", []]]);
    this.#listening = { wire, at: performance.now() };
    return wire;
  }
}
