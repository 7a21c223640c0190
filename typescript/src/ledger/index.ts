/** `run-terminal/ledger`: a store of runs that Python and Node processes share. */

export { LedgerError, type LedgerErrorCode } from "./errors.js";
export { Ledger } from "./ledger.js";
export type { DeliveryState, RunPhase } from "./model/fields.js";
export {
  HistoryEntry,
  type LedgerRow,
  RunRecord,
} from "./model/record.js";
export { type LedgerOptions, openLedger, openLedger as open_ledger } from "./opening.js";
export { Delivery } from "./ops/deliveries.js";
export type { RunFilters } from "./ops/filters.js";
export type { ImportCounts } from "./ops/transfer.js";
export type { SQLiteDriver } from "./stores/sqlite/driver.js";
