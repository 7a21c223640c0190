/** The filters that select runs (LEDGER-11, QUERY-1), as parameters for the SQL. */

import { checkOptionalId, checkOptions, checkWord } from "../../contract/checks.js";
import { REASONS, type TerminalReason } from "../../contract/outcome.js";
import { type RunStatus, STATUS_OF_KIND } from "../../contract/terminal.js";
import { checkTime } from "../../contract/times.js";
import { checkDelivery, type DeliveryState } from "../model/record.js";
import { checkTags, type Tags } from "../model/tags.js";

const STATUSES = [...Object.values(STATUS_OF_KIND), "running"];
const FOR_EVER = Number.MAX_SAFE_INTEGER;
const FILTERS = [
  "status",
  "key",
  "since",
  "sealed",
  "until",
  "reason",
  "code",
  "tags",
  "parent",
  "delivery",
];

/** Several words select the runs that have any of them. */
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
}

export type FilterParameters = ReturnType<typeof filterParameters>;

export function filterParameters(given: RunFilters, ...otherOptions: string[]) {
  const { sealed, since, until } = checkOptions(given, [...FILTERS, ...otherOptions]);
  const tags = Object.entries(checkTags(given.tags)).map(([name, value]) => ({ name, value }));
  return {
    statuses: words("status", given.status, STATUSES),
    reasons: words("reason", given.reason, REASONS),
    key: checkOptionalId("key", given.key),
    code: checkOptionalId("code", given.code),
    parent: checkOptionalId("parent", given.parent),
    delivery: checkDelivery(given.delivery),
    since: since == null ? -FOR_EVER : checkTime("since", since).getTime(),
    until: until == null ? FOR_EVER : checkTime("until", until).getTime(),
    until_id: "",
    sealed: sealed == null ? null : Number(sealed),
    tags: tags.length > 0 ? tags : null,
  };
}

/** The block that reaches these runs through the narrowest index, and the parameters for it. */
export function wayIn(parameters: FilterParameters, otherwise = "by_time"): [string, object] {
  const ways = {
    by_open_key: parameters.key && parameters.sealed === 0,
    by_key: parameters.key,
    by_parent: parameters.parent,
    by_parked: parameters.delivery === "parked",
    by_tag: parameters.tags,
    by_code: parameters.code,
    by_time: parameters.since > -FOR_EVER,
  };
  const way = Object.entries(ways).find(([, applies]) => applies)?.[0] ?? otherwise;
  const tag = way === "by_tag" && parameters.tags?.[0];
  return [way, { ...parameters, ...(tag && { tag_name: tag.name, tag_value: tag.value }) }];
}

function words(field: string, given: Words<string>, allowed: readonly string[]): string[] | null {
  const list = [given ?? []].flat().map((word) => checkWord(field, word, allowed));
  return list.length > 0 ? list : null;
}
