/** `run-terminal/ledger`: a store of runs that Python and Node processes share. */

export { Delivery } from "./deliveries.js";
export { LedgerError, type LedgerErrorCode } from "./errors.js";
export type { RunFilters } from "./filters.js";
export { Ledger } from "./ledger.js";
export { type LedgerOptions, openLedger, openLedger as open_ledger } from "./opening.js";
export { type DeliveryState, HistoryEntry, type LedgerRow, RunRecord } from "./record.js";
export type { SQLiteDriver } from "./sqlite_driver.js";
export type { ImportCounts } from "./transfer.js";
