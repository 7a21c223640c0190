/** One call of a tool, which is written down before it runs (TOOL rules). */

import { ContractError } from "../contract/errors.js";
import type { InputRequest } from "../contract/request.js";
import { RunInterruptedError } from "./errors.js";
import type { Driver } from "./local/driver.js";
import { dispatch } from "./runtime/dispatch.js";

/** The call as one run has it: its own run, or an ancestor. */
type Mark = { driver: Driver; name: string; number: number; isTold: boolean };

export interface ToolOptions {
  /** Whether the run's history tells of the call. Without it, that is judged. */
  isTold?: boolean | undefined;
  /** It is a part of a call that is running, and so cannot wait for it. */
  isNested?: boolean | undefined;
}

export class ToolUse {
  readonly #marks: Mark[] = [];
  #hasPaused = false;

  constructor(
    private readonly driver: Driver,
    private readonly id: string,
    private readonly options: ToolOptions = {},
  ) {}

  /** The call has stopped to ask for input, so it may begin again. */
  pause(): void {
    this.#hasPaused = true;
  }

  async around<T>(perform: () => T | PromiseLike<T>): Promise<T> {
    await this.begin();
    try {
      return await perform();
    } finally {
      this.end();
    }
  }

  async begin(): Promise<void> {
    const mayRun = await this.#begin().catch((error) => {
      this.#end({ didRun: false });
      throw error;
    });
    if (mayRun) return;
    this.#end({ didRun: false });
    // Frameworks cancel the siblings of a tool that fails.
    if (!this.options.isNested) await this.driver.until(() => !this.driver.isLettingToolsFinish);
    const { terminal } = this.driver.state;
    throw new RunInterruptedError(
      "the run has ended here, so the tool did not run",
      terminal && { terminal },
    );
  }

  end(): void {
    this.#end({ didRun: !(this.#hasPaused || this.#isAskedAbout()) });
  }

  async #begin(): Promise<boolean> {
    if (this.driver.journal.hasBegunBefore(this.id))
      throw new ContractError("already_begun", "id", this.id);
    if (!dispatch(() => [...this.driver.lineage()].every((each) => this.#mark(each)))) return false;
    const commits = this.#marks.map(({ driver }) => ({ driver, commit: driver.commit() }));
    const [{ waiting }, withdraw] = [this.driver.journal, () => this.#end({ didRun: false })];
    waiting.push(withdraw);
    try {
      for (const { driver, commit } of commits)
        if (!(await driver.isClearedBy(commit))) return false;
    } finally {
      waiting.splice(waiting.indexOf(withdraw), 1);
    }
    return commits.every(({ driver }) => !driver.state.terminal);
  }

  #mark(driver: Driver): boolean {
    const [{ journal }, running] = [driver, driver.state.tools];
    const isNested = Boolean(this.options.isNested) || driver !== this.driver;
    const isTold = isNested
      ? journal.toldAndRunning > 0
      : (this.options.isTold ?? journal.isRemembering);
    driver.send({ type: "ToolWanted", isTold, isNested });
    if (driver.state.tools === running) return false;
    const name = nameIn(driver, this.driver, this.id);
    this.#marks.push({ driver, name, number: journal.beginTool(name, isTold), isTold });
    return true;
  }

  #end({ didRun }: { didRun: boolean }): void {
    for (const { driver, name, number, isTold } of this.#marks.splice(0)) {
      driver.journal.endTool(name, isTold);
      if (!didRun) driver.journal.releaseTool(name, number);
      driver.commit();
      driver.send({ type: "ToolEnded" });
    }
  }

  /** The work has asked for input in place of a result. */
  #isAskedAbout(): boolean {
    const { journal, state } = this.driver;
    const requests: InputRequest[] = JSON.parse(state.requests ?? "[]");
    const isUnfinished = Boolean(journal.tally.unfinishedTools?.includes(this.id));
    return isUnfinished && requests.some((each) => each.tool_call_id === this.id);
  }
}

/** The call has a result. If it is still running, its end will store that. */
export function settle(driver: Driver, id: string): void {
  for (const each of driver.lineage()) {
    const name = nameIn(each, driver, id);
    if (each.journal.settleTool(name) && !each.journal.running.includes(name)) each.commit();
  }
}

/** A child's call has the child's id before its own, since its ancestor may use the same. */
function nameIn(ancestor: Driver, driver: Driver, id: string): string {
  return ancestor === driver ? id : `${driver.plan.runId}/${id}`;
}
