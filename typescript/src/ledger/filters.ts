/** The filters that select runs (LEDGER-11), as parameters for the SQL. */

import { checkId, checkWord } from "../contract/checks.js";
import { type RunStatus, STATUS_OF_KIND } from "../contract/terminal.js";
import { checkTime } from "../contract/times.js";
import type { Bindings } from "./store.js";

const KIND_OF_STATUS = new Map<string, string>([
  ...Object.entries(STATUS_OF_KIND).map(([kind, status]) => [status, kind] as const),
  ["running", ""],
]);

export const FILTERS = ["status", "key", "since", "sealed"];

export interface RunFilters {
  /** "running" means no terminal yet. */
  status?: RunStatus | "running" | undefined;
  key?: string | undefined;
  since?: Date | undefined;
  sealed?: boolean | undefined;
}

export function filterParameters({ status, key, since, sealed }: RunFilters): Bindings {
  if (status != null) checkWord("status", status, [...KIND_OF_STATUS.keys()]);
  return {
    kind: status && KIND_OF_STATUS.get(status),
    key: key == null ? null : checkId("key", key),
    since: since == null ? null : checkTime("since", since).getTime(),
    sealed: sealed == null ? null : Number(sealed),
  };
}
