/** The PostgreSQL store. */

import { PostgresUrl } from "./postgres_url.js";
import { Wire } from "./postgres_wire.js";
import { Statements } from "./statements.js";
import {
  type Bindings,
  type News,
  type Patience,
  type Row,
  type Script,
  Store,
  type StoreOptions,
  UNHURRIED,
} from "./store.js";

const ANSWER_MS = 60_000; // Beyond the lock timeout.
const WHILE_CLOSING_MS = 5000;
const LISTEN_MS = 100;
const PING_MS = 5000;

export class PostgresStore extends Store {
  readonly isAServer = true;
  readonly #url: PostgresUrl;
  #silenceMs = Infinity;
  #wire: Wire | undefined;
  #listening: { wire: Wire; at: number } | undefined;
  readonly #news: string[] = [];
  #onNews = () => {};

  constructor(
    url: string | PostgresUrl,
    options: StoreOptions,
    statements = new Statements(["postgres"]),
  ) {
    const parsed = typeof url === "string" ? new PostgresUrl(url) : url;
    super(parsed.name, options, statements);
    this.#url = parsed;
  }

  another(): Store {
    return new PostgresStore(this.#url, this.options, this.statements);
  }

  async awaitNews(): Promise<News | undefined> {
    const before = this.#listening;
    if (!before?.wire.isOpen || performance.now() > before.at + PING_MS) {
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

  protected exchange(script: Script, patience: Patience): Promise<Row[][]> {
    const { clock, lockTimeoutMs, readOnly, durable } = this.options;
    const ours: Bindings = {
      now: clock?.(),
      lock_timeout: Math.ceil(Math.min(lockTimeoutMs, patience.forALockMs, 2 ** 31 - 1)),
      read_only: Number(readOnly),
      durable: Number(durable),
    };
    return (this.#wire as Wire).exchange(
      script.map(([{ sql, names }, given]) => [sql, names.map((n) => given[n] ?? ours[n] ?? null)]),
    );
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
    await wire.exchange([["LISTEN run_terminal", []]]); // Repeated to find a silent line.
    this.#listening = { wire, at: performance.now() };
    return wire;
  }
}
