/** Reads a `postgresql://` URL into libpq's settings, by the rules URL-n. It needs no driver. */

import { LedgerError } from "../../errors.js";

export type Settings = Record<string, string | undefined>;

const PARTS = /^[^:]*:\/\/(?:([^:@]*)(?::([^@]*))?@)?([^/?]*)\/?([^?]*)\??(.*)$/s;
const HOST = /^(?:\[([^\]]+)\]|([^:[\]]*))(?::(.*))?$/s;
const ENCRYPTING: unknown[] = ["require", "no-verify", "verify-ca", "verify-full"];
const METHOD = "(password|md5|gss|sspi|scram-sha-256|oauth|none)";
const ANY = ".*";
const each = (names: string[], values: string) =>
  Object.fromEntries(names.map((name) => [name, values]));
// The values that each setting takes.
const ALSO_FROM_THE_ENVIRONMENT = {
  ...each(["host", "dbname", "user", "password", "options", "application_name"], ANY),
  ...each(["sslrootcert", "sslcert", "sslkey", "sslcrl", "sslcrldir"], ANY),
  ...each(["hostaddr", "service", "requirepeer"], ANY),
  ...each(["ssl_min_protocol_version", "ssl_max_protocol_version"], "TLSv1(\\.[123])?"),
  ...each(["channel_binding", "gssencmode"], "disable|prefer|require"),
  port: "\\d{0,5}(,\\d{0,5})*",
  connect_timeout: "-?\\d+",
  target_session_attrs: "any|read-write|read-only|primary|standby|prefer-standby",
  load_balance_hosts: "disable|random",
  sslmode: ["disable", "allow", "prefer", ...ENCRYPTING].join("|"),
  sslnegotiation: "postgres|direct",
  sslcertmode: "disable|allow|require",
  sslsni: "0|1",
  require_auth: `${METHOD}(,${METHOD})*|!${METHOD}(,!${METHOD})*`,
};
const SERVER_TIMEOUTS = [
  "statement_timeout",
  "lock_timeout",
  "idle_in_transaction_session_timeout",
];
const VALUES: Settings = {
  ...ALSO_FROM_THE_ENVIRONMENT,
  ...each(["query_timeout", "tcp_user_timeout", ...SERVER_TIMEOUTS], "\\d+"),
  ...each(["keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count"], "\\d+"),
  ...each(["schema", "fallback_application_name", "passfile", "sslpassword"], ANY),
  ...each(["sslcompression", "sslkeylogfile", "replication"], ANY),
  ...each(["krbsrvname", "gsslib", "gssdelegation", "scram_client_key", "scram_server_key"], ANY),
  ...each(["min_protocol_version", "max_protocol_version"], ANY),
  ...each(["oauth_issuer", "oauth_scope", "oauth_client_id", "oauth_client_secret"], ANY),
  ssl: "true|1|require|no-verify|false|0",
  requiressl: "0|1",
  uselibpqcompat: "true|false",
};
const ODD_VARIABLES: Settings = {
  dbname: "PGDATABASE",
  application_name: "PGAPPNAME",
  connect_timeout: "PGCONNECT_TIMEOUT",
};
const FOR_OTHER_CLIENTS =
  "pgbouncer|supa|workaround|connection_limit|pool_timeout|socket_timeout|statement_cache_size" +
  "|max_(idle_)?connection_lifetime|pool_(max|min)_conns|client_encoding";

/** `url` has passed `isPostgres`. */
export function readSettings(url: string, environment: Settings): Settings {
  const given = readUrl(url.replace(/[ \t\r\n]+$/, ""));
  const settings = { ...inherited(given, environment), ...given };
  for (const [name, value = ""] of Object.entries(settings)) {
    if (value.includes("\0") || !fits(VALUES[name], value))
      throw invalid(`${name} has a value that it does not take`);
  }
  const count = (list = "") => list.split(",").length;
  if (![1, count(settings.host ?? settings.hostaddr)].includes(count(settings.port)))
    throw invalid("give one port, or one for each host");
  return settleServerOptions(settleTls(settings, given, environment));
}

/** It quotes no value, since any part of a mistyped URL may be the password. */
export function invalid(why: string): LedgerError {
  return new LedgerError("invalid_target", `cannot use this PostgreSQL URL: ${why}`);
}

function fits(pattern: string | undefined, text: string): boolean {
  return new RegExp(`^(?:${pattern})$`, "s").test(text);
}

function withoutBlanks(settings: Settings): Settings {
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value));
}

function readUrl(url: string): Settings {
  const [, user, password, addresses = "", dbname, query = ""] = PARTS.exec(url) ?? [];
  const hosts = addresses.split(",").map((address) => HOST.exec(address));
  if (hosts.includes(null)) throw invalid("a host has a stray bracket");
  const host = hosts.map((parts) => parts?.[1] ?? parts?.[2]).join();
  const port = hosts.map((parts) => parts?.[3]).join();
  const found: Settings = { user, password, host, port, dbname };
  let followsASecret = false; // An unescaped & would make the rest of it look like an option.
  for (const option of query.split("&").filter(Boolean)) {
    const [escaped = "", ...value] = option.split("=");
    const name = decode(escaped);
    const isKnown = Object.hasOwn(VALUES, name);
    if (isKnown && value.length > 0) found[name] = value.join("=");
    else if (!fits(FOR_OTHER_CLIENTS, name)) {
      const which = /^[\w.-]+$/.test(name) && !followsASecret ? `the option ${name}` : "an option";
      throw invalid(`${which} ${isKnown ? "has no value" : "is unknown"}`);
    }
    followsASecret ||= /password|secret|_key/.test(name);
  }
  // Encoders of forms write the spaces between switches as +.
  found.options = found.options?.replace(/(?<=-c)\+|\+(?=-)/g, " ");
  for (const [name, value = ""] of Object.entries(found)) found[name] = decode(value);
  return withoutBlanks(found);
}

function decode(text: string): string {
  try {
    encodeURI(text); // Lone surrogates do not encode.
    return text.replace(/(%[\da-f]{2})+/gi, decodeURIComponent);
  } catch {
    throw invalid("it is not UTF-8; check its escapes");
  }
}

function inherited(given: Settings, environment: Settings): Settings {
  const found: Settings = {};
  for (const name of Object.keys(ALSO_FROM_THE_ENVIRONMENT)) {
    found[name] = environment[ODD_VARIABLES[name] ?? `PG${name.replaceAll("_", "").toUpperCase()}`];
  }
  // A service's file comes before the environment, so the driver has to read both.
  const service = given.service ?? found.service;
  return service ? { service } : withoutBlanks(found);
}

/** Leaves `sslmode` as the one setting that says whether to encrypt. */
function settleTls(all: Settings, given: Settings, environment: Settings): Settings {
  const { requiressl, ssl = requiressl === "1" ? "1" : undefined, ...settings } = all;
  let mode = settings.sslmode;
  if (ssl === "false" || ssl === "0") {
    if (ENCRYPTING.includes(mode)) throw invalid(`ssl=${ssl} contradicts sslmode=${mode}`);
    mode = "disable";
  } else if (ssl && !ENCRYPTING.includes(mode)) {
    if (given.sslmode) throw invalid(`ssl=${ssl} contradicts sslmode=${mode}`);
    mode = ssl === "no-verify" ? ssl : "require";
  }
  if (settings.sslrootcert === "system") {
    if (!settings.sslmode && (mode ?? "require") === "require") mode = "verify-full";
    if (mode !== "verify-full") throw invalid("sslrootcert=system needs sslmode=verify-full");
  }
  const isDirect = settings.sslnegotiation === "direct";
  if (isDirect || (environment.PGREQUIRESSL === "1" && !settings.service)) mode ??= "require";
  if (isDirect && !ENCRYPTING.includes(mode))
    throw invalid(`sslnegotiation=direct contradicts sslmode=${mode}`);
  return { ...settings, sslmode: mode };
}

function settleServerOptions({ schema = "public", ...settings }: Settings): Settings {
  const switches = [settings.options];
  for (const name of SERVER_TIMEOUTS) {
    switches.push(settings[name] && `-c${name}=${settings[name]}`);
    settings[name] = undefined;
  }
  // Prisma writes schema=public by default, and a pooler would refuse the switch.
  if (schema !== "public") {
    const quoted = schema.replaceAll('"', '""').replace(/[\\ \t-\r]/g, "\\$&");
    switches.push(`-csearch_path="${quoted}"`);
  }
  return withoutBlanks({ ...settings, options: switches.filter(Boolean).join(" ") });
}
