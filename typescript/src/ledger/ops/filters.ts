/** The filters that select runs (LEDGER-11, QUERY-1, OPERATOR rules), as parameters for the SQL. */

import {
  checkId,
  checkOptionalId,
  checkOptionalText,
  checkOptions,
  checkWord,
} from "../../contract/checks.js";
import { ContractError } from "../../contract/errors.js";
import { REASONS, type TerminalReason } from "../../contract/outcome.js";
import { type RunStatus, STATUS_OF_KIND } from "../../contract/terminal.js";
import { storable } from "../../contract/text.js";
import { checkTime } from "../../contract/times.js";
import { checkDelivery, type DeliveryState, toLeaseMs } from "../model/fields.js";
import { RunRecord } from "../model/record.js";
import { checkTags, type Tags } from "../model/tags.js";

const STATUSES = [...Object.values(STATUS_OF_KIND), "running"];
const FILTERS = [
  ...["status", "key", "since", "sealed", "until", "reason", "code", "tags", "parent", "delivery"],
  ...["ending", "detail", "owner", "model", "started", "silentForMs", "before"],
  ...["runId", "unfinishedTools"],
];

/** A list selects the runs that have any of its words. */
type Words<Word> = Word | readonly Word[] | undefined;

export interface RunFilters {
  /** "running" means no terminal yet. */
  status?: Words<RunStatus | "running">;
  key?: string | undefined;
  since?: Date | undefined;
  sealed?: boolean | undefined;
  until?: Date | undefined;
  reason?: Words<TerminalReason>;
  code?: string | undefined;
  tags?: Tags | undefined;
  parent?: string | undefined;
  delivery?: DeliveryState | undefined;
  ending?: Words<string>;
  detail?: string | undefined;
  owner?: string | undefined;
  model?: string | undefined;
  started?: boolean | undefined;
  silentForMs?: number | undefined;
  before?: RunRecord | undefined;
  runId?: string | undefined;
  /** It has ended with a call that may have taken effect. */
  unfinishedTools?: boolean | undefined;
}

export type FilterParameters = ReturnType<typeof filterParameters>;

export function filterParameters(given: RunFilters, ...otherOptions: string[]) {
  checkOptions(given, [...FILTERS, ...otherOptions]);
  const { sealed, started, since, until, silentForMs, unfinishedTools } = given;
  const tags = Object.entries(checkTags(given.tags)).map(([name, value]) => ({ name, value }));
  const detail = checkOptionalText("detail", given.detail);
  return {
    statuses: words(given.status, (word) => checkWord("status", word, STATUSES)),
    reasons: words(given.reason, (word) => checkWord("reason", word, REASONS)),
    endings: words(given.ending, (word) => checkId("ending", word)),
    key: checkOptionalId("key", given.key),
    run_id: checkOptionalId("run_id", given.runId),
    code: checkOptionalId("code", given.code),
    parent: checkOptionalId("parent", given.parent),
    owner: checkOptionalId("owner", given.owner),
    model: checkOptionalId("model", given.model),
    detail: detail && storable(detail).replace(/[ \r\n]/g, ""),
    delivery: checkDelivery(given.delivery),
    since: since == null ? null : checkTime("since", since).getTime(),
    ...upperBound(until == null ? null : checkTime("until", until).getTime(), given.before),
    sealed: sealed == null ? null : Number(sealed),
    started: started == null ? null : Number(started),
    // Only a condition without a parameter can use the index of these few runs.
    unfinished: unfinishedTools ? 1 : null,
    not_unfinished: unfinishedTools == null || unfinishedTools ? null : 1,
    silent_ms: silentForMs == null ? null : toLeaseMs("silent_for", silentForMs),
    tags: tags.length > 0 ? tags : null,
  };
}

/** The parameters, with the `filters` for those that were given. */
export function selection(parameters: FilterParameters) {
  const { key, parent, owner, delivery, sealed, started, silent_ms, tags } = parameters;
  const given = Object.entries(parameters).filter(([, value]) => value != null);
  const names = given.map(([name]) => name).filter((name) => name !== "until_id");
  const isNarrow = parameters.run_id || key || parent || parameters.unfinished;
  if ((delivery === "owed" || delivery === "parked") && !isNarrow) names.push(delivery);
  else if ((sealed === 0 || silent_ms) && (started || owner || silent_ms)) names.push("leased");
  else if (tags && !isNarrow) names.push("tag");
  const filters = names.map((name) => `if_${name}`).join(" ");
  return { ...parameters, filters, tag_name: tags?.[0]?.name, tag_value: tags?.[0]?.value };
}

/** Like `selection`, but a run that lacks a tag or a key has that of its nearest ancestor. */
export function selectionOfTokens(parameters: FilterParameters) {
  const { key, tags, since, parent } = parameters;
  const given = selection({ ...parameters, key: undefined, tags: null });
  if (key) given.filters += " if_under_key";
  else if (tags && !parent) given.filters += since === null ? " if_under_tag" : " if_tag_or_child";
  return {
    ...given,
    key,
    tags: tags ?? [],
    has_tags: tags ? 1 : 0,
    tag_name: tags?.[0]?.name,
    tag_value: tags?.[0]?.value,
  };
}

function words(given: Words<string>, check: (word: unknown) => string): string[] | null {
  return given == null ? null : [given].flat().map(check);
}

function upperBound(until: number | null, before: RunRecord | undefined) {
  if (before != null && !(before instanceof RunRecord)) {
    throw new ContractError("not_a_record", "before", before, "a RunRecord");
  }
  return before && before.createdAt.getTime() < (until ?? Infinity)
    ? { until: before.createdAt.getTime(), until_id: before.runId }
    : { until, until_id: "" };
}
