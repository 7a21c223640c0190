// Only compiled: results are typed by what the work returns, and programs for 0.1 still compile.

import {
  type Json,
  project,
  type Run,
  type RunEvent,
  type RunHandle,
  RunOutcome,
  Supervisor,
} from "run-terminal";

import type { Guard } from "run-terminal/frameworks/ai";

const supervisor = new Supervisor();
const speak = (run: Run) => run.emit("Hi");

export async function narrowed(): Promise<number | string | undefined> {
  const outcome = await supervisor.run(async () => ({ total: 25 }));
  // @ts-expect-error: a run that did not complete has only its partial text.
  outcome.output.total;
  if (outcome.succeeded) outcome.output.total;
  return outcome.reason === "completed" ? outcome.output.total : outcome.output;
}

export async function attached(): Promise<unknown> {
  const handle = await supervisor.attach<{ total: number }>({ key: "chat" });
  for await (const event of handle?.events() ?? []) {
    // @ts-expect-error: not every event has text.
    event.text;
    if (event.type === "text") return event.text.length + event.message;
    if (event.type === "end" && event.outcome.succeeded) return event.outcome.output.total;
  }
  return undefined;
}

export const ourCode: Extract<RunOutcome["code"], "rate_limited"> = "rate_limited";
export const ownCode: RunOutcome["code"] = "quota";
export const events: AsyncIterable<RunEvent> = supervisor.start(speak).events();

export const outcomes: Promise<RunOutcome>[] = [
  supervisor.run(speak),
  supervisor.run(async () => "Hi"),
  supervisor.run(() => RunOutcome.completed("Hi")),
  supervisor.run(() => Promise.reject(new Error())),
  supervisor.run(() => (Math.random() < 0.5 ? "Hi" : null)),
  supervisor.run(() => JSON.parse('"Hi"')),
  supervisor.run<{ total: number }>(() => ({ total: 1 })).then(() => RunOutcome.completed()),
  Promise.resolve(new RunOutcome({ reason: "failed", output: "Hel" })),
];
export const handles: RunHandle[] = [supervisor.start(speak), supervisor.start(() => "Hi")];
export const length = (thrown: unknown) => thrown instanceof RunOutcome && thrown.output?.length;
export class Described extends RunOutcome {
  describe(): string {
    return `${this.reason}: ${this.output?.trim()}`;
  }
}

export const status = async () => project(await supervisor.run(() => ({ total: 25 })), "http");

interface Order {
  id: number;
  note?: string | undefined;
  parts: readonly Order[];
}

export async function values(run: Run, order: Order, parsed: Json, unchecked: unknown) {
  run.publish("nothing");
  run.publish("all", { order, parsed, unchecked, list: [1, null, "a"] });
  run.publish("unchecked", unchecked);
  run.message().toolCall("c1", "refund", order);
  run.toolResult("c1", { output: order });
  await run.remember(order, parsed, unchecked, "text");
  // @ts-expect-error: it would throw, since it is not JSON.
  run.publish("when", new Date());
  // @ts-expect-error: nor is a part of it.
  run.publish("rows", [{ at: new Date() }]);
  // @ts-expect-error: nor is a map.
  run.message().toolCall("c2", "refund", { orders: new Map() });
  // @ts-expect-error: nor is a bigint.
  run.toolResult("c2", { output: { cents: 25n } });
  // @ts-expect-error: nor is a promise that was not awaited.
  await run.remember(order, Promise.resolve(order));
}

/** Where the types of `ai` cannot be found, `guard` refuses no setting. */
export const settings = (guard: Guard) => guard({ model: "m", seed: 1 }).seed.toFixed();
