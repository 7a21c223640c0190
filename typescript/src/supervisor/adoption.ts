/** Registered work, and how this supervisor carries on a run that another has left (OWNER rules). */

import { checkId, isId } from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import { MAY_HAVE_RUN } from "../contract/project.js";
import { Meter } from "../contract/usage.js";
import { callsBegun, latest } from "../ledger/model/journal.js";
import { unfinishedMessages } from "../ledger/model/turn.js";
import type { StoredRun } from "../ledger/ops/turns.js";
import type { Admission } from "./admission.js";
import type { Plan } from "./core/plan.js";
import { needALedger } from "./durable/session.js";
import { readOptions } from "./durable/stored_options.js";
import type { Takeovers } from "./durable/takeovers.js";
import { Driver, type Host } from "./local/driver.js";
import { makePlan, type RunOptions } from "./options.js";
import type { WorkFunction } from "./run.js";
import { checkHook } from "./runtime/hooks.js";

const CANNOT_BE_STORED = ["classify", "parent", "signal"] as const;

/** It has the run's work wait for its turn, and traces it. `admit` gives the run's driver. */
type Launch = (plan: Plan, admit: () => Driver) => void;

export class Adoption {
  readonly #registered = new Map<string, WorkFunction<unknown>>();
  readonly #takeovers: Takeovers | undefined;

  constructor(
    private readonly host: Host,
    private readonly admission: Admission,
    private readonly launch: Launch,
  ) {
    this.#takeovers = host.session?.takeOver({
      names: () => [...this.#registered.keys()],
      isOpenHere: (runId) => host.registry.runs.has(runId),
      adopt: (run, token, leasedAt) =>
        this.#adopt(run, token, leasedAt).catch((error) =>
          // Its lease runs out again.
          host.warn("it cannot be carried on", { runId: run.record.runId, error }),
        ),
    });
  }

  register(name: string, work: WorkFunction<unknown>): void {
    checkId("name", name);
    checkHook("work", work, "a function that can be called as work(run)");
    needALedger(this.host.session, "register");
    if ((this.#registered.get(name) ?? work) !== work) {
      throw new ContractError("already_registered", "name", name, "a name that no other work has");
    }
    this.#registered.set(name, work);
    this.#takeovers?.begin();
  }

  planFor(name: string, options: RunOptions): Plan {
    const work = this.#registered.get(name);
    if (!work) {
      const expected = `a name that has been registered: ${JSON.stringify([...this.#registered.keys()])}`;
      throw new ContractError("not_registered", "work", name, expected);
    }
    for (const option of CANNOT_BE_STORED.filter((each) => options[each] != null)) {
      const expected = "nothing, since a run that is submitted by name must store its options";
      throw new ContractError("not_storable", option, options[option], expected);
    }
    return { ...makePlan(work, options), name };
  }

  stop(): void {
    this.#takeovers?.stop();
  }

  async idle(): Promise<void> {
    await this.#takeovers?.idle();
  }

  async #adopt(run: StoredRun, token: number, leasedAt: number): Promise<void> {
    const [{ record, journal }, { registry, session }] = [run, this.host];
    // A redelivery of it may be on its way to be refused.
    while (registry.runs.has(record.runId)) await registry.runs.get(record.runId)?.ended;
    const [plan, events] = [this.#planOf(run), run.events()];
    this.launch(plan, () => {
      const driver = new Driver(plan, undefined, this.host);
      [driver.token, driver.isStored] = [token, true];
      [driver.state.meter, driver.ownMeter] = [new Meter(record.usage), new Meter(record.ownUsage)];
      driver.transcript.restore(run.eventRows());
      driver.journal.restore(journal, record.toolsBegun, record.unfinishedTools ?? []);
      driver.beforeTheWork = () => closeTheLastAttempt(driver, run, events);
      registry.add(driver);
      session?.adopt(driver, leasedAt, { hasALog: run.keepEventsMs !== null });
      if (this.admission.admits !== "all") driver.send({ type: "Drain", isFinal: true });
      return driver;
    });
  }

  #planOf({ record, journal, input, now }: StoredRun): Plan {
    const [stored, deadline] = [latest(journal, "options"), latest(journal, "deadline")];
    const work = this.#registered.get(record.work ?? "") as WorkFunction;
    const plan = makePlan(work, readOptions(Object(stored?.value)));
    const isWaiting = record.phase === "queued" && stored;
    if (deadline) {
      const { left_ms, is_held } = Object(deadline.value);
      plan.timeoutMs = Math.max(left_ms - (is_held ? 0 : now - deadline.written_at), 0);
    }
    return {
      ...plan,
      runId: record.runId,
      key: record.key ?? undefined,
      resumes: record.resumes ?? undefined,
      tags: record.tags,
      deliver: record.delivery !== null,
      input,
      name: record.work ?? undefined,
      attempt: record.attempt ?? 1,
      isSubmitted: true,
      isAdopted: true,
      ifBusy: isWaiting ? "queue" : "supersede",
      delayMs: isWaiting ? Math.max(plan.delayMs - (now - stored.written_at), 0) : 0,
    };
  }
}

/** Tells the screen of the calls that were cut off, and takes back what was left unfinished. */
function closeTheLastAttempt(
  { transcript }: Driver,
  { record, journal }: StoredRun,
  events: ReturnType<StoredRun["events"]>,
): void {
  const answeredAt = new Map(
    events.flatMap((each) => (each.type === "tool_result" ? [[each.id, each.number]] : [])),
  );
  const begunAt = new Map(Array.from(callsBegun(journal), ([each]) => [each.value, each.events]));
  for (const id of new Set(record.unfinishedTools)) {
    if ((answeredAt.get(id) ?? 0) <= (begunAt.get(id) ?? 0) && isId(id)) {
      transcript.add("tool_result", undefined, JSON.stringify({ id, error: MAY_HAVE_RUN }));
    }
  }
  for (const number of unfinishedMessages(journal, events))
    transcript.add("retract", { number }, "{}");
}
