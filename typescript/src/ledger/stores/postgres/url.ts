/** Connects to a `postgresql://` URL as libpq would. `pg` gets one host at a time, and no URL. */

import type { TLSSocket } from "node:tls";
import type { Client, ClientConfig } from "pg";
import { messageOf } from "../../../contract/thrown.js";
import { LedgerError, storeFailure } from "../../errors.js";
import { displayName } from "../target.js";
import { guardAuthentication } from "./auth.js";
import { invalid, readSettings, type Settings } from "./settings.js";
import { certificateAdvice, tlsAttempts, tlsOptions, warnOfSkippedChecks } from "./tls.js";

/** `ref` and `unref` came with pg 8.7, and its type declarations lack them. */
export type Connection = Client & { ref(): void; unref(): void; processID: number };

interface Host {
  host: string;
  port: number;
}

interface Failure {
  why: string;
  code?: string;
  hasAnswered?: boolean;
}

const LONGEST_CONNECT_MS = 10_000;
const WRONG_PASSWORD = "28P01";
const NO_TLS = "The server does not support SSL connections";
// Each is matched against `name=value`.
const ONLY_IN_LIBPQ = [
  /^(service|hostaddr|passfile|requirepeer|replication|sslcrldir|sslkeylogfile)=/,
  /^(oauth_|scram_|min_protocol_version=(?!3\.0$))/,
  /^(gssencmode=require|sslcertmode=require|sslsni=0)$/,
];
// What a host must say of itself, in each pass over the hosts.
const SUITABLE: Record<string, string[]> = {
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
  readonly needsAWritableHost: boolean;
  readonly #settings: Settings;

  constructor(url: string) {
    this.name = displayName(url);
    this.#settings = readSettings(url, process.env);
    for (const [name, value] of Object.entries(this.#settings)) {
      if (ONLY_IN_LIBPQ.some((pattern) => pattern.test(`${name}=${value}`)))
        throw invalid(`Node cannot honour ${name}, from the URL or from its PG variable`);
    }
    const { query_timeout: timeout, target_session_attrs: wanted } = this.#settings;
    this.queryTimeoutMs = timeout ? Number(timeout) || Infinity : undefined;
    this.needsAWritableHost = wanted === "read-write";
  }

  async connect(limitMs: number): Promise<Connection> {
    const failures: Failure[] = [];
    for (const condition of SUITABLE[this.#settings.target_session_attrs ?? ""] ?? [""]) {
      for (const host of this.#hosts()) {
        const isASocket = host.host.startsWith("/"); // It needs no TLS.
        for (const withTls of isASocket ? [false] : tlsAttempts(this.#settings)) {
          const result = await this.#attempt(host, withTls, condition, limitMs);
          if (!("why" in result)) {
            if (!isASocket) warnOfSkippedChecks(this.name, this.#settings);
            return result;
          }
          failures.push(result);
          // Only a host that has answered is worth a try with the other kind of connection.
          if (!result.hasAnswered) break;
        }
      }
    }
    const mostTelling =
      failures.find(({ code }) => code === WRONG_PASSWORD) ??
      failures.find(({ why }) => why !== NO_TLS);
    throw storeFailure(this.name, "unreachable", mostTelling?.why ?? NO_TLS);
  }

  #hosts(): Host[] {
    const { host: names = "", port = "", load_balance_hosts: order } = this.#settings;
    const ports = port.split(",");
    const hosts: Host[] = [];
    for (const [at, name] of names.split(",").entries()) {
      const place = order === "random" ? Math.floor(Math.random() * (at + 1)) : at;
      const port = Number((ports[at] ?? ports[0]) || 5432);
      hosts.splice(place, 0, { host: name || "localhost", port });
    }
    return hosts;
  }

  async #attempt(
    host: Host,
    withTls: boolean,
    condition: string,
    limitMs: number,
  ): Promise<Connection | Failure> {
    const driver = await loadDriver();
    const { Client } = driver.default ?? driver;
    let client: Client | undefined;
    try {
      client = new Client(this.#config(host, withTls, limitMs)).on("error", () => {});
      guardAuthentication(client, this.#settings);
      await client.connect();
      if (!condition || (await client.query(`SELECT WHERE ${condition}`)).rowCount)
        return client as Connection;
      throw new Error("no host fits target_session_attrs");
    } catch (thrown) {
      const { message, code = "no reason given", severity } = Object(thrown);
      const stream = client?.connection.stream as TLSSocket | undefined;
      stream?.destroy();
      const isDistrusted = stream?.authorizationError === code;
      const why = (message || code) + (isDistrusted ? certificateAdvice(this.#settings) : "");
      return { why, code, hasAnswered: severity || isDistrusted || /SSL|TLS/.test(why) };
    }
  }

  #config({ host, port }: Host, withTls: boolean, limitMs: number): ClientConfig {
    const settings = this.#settings;
    const given = settings.connect_timeout;
    const ours = Math.max(Math.min(limitMs, LONGEST_CONNECT_MS), 2000); // libpq's floor
    return {
      host,
      port,
      user: settings.user,
      password: settings.password,
      database: settings.dbname,
      options: settings.options,
      application_name: settings.application_name,
      fallback_application_name: settings.fallback_application_name,
      // Without `host`, an older `pg` checks an IP address's certificate against "localhost".
      ssl: withTls && { host, ...tlsOptions(settings) },
      sslnegotiation: (withTls && settings.sslnegotiation) || "postgres",
      enableChannelBinding: withTls && (settings.channel_binding ?? "disable") !== "disable",
      connectionTimeoutMillis: given ? Number(given) * 1000 : ours,
      // So that a dead network is an error and not a hang.
      keepAlive: settings.keepalives !== "0",
      keepAliveInitialDelayMillis: Number(settings.keepalives_idle ?? 10) * 1000,
    } as ClientConfig;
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
