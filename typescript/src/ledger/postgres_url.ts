/**
 * Connects to a `postgresql://` URL, whose hosts and TLS mode mean what they do in libpq.
 * `pg` reads TLS modes in its own way, and takes only one host, so those are settled here.
 */

import { readFileSync } from "node:fs";
import type { ConnectionOptions } from "node:tls";
import type { Client } from "pg";
import { messageOf } from "../contract/thrown.js";
import { LedgerError, storeFailure } from "./errors.js";
import { displayName } from "./target.js";

/** `ref` and `unref` came with pg 8.7, and its type declarations lack them. */
export type Connection = Client & { ref(): void; unref(): void; processID: number };

const LONGEST_CONNECT_MS = 10_000;
const OWN_OPTIONS = /^(ssl(mode|rootcert|cert|key)|(query|connect)_timeout|target_session_attrs)=/;
const A_UNIX_SOCKET = /(?:\/\/|@)%2f[^@]*$|[?&]host=(?:\/|%2f)/i; // It needs no TLS.
// Whether each attempt is made with TLS.
const TLS_ATTEMPTS: Record<string, boolean[]> = {
  disable: [false],
  allow: [false, true],
  prefer: [true, false],
  require: [true],
  "no-verify": [true],
  "verify-ca": [true],
  "verify-full": [true],
};
// What a host must say of itself, in each pass over the hosts.
const SUITABLE: Record<string, string[]> = {
  any: [""],
  "read-write": ["current_setting('transaction_read_only') = 'off'"],
  "read-only": ["current_setting('transaction_read_only') = 'on'"],
  primary: ["NOT pg_is_in_recovery()"],
  standby: ["pg_is_in_recovery()"],
  "prefer-standby": ["pg_is_in_recovery()", ""],
};

export class PostgresUrl {
  readonly name: string;
  /** The URL gives 0 for no limit. */
  readonly queryTimeoutMs: number | undefined;
  readonly #hosts: string[];
  readonly #options: URLSearchParams;
  readonly #sslMode: string;

  constructor(url: string) {
    this.name = displayName(url);
    const [, head, hosts = "", path, query = ""] =
      /^(.*?\/\/(?:.*@)?)([^/?]*)([^?]*)\??(.*)$/s.exec(url) ?? [];
    const others = query.split("&").filter((option) => !OWN_OPTIONS.test(option));
    this.#hosts = hosts.split(",").map((host) => `${head}${host}${path}?${others.join("&")}`);
    this.#options = new URLSearchParams(query.replaceAll("+", "%2B"));
    const bySystem = this.#option("sslrootcert") === "system";
    this.#sslMode = this.#option("sslmode") ?? (bySystem ? "verify-full" : "prefer");
    const timeout = this.#options.get("query_timeout");
    if (timeout && !/^\d+$/.test(timeout)) throw this.#invalid();
    this.queryTimeoutMs = timeout ? Number(timeout) || Infinity : undefined;
  }

  async connect(limitMs: number): Promise<Connection> {
    const attempts = TLS_ATTEMPTS[this.#sslMode];
    const passes = SUITABLE[this.#options.get("target_session_attrs") ?? "any"];
    if (!Array.isArray(attempts) || !Array.isArray(passes)) throw this.#invalid();
    let why = "";
    for (const [condition, host] of passes.flatMap((each) =>
      this.#hosts.map((host) => [each, host]),
    )) {
      for (const withTls of A_UNIX_SOCKET.test(host as string) ? [false] : attempts) {
        const client = await this.#createClient(host as string, withTls, limitMs);
        try {
          await client.connect();
          if (!condition || (await client.query(`SELECT WHERE ${condition}`)).rowCount)
            return client;
          throw new Error("no host fits target_session_attrs");
        } catch (thrown) {
          const { message, code = "no reason given", severity } = Object(thrown);
          why = message || code;
          client.connection.stream.destroy();
          // Only a host that has answered is worth a try with the other kind of connection.
          if (!(severity || /SSL|TLS/.test(why))) break;
        }
      }
    }
    throw storeFailure(this.name, "unreachable", why);
  }

  #option(name: string): string | undefined {
    return this.#options.get(name) || process.env[`PG${name.toUpperCase()}`] || undefined;
  }

  async #createClient(connectionString: string, withTls: boolean, limitMs: number) {
    const driver = await loadDriver();
    const { Client } = driver.default ?? driver;
    const given = this.#option("connect_timeout");
    const ours = Math.max(Math.min(limitMs, LONGEST_CONNECT_MS), 2000); // libpq's floor
    const ssl = withTls && this.#tlsOptions();
    try {
      const client = new Client({
        connectionString,
        ssl,
        connectionTimeoutMillis: given ? Number(given) * 1000 : ours,
        // So that a dead network is an error and not a hang.
        keepAlive: true,
        keepAliveInitialDelayMillis: 10_000,
      });
      return client.on("error", () => {}) as Connection;
    } catch {
      throw this.#invalid();
    }
  }

  #tlsOptions(): ConnectionOptions {
    const [ca, cert, key] = ["sslrootcert", "sslcert", "sslkey"].map((name) => {
      const path = this.#option(name);
      try {
        return path && path !== "system" ? readFileSync(path) : undefined;
      } catch (error) {
        throw storeFailure(this.name, "unreachable", `${name}: ${messageOf(error)}`);
      }
    });
    const mode = this.#sslMode;
    if (mode === "verify-ca" && !ca)
      throw storeFailure(this.name, "unreachable", "verify-ca needs an sslrootcert");
    if (mode === "verify-full") return { ca, cert, key };
    // With a root certificate, every mode checks the chain. Only verify-full checks the name.
    return { ca, cert, key, rejectUnauthorized: Boolean(ca), checkServerIdentity: () => undefined };
  }

  #invalid(): LedgerError {
    // The driver's error may hold the whole URL, with its password.
    const message = `${this.name}: not a valid PostgreSQL URL; check its escapes and options`;
    return new LedgerError("invalid_target", message);
  }
}

async function loadDriver() {
  try {
    return await import("pg"); // Within `try`, bundlers take it as optional.
  } catch (cause) {
    const [why] = messageOf(cause).split("\n");
    const advice = "PostgreSQL needs a driver: npm install pg";
    throw new LedgerError("missing_driver", `${advice}. Loading it gave: ${why}`);
  }
}
