/** Turns libpq's settings for TLS into Node's. Only `require` differs: it checks, as in `pg`. */

import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import tls, { type ConnectionOptions, type SecureVersion } from "node:tls";
import type { Settings } from "./settings.js";

const USUAL_FILES = {
  sslrootcert: "root.crt",
  sslcrl: "root.crl",
  sslcert: "postgresql.crt",
  sslkey: "postgresql.key",
};
const ATTEMPTS: Record<string, boolean[]> = {
  disable: [false],
  allow: [false, true],
  prefer: [true, false],
};
const warned = new Set<string>();

/** Whether each attempt on a host is made with TLS. */
export function tlsAttempts({ sslmode = "prefer" }: Settings): boolean[] {
  return ATTEMPTS[sslmode] ?? [true];
}

export function tlsOptions(settings: Settings): ConnectionOptions {
  const { sslmode, sslrootcert, sslcertmode, uselibpqcompat } = settings;
  const ca = sslrootcert === "system" ? systemRoots() : read(settings, "sslrootcert");
  const checksTheName =
    sslmode === "verify-full" || (sslmode === "require" && uselibpqcompat !== "true");
  // With a root certificate, every mode checks the chain.
  const checksTheChain = checksTheName || Boolean(ca);
  if (!checksTheChain && (sslmode === "verify-ca" || settings.sslcrl))
    throw new Error(`${settings.sslcrl ? "sslcrl" : sslmode} needs an sslrootcert`);
  const cert = sslcertmode === "disable" ? undefined : read(settings, "sslcert");
  return {
    ca,
    crl: read(settings, "sslcrl"),
    cert,
    key: cert && read(settings, "sslkey"),
    passphrase: settings.sslpassword,
    minVersion: settings.ssl_min_protocol_version as SecureVersion,
    maxVersion: settings.ssl_max_protocol_version as SecureVersion,
    rejectUnauthorized: checksTheChain,
    ...(!checksTheName && { checkServerIdentity: () => undefined }),
  } as ConnectionOptions;
}

/** What to add to the error of a certificate that was not accepted. */
export function certificateAdvice({ sslmode }: Settings): string {
  return sslmode === "require"
    ? "; in Node, sslmode=require checks the server's certificate and name: give its authority " +
        "as sslrootcert, or use sslmode=no-verify to encrypt without that check"
    : "";
}

/** `pg` checks the certificate and the name once a URL mentions TLS, so its users count on that. */
export function warnOfSkippedChecks(place: string, settings: Settings): void {
  const { sslrootcert, sslcert, sslkey, uselibpqcompat } = settings;
  const mode = settings.sslmode ?? ((sslrootcert ?? sslcert ?? sslkey) && "prefer");
  if (!mode || !["allow", "prefer", "verify-ca"].includes(mode) || uselibpqcompat === "true")
    return;
  const risk =
    mode === "verify-ca"
      ? "does not check the server's name"
      : "accepts a server that is unchecked or unencrypted";
  const advice = "Use sslmode=verify-full, or add uselibpqcompat=true to accept this";
  const message = `${place}: sslmode=${mode} ${risk}, unlike in pg. ${advice}.`;
  if (!warned.has(message)) process.emitWarning(message, { code: "RUN_TERMINAL_TLS" });
  warned.add(message);
}

function read(settings: Settings, name: keyof typeof USUAL_FILES): Buffer | undefined {
  const path = settings[name] ?? join(usualFolder(), USUAL_FILES[name]);
  if (existsSync(path)) return readFileSync(path);
  if (settings[name]) throw new Error(`${name} names no file`);
  return undefined;
}

function usualFolder(): string {
  if (process.platform === "win32") return join(process.env.APPDATA ?? "", "postgresql");
  try {
    return join(homedir(), ".postgresql");
  } catch {
    return "/nonexistent"; // A container's user may have no home.
  }
}

/** Before 22.15, Node gives only its own list, which is what no list at all means. */
function systemRoots(): string[] | undefined {
  const { getCACertificates: list } = tls as { getCACertificates?(store: string): string[] };
  return list && [...list("default"), ...list("system")];
}
