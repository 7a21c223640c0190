/** Tells a PostgreSQL URL from a path, without ever repeating a password. */

import { existsSync } from "node:fs";
import { LedgerError } from "../errors.js";

const URL_PARTS = /^([A-Za-z][\w+.-]+):\/\/(.*)$/s;
// Taken for a file's name, these would give each host a private ledger, named after the password.
const MEANT_FOR_A_SERVER = [
  /(?:^|[ ;?&])(?:host|dbname|user|password) *=/i,
  /^postgres(?:ql)?(?::|;?\/\/)|postgres(?:ql)?:\/\//i,
  /^(?![a-z]:[\\/])(?:[^/.]*\/\/|postgres(?:ql)?\/)?[^/\\:]*:.*@/is, // user:password@host
  /^[^/\\]*@[^/\\]*:\d/, // user@host:port
];

/** Throws for a target that is neither. */
export function isPostgres(target: string): boolean {
  if (!target) throw new LedgerError("invalid_target", "the ledger's path or URL is empty");
  const [, scheme, rest = ""] = URL_PARTS.exec(target) ?? [];
  if (scheme === undefined) {
    if (MEANT_FOR_A_SERVER.some((pattern) => pattern.test(target))) {
      const message = "name a server with a URL: postgresql://user@host:port/database";
      throw new LedgerError("invalid_target", message);
    }
    if (target.startsWith("file:") && !existsSync(target)) {
      const message = "give a file's plain path, not a file: URI; to only read, use readOnly";
      throw new LedgerError("invalid_target", message);
    }
    return false;
  }
  if (scheme !== "postgresql" && scheme !== "postgres") {
    const message = `${scheme}:// is no ledger: give a file's path or a postgresql:// URL`;
    throw new LedgerError("invalid_target", message);
  }
  // A driver would take the rest of such a password for the host, and quote it in its error.
  if (/[@/?#]/.test(rest.substring(0, rest.lastIndexOf("@")))) {
    const message =
      "in a postgresql:// URL, percent-encode @, /, ? and # in the password and options";
    throw new LedgerError("invalid_target", message);
  }
  return true;
}

/** The URL without its user, password and options. */
export function displayName(url: string): string {
  return url.replace(/(?<=:\/\/).*@|\?.*/g, "");
}
