// Keeps its own table in the ledger's file, and prints how the two got on.

import { openLedger } from "run-terminal/ledger";

const [own, ...flags] = process.argv.slice(2);
const load = async (name) => {
  const module = await import(name);
  return module.DatabaseSync ?? module.default;
};
if (flags.includes("both")) await Promise.all(["node:sqlite", "better-sqlite3"].map(load));
if (!flags.includes("late")) await load(own);
const options = flags.includes("driver") ? { driver: await load(own) } : {};
const ledger = await openLedger("app.db", { durable: false, lockTimeoutMs: 20, ...options });
const Database = await load(own);

const app = new Database("app.db");
app.exec("CREATE TABLE orders (id); BEGIN IMMEDIATE; INSERT INTO orders VALUES (0)");
const whileLocked = await ledger.start("too soon").catch((error) => error);
app.exec("COMMIT");
app.close();

for (let id = 1; id <= 20; id++) {
  const brief = new Database("app.db");
  brief.exec(`INSERT INTO orders VALUES (${id})`);
  brief.close();
  await ledger.start(`run-${id}`);
}
await ledger.close();
console.log(whileLocked.code);
