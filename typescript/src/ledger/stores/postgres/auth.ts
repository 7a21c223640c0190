/** Enforces `require_auth` and `channel_binding=require`, which `pg` does not. */

import type { Client } from "pg";
import type { Settings } from "./settings.js";

const METHODS: Settings = {
  authenticationCleartextPassword: "password",
  authenticationMD5Password: "md5",
  authenticationSASL: "scram-sha-256",
};
const UNBOUND = "channel_binding=require needs TLS, SCRAM-SHA-256-PLUS and pg 8.14 or later";

/** It sees each message before `pg` does, so a refused server is never sent the password. */
export function guardAuthentication(client: Client, settings: Settings): void {
  const { connection } = client;
  const listed = settings.require_auth?.split(",");
  const mustBind = settings.channel_binding === "require";
  if (!(listed || mustBind)) return;
  let hasAuthenticated = false;

  function objectionTo(method: string): string | undefined {
    if (mustBind && method !== "scram-sha-256") return UNBOUND;
    const isAllowed = listed?.[0]?.startsWith("!")
      ? !listed.includes(`!${method}`)
      : (listed?.includes(method) ?? true);
    return isAllowed ? undefined : `require_auth does not allow the server's method: ${method}`;
  }

  function judge(message: string): string | undefined {
    const method = METHODS[message];
    if (method) {
      hasAuthenticated = method !== "scram-sha-256";
      return objectionTo(method);
    }
    if (message === "authenticationSASLContinue" && mustBind)
      return Object(client).saslSession?.mechanism === "SCRAM-SHA-256-PLUS" ? undefined : UNBOUND;
    if (message === "authenticationSASLFinal") hasAuthenticated = true; // `pg` checks its proof.
    return message === "readyForQuery" && !hasAuthenticated ? objectionTo("none") : undefined;
  }

  connection.on("message", function watch({ name }: { name: string }) {
    const objection = judge(name);
    if (objection || name === "readyForQuery") connection.off("message", watch);
    if (!objection) return;
    connection.stream.destroy();
    connection.emit("error", new Error(objection));
  });
}
