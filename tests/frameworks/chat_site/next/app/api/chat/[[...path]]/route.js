/** A chat's back end on Next.js. In TypeScript, a build would install packages for its types. */

import { after } from "next/server";
import { Supervisor } from "run-terminal";
import { openLedger } from "run-terminal/ledger";
import { chatRoutes } from "run-terminal/web";
import { authorize, reply } from "../../../../agent.mts";

globalThis.reply = reply;

async function start() {
  const ledger = await openLedger(`${process.env.SITE}/chats.db`);
  const supervisor = new Supervisor({ ledger, tickMs: 30 });
  supervisor.register("next", (run) => globalThis.reply(run));
  process.once("SIGTERM", () => supervisor.drain());
  return supervisor;
}

async function routes(request) {
  globalThis.supervisor ??= start();
  const options = { authorize, protocol: request.headers.get("x-protocol"), waitUntil: after };
  return chatRoutes(await globalThis.supervisor, "next", options)(request);
}

export { routes as GET, routes as POST };
