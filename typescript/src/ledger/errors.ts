/** What can go wrong with a store. A caller's own mistakes are `ContractError`s. */

import { brand } from "../contract/brand.js";
import { ContractError } from "../contract/errors.js";
import { redact } from "../contract/redact.js";
import { quote } from "../contract/text.js";

const SUMMARIES = {
  unreachable: "cannot reach the ledger",
  not_a_ledger: "not a ledger",
  read_only: "the ledger is read-only",
  disk_full: "the disk is full",
  locked: "another connection held a lock for too long",
  corrupt: "the ledger is damaged",
  store_error: "the database reported an error",
};

export type StoreFailureCode = keyof typeof SUMMARIES;
export type LedgerErrorCode =
  | StoreFailureCode
  | "invalid_target"
  | "missing_driver"
  | "older_format"
  | "newer_format"
  | "import_conflict"
  | "run_deleted"
  | "claim_lost"
  | "closed";

/** The call changed nothing, unless it `isInDoubt`: its database was lost in mid-write. */
export class LedgerError extends Error {
  static {
    brand(LedgerError, "LedgerError");
  }

  override readonly name = "LedgerError";
  isInDoubt = false;

  constructor(
    readonly code: LedgerErrorCode,
    message: string,
  ) {
    super(redact(message));
  }
}

export function storeFailure(place: string, code: StoreFailureCode, cause: string): LedgerError {
  return new LedgerError(code, `${place}: ${SUMMARIES[code]} (${cause})`);
}

export function deleted(runId: string): LedgerError {
  return new LedgerError("run_deleted", `run ${quote(runId)} is no longer in the ledger`);
}

/** `runId` is the run that was first. */
export class AlreadyResumedError extends ContractError {
  constructor(
    resumes: string,
    readonly runId: string,
  ) {
    super("already_resumed", "resumes", resumes);
  }
}

/** `ifBusy: "reject"` found the key in use. `runIds` are the runs that hold it. */
export class KeyBusyError extends Error {
  static {
    brand(KeyBusyError, "KeyBusyError");
  }

  override readonly name = "KeyBusyError";
  readonly code = "key_busy";

  constructor(
    readonly key: string,
    readonly runIds: string[],
  ) {
    const others = runIds.length > 1 ? ` and ${runIds.length - 1} more` : "";
    const first = runIds.length > 0 ? ` with run ${quote(runIds[0])}` : "";
    super(`the key ${quote(key)} is busy${first}${others}`);
  }
}
