/** The ledger's operations (LEDGER rules). No call assigns a terminal: each one merges. */

import { AsyncLocalStorage } from "node:async_hooks";
import { brand, CONNECT_SUPERVISOR } from "../contract/brand.js";
import {
  checkBoolean,
  checkCount,
  checkId,
  checkObject,
  checkOptionalId,
  checkOptionalText,
  checkOptions,
} from "../contract/checks.js";
import { ContractError } from "../contract/errors.js";
import { RunEvent } from "../contract/event.js";
import { type Json, MAX_INPUT, optionalJson } from "../contract/json_value.js";
import type { RunOutcome } from "../contract/outcome.js";
import { checkRequests, type InputRequest, requestsText } from "../contract/request.js";
import { checkTerminal, type RunTerminal } from "../contract/terminal.js";
import { checkRetryAfter } from "../contract/thrown.js";
import { checkTime } from "../contract/times.js";
import { checkUsage, NO_USAGE, type Usage } from "../contract/usage.js";
import { LedgerError } from "./errors.js";
import { areConsecutive, checkEventRow, encode, eventsOf } from "./model/event_pages.js";
import { type DeliveryState, toLeaseMs } from "./model/fields.js";
import type { HistoryEntry, LedgerRow, RunRecord } from "./model/record.js";
import { stopSignal } from "./model/signals.js";
import { checkTags, type Tags } from "./model/tags.js";
import {
  checkTerms,
  Delivery,
  exchange,
  type Report,
  type Save,
  saveProgress,
  type Terms,
} from "./ops/deliveries.js";
import * as logs from "./ops/events.js";
import { filterParameters, type RunFilters } from "./ops/filters.js";
import * as leases from "./ops/leases.js";
import {
  type Counts,
  countRuns,
  type Group,
  listRuns,
  owedSince,
  type SummaryRow,
  summarize,
} from "./ops/queries.js";
import { erase, prune } from "./ops/removal.js";
import { type Found, toOutcome, toRecord, toValues, toWholeRun } from "./ops/rows.js";
import { readTrail, type Trail } from "./ops/trails.js";
import { exportRows, type ImportCounts, importRows } from "./ops/transfer.js";
import { commit, commitAndGet, type Write } from "./ops/writes/commit.js";
import { observeAll } from "./ops/writes/signal.js";
import { newToken } from "./ops/writes/start.js";
import type { Answer, Written } from "./ops/writes/write.js";
import { type Ask, rowsOf, type Step, type Store } from "./stores/store.js";
import { Watch } from "./stores/watch.js";
import { SupervisorConnection } from "./supervisor_connection.js";

type OnError = { onError?: ((error: LedgerError) => void) | undefined };

interface StartOptions {
  key?: string | null | undefined;
  leaseMs?: number;
  supersede?: boolean;
  parent?: string | undefined;
  tags?: Tags | undefined;
  deliver?: boolean | undefined;
  keepEventsMs?: number | undefined;
  input?: unknown;
  resumes?: string | undefined;
  /** Supersede only the runs that were started with `waits`, and have not begun. */
  collect?: boolean | undefined;
  waits?: boolean | undefined;
}

/** From `openLedger`. Concurrent calls are safe, and run in the order in which they were made. */
export class Ledger {
  static {
    brand(Ledger, "Ledger");
  }

  readonly #store: Store;
  readonly #supervisorsStore: Store;
  readonly #watch: Watch | undefined;
  readonly #importing = new AsyncLocalStorage<{ isOver: boolean }>();
  #imports = 0;

  constructor(store: Store) {
    this.#store = store;
    this.#supervisorsStore = store.another();
    this.#watch = this.#supervisorsStore === store ? undefined : new Watch(store);
  }

  async close(): Promise<void> {
    await Promise.all([this.#watch?.close(), this.#supervisorsStore.close(), this.#store.close()]);
  }

  /** Start a run and supersede the key's others. A terminal in the result means: do not run. */
  async start(runId: string, options: StartOptions = {}): Promise<RunRecord> {
    checkOptions(options, [
      "key",
      "leaseMs",
      "supersede",
      "parent",
      "tags",
      "deliver",
      "keepEventsMs",
      ...["input", "resumes", "collect", "waits"],
    ]);
    const collects = checkBoolean("collect", options.collect ?? false);
    const { leaseMs = 30_000, supersede = true, keepEventsMs } = options;
    return this.#commitOne({
      type: "start",
      runId: checkId("run_id", runId),
      key: checkOptionalId("key", options.key),
      leaseMs: toLeaseMs("lease", leaseMs),
      supersedes: supersede && !collects,
      parent: checkOptionalId("parent", options.parent),
      tags: checkTags(options.tags),
      delivers: checkBoolean("deliver", options.deliver ?? false),
      token: newToken(),
      keepEventsMs: keepEventsMs == null ? undefined : toLeaseMs("keep_events", keepEventsMs),
      input: optionalJson("input", options.input, MAX_INPUT),
      resumes: checkOptionalId("resumes", options.resumes),
      collects,
      waits: checkBoolean("waits", options.waits ?? false),
    });
  }

  /** End a run's wait. If the result has a terminal, do not run. */
  async begin(runId: string): Promise<RunRecord | null> {
    return commitAndGet(this.#ask, { type: "begin", runId: checkId("run_id", runId) });
  }

  /** Replace an open run's tags. */
  async setTags(runId: string, tags: Tags): Promise<void> {
    await this.#commit({ type: "tags", runId: checkId("run_id", runId), tags: checkTags(tags) });
  }

  /** Those of the runs that it superseded, and of theirs in turn, and then its own. */
  async inputs(runId: string): Promise<Json[]> {
    const given = { successors: "one_run", run_id: checkId("run_id", runId) };
    const answers = await this.#ask("read", [
      ["passed_inputs", given],
      ["own_input", given],
    ]);
    const rows = [...answers("passed_inputs"), ...answers("own_input")];
    return toValues(
      runId,
      rows.map(({ input }) => input),
    );
  }

  /** Append a signal to the run's history and merge it. An unknown run is created. */
  async observe(runId: string, terminal: RunTerminal): Promise<RunRecord> {
    return this.#commitOne({
      type: "signal",
      runId: checkId("run_id", runId),
      terminal: checkTerminal(terminal),
    });
  }

  /** Observe `[runId, terminal]` pairs in one transaction: all of them, or none. */
  async observeMany(pairs: Iterable<readonly [string, RunTerminal]>): Promise<void> {
    await observeAll(
      this.#ask,
      Array.from(pairs, ([runId, signal]) => [checkId("run_id", runId), checkTerminal(signal)]),
    );
  }

  /** Observe aborted/external on the key's open runs, and return them. */
  async stop(key: string, options: { detail?: string | undefined } = {}): Promise<RunRecord[]> {
    const { detail } = checkOptions(options, ["detail"]);
    const stop = { key: checkId("key", key), terminal: stopSignal(detail), recovers: true };
    return (await this.#commit({ type: "stop", ...stop })).stopped ?? [];
  }

  /** Observe aborted/external on one run. If its lease has run out, that seals it. */
  async stopRun(runId: string, options: { detail?: string | undefined } = {}): Promise<RunRecord> {
    const { detail } = checkOptions(options, ["detail"]);
    const stop = { runId: checkId("run_id", runId), terminal: stopSignal(detail), recovers: true };
    const { stopped = [] } = await this.#commit({ type: "stop", ...stop });
    return (await this.get(runId)) ?? (stopped[0] as RunRecord);
  }

  /** Renew these runs' leases, and return those that must stop. Without `renew`, only read. */
  async heartbeat(
    runIds: Iterable<string>,
    options: { renew?: boolean; usage?: Record<string, Usage> | undefined } = {},
  ): Promise<RunRecord[]> {
    const { renew = true, usage = {} } = checkOptions(options, ["renew", "usage"]);
    const given = Object.entries(checkObject("usage", usage));
    const used = new Map(given.map(([runId, each]) => [runId, { usage: checkUsage(each) }]));
    if (typeof runIds === "string") throw new ContractError("not_a_list", "run_ids", runIds);
    const checked = Array.from(runIds, (runId) => checkId("run_id", runId));
    const { mustStop, unrenewed } = await leases.beat(this.#ask, checked, renew, used, new Map());
    if (unrenewed.length > 0) {
      // The others are safe by now, so these can be waited for.
      await leases.beat(this.#ask, unrenewed, true, used, new Map(), [
        "lock_listed",
        { run_ids: unrenewed },
      ]);
    }
    return readable(mustStop, (error) => {
      throw error;
    });
  }

  /** Add to an open run's stored log, as a supervisor does. Tells whether it has them now. */
  async appendEvents(runId: string, events: readonly RunEvent<unknown>[]): Promise<boolean> {
    if (!(Array.isArray(events) && events.every((each) => each instanceof RunEvent))) {
      throw new ContractError("not_a_list", "events", events, "a list of RunEvents");
    }
    const rows = events.map((each, at) => checkEventRow(`events[${at}]`, each.toDict()));
    const after = (rows[0]?.number ?? 1) - 1;
    if (!areConsecutive(rows, after)) {
      const expected = "events with consecutive numbers, and no end";
      throw new ContractError("inconsistent_events", "events", events, expected);
    }
    const write = { runId: checkId("run_id", runId), after, encoded: rows.map(encode) };
    return Boolean((await this.#commit({ type: "events", ...write })).tookEffect);
  }

  /** Merge a last signal and seal the run. The result has the ending to act on. */
  async finish(
    runId: string,
    terminal: RunTerminal,
    options: {
      code?: string | undefined;
      output?: string | undefined;
      usage?: Usage | undefined;
      retryAfterMs?: number | undefined;
      requests?: readonly InputRequest[] | undefined;
    } = {},
  ): Promise<RunRecord> {
    checkOptions(options, ["code", "output", "usage", "retryAfterMs", "requests"]);
    return this.#commitOne({
      type: "signal",
      runId: checkId("run_id", runId),
      terminal: checkTerminal(terminal),
      seals: true,
      code: checkOptionalId("code", options.code),
      emitted: checkOptionalText("output", options.output),
      usage: checkUsage(options.usage ?? NO_USAGE),
      retryAfterMs: checkRetryAfter(options.retryAfterMs),
      requests: requestsText(checkRequests(options.requests ?? [])),
    });
  }

  /**
   * Seal the runs whose lease ran out. Each is returned once, to one caller.
   *
   * An unreadable run is passed over, and goes to `onError`. So does a failure after the first page,
   * since throwing it would lose the runs that were sealed already.
   */
  async recover(options: OnError = {}): Promise<RunRecord[]> {
    const found: Found[] = [];
    for (const page of await leases.expiredPages(this.#ask)) {
      try {
        found.push(...(await leases.recover(this.#ask, page)));
      } catch (error) {
        if (found.length === 0) throw error;
        found.push(error as LedgerError);
        break;
      }
    }
    return readable(found, options?.onError);
  }

  async get(runId: string): Promise<RunRecord | null> {
    const run_ids = [checkId("run_id", runId)];
    const [row] = await rowsOf(this.#ask, "read", "records", { run_ids });
    return row ? toRecord(row) : null;
  }

  /** Every signal, in the order in which the ledger took them. */
  async history(runId: string): Promise<HistoryEntry[]> {
    const given = { which: "listed_ids", run_ids: [checkId("run_id", runId)] };
    const rows = await rowsOf(this.#ask, "read", "whole_runs", given);
    return rows.length > 0 ? toWholeRun(rows).history : [];
  }

  /** Its own input, its neighbours in its chat, its changes of owner and its tools' marks. */
  async trail(runId: string): Promise<Trail | null> {
    return readTrail(this.#ask, checkId("run_id", runId));
  }

  /** A sealed run's outcome, with its output if that was kept. */
  async outcome<Result = string>(runId: string): Promise<RunOutcome<Result> | null> {
    const [row] = await rowsOf(this.#ask, "read", "outcomes", {
      run_ids: [checkId("run_id", runId)],
    });
    return row ? (toOutcome(row) as RunOutcome<Result> | null) : null;
  }

  /** The stored events after that number, and a sealed run's end. It never waits. */
  async events(
    runId: string,
    options: { after?: number | undefined } = {},
  ): Promise<RunEvent<Json>[]> {
    const { after = 0 } = checkOptions(options, ["after"]);
    const position = { runId: checkId("run_id", runId), after: checkCount("after", after, 0) };
    const pages: RunEvent<Json>[][] = [];
    for (;;) {
      const page = (await logs.read(this.#ask, [position]))[0].get(position);
      if (page instanceof Error && page.code === "run_deleted") return [];
      if (page instanceof Error) throw page;
      if (page) pages.push(page.end ? [page.end] : eventsOf(page));
      if (!page || page.end) return pages.flat();
      position.after = page.lastNumber;
    }
  }

  /** Oldest first; `limit` keeps the newest. For the next page, give the first as `before`. */
  async runs(
    filters: RunFilters & { limit?: number | undefined; withOutcomes?: boolean | undefined } = {},
  ): Promise<RunRecord[]> {
    const parameters = filterParameters(filters, "limit", "withOutcomes");
    const withOutcomes = checkBoolean("with_outcomes", filters.withOutcomes ?? false);
    return listRuns(this.#ask, parameters, filters.limit, withOutcomes);
  }

  /** How many of the runs that `runs` selects have each status and source, most first. */
  async counts(filters: RunFilters = {}): Promise<Counts> {
    return countRuns(this.#store.name, this.#ask, filterParameters(filters));
  }

  /** Counts, durations and tokens of those runs, by words such as "ending" or "tag:plan". */
  async summary(by: Group | readonly Group[], filters: RunFilters = {}): Promise<SummaryRow[]> {
    return summarize(this.#ask, filterParameters(filters), by);
  }

  /** When the run was sealed that has been owed its delivery the longest. */
  async owedSince(): Promise<Date | null> {
    return owedSince(this.#ask);
  }

  /** Claim deliveries that are due, for `claimMs`. `Supervisor.deliver` does this. */
  async claimDeliveries(options: Partial<Terms> & { limit?: number } = {}): Promise<Delivery[]> {
    const terms = checkTerms(checkOptions(options, ["limit", "claimMs", "maxAttempts"]));
    const { claimed } = await exchange(
      this.#ask,
      [],
      checkCount("limit", options.limit ?? 1),
      terms,
      this.#save,
    );
    return claimed.filter((each) => each instanceof Delivery);
  }

  /** Mark it as delivered. Tells whether this claim was still the current one. */
  async acknowledge(delivery: Delivery): Promise<boolean> {
    return this.#report({ delivery }, checkTerms({}));
  }

  /** Give a claim back, to be tried again or parked. With `afterMs`, no attempt is spent. */
  async postpone(
    delivery: Delivery,
    error: string,
    options: { maxAttempts?: number; afterMs?: number | undefined } = {},
  ): Promise<boolean> {
    const afterMs = checkRetryAfter(
      checkOptions(options, ["maxAttempts", "afterMs"]).afterMs,
      "after",
    );
    const report = { delivery, error: checkOptionalText("error", error) ?? "", afterMs };
    return this.#report(report, checkTerms(options));
  }

  /** Make a parked delivery due again. Tells whether it was parked. */
  retryDelivery(runId: string): Promise<boolean> {
    return this.#unpark(runId, "owed");
  }

  /** Give a parked delivery up. Tells whether it was parked. */
  discardDelivery(runId: string): Promise<boolean> {
    return this.#unpark(runId, "discarded");
  }

  /**
   * Delete the runs that were sealed before this time and owe nothing, and tell how many.
   * A run stays while one that has its inputs, or that resumes it, does. With `unstarted`, it also
   * deletes those that never started and have had no signal since then.
   */
  async prune(before: Date, options: { unstarted?: boolean | undefined } = {}): Promise<number> {
    const limit = checkTime("before", before).getTime();
    const { unstarted = false } = checkOptions(options, ["unstarted"]);
    return prune(this.#freeStore, limit, checkBoolean("unstarted", unstarted));
  }

  /**
   * Stop these runs and their descendants, delete their texts, and tell how many they were.
   * Their ids, keys, tags, endings and usage stay. With a key and tags, a run must have both.
   */
  async erase(selection: Pick<RunFilters, "key" | "tags"> = {}): Promise<number> {
    const filters = filterParameters(checkOptions(selection, ["key", "tags"]));
    if (!(filters.key || filters.tags)) {
      throw new ContractError("nothing_selected", "key", selection.key, "a key or tags to erase");
    }
    return erase(this.#freeStore, filters);
  }

  /** Delete the stored logs that have expired, as supervisors do, and tell how many. */
  async expireEvents(): Promise<number> {
    for (let expired = 0; ; ) {
      const more = await logs.expire(this.#ask);
      if (more === 0) return expired;
      expired += more;
    }
  }

  /** Every run with its history, by id. A damaged run throws, or goes to `onError`. */
  exportRows({ onError }: OnError = {}): AsyncIterable<LedgerRow> {
    return exportRows(this.#ask, onError);
  }

  /** Store exported rows: all or none, and never over a different ending. */
  async importRows(rows: Iterable<unknown> | AsyncIterable<unknown>): Promise<ImportCounts> {
    const [store, scope] = [this.#freeStore, { isOver: false }];
    this.#imports++;
    try {
      return await this.#importing.run(scope, () => importRows(store, rows));
    } finally {
      scope.isOver = true;
      if (--this.#imports === 0) this.#importing.disable(); // It slows all promises of older Nodes.
    }
  }

  set_tags(...given: Parameters<Ledger["setTags"]>): Promise<void> {
    return this.setTags(...given);
  }

  observe_many(...given: Parameters<Ledger["observeMany"]>): Promise<void> {
    return this.observeMany(...given);
  }

  claim_deliveries(...given: Parameters<Ledger["claimDeliveries"]>): Promise<Delivery[]> {
    return this.claimDeliveries(...given);
  }

  append_events(...given: Parameters<Ledger["appendEvents"]>): Promise<boolean> {
    return this.appendEvents(...given);
  }

  expire_events(): Promise<number> {
    return this.expireEvents();
  }

  stop_run(runId: string, options: { detail?: string | undefined } = {}): Promise<RunRecord> {
    return this.stopRun(runId, options);
  }

  owed_since(): Promise<Date | null> {
    return this.owedSince();
  }

  retry_delivery(...given: Parameters<Ledger["retryDelivery"]>): Promise<boolean> {
    return this.retryDelivery(...given);
  }

  discard_delivery(...given: Parameters<Ledger["discardDelivery"]>): Promise<boolean> {
    return this.discardDelivery(...given);
  }

  export_rows(...given: Parameters<Ledger["exportRows"]>): AsyncIterable<LedgerRow> {
    return this.exportRows(...given);
  }

  import_rows(...given: Parameters<Ledger["importRows"]>): Promise<ImportCounts> {
    return this.importRows(...given);
  }

  [CONNECT_SUPERVISOR](longestSilenceMs: number): SupervisorConnection {
    return new SupervisorConnection(this.#supervisorsStore, this.#watch, longestSilenceMs);
  }

  /** The source of an import's rows would wait for the import, which waits for it. */
  get #freeStore(): Store {
    if (this.#importing.getStore()?.isOver !== false) return this.#store;
    throw new LedgerError("locked", `${this.#store.name}: called from within one of its own calls`);
  }

  readonly #ask: Ask = (mode, steps) => this.#freeStore.ask(mode, steps);

  readonly #save: Save = (delivery, progress) => saveProgress(this.#ask, delivery, progress);

  async #commit(write: Write): Promise<Written> {
    const [answer] = (await commit(this.#ask, [write])) as [Answer];
    if (answer instanceof Error) throw answer;
    return answer;
  }

  async #commitOne(write: Write): Promise<RunRecord> {
    return (await commitAndGet(this.#ask, write)) as RunRecord;
  }

  async #report(report: Report, terms: Terms): Promise<boolean> {
    if (!(report.delivery instanceof Delivery)) {
      throw new ContractError("not_a_delivery", "delivery", report.delivery, "a Delivery");
    }
    const lock: Step = ["lock_listed", { run_ids: [report.delivery.runId] }];
    return (await exchange(this.#ask, [report], 0, terms, this.#save, lock)).stale.length === 0;
  }

  async #unpark(runId: string, state: DeliveryState): Promise<boolean> {
    const given = { run_id: checkId("run_id", runId), state };
    return (await rowsOf(this.#ask, "write", "unpark", given)).length > 0;
  }
}

function readable(found: Found[], onError: OnError["onError"]): RunRecord[] {
  for (const each of found) if (each instanceof LedgerError) onError?.(each);
  return found.filter((each): each is RunRecord => !(each instanceof LedgerError));
}
