/** The `url.read` operation: what a ledger's target means, without connecting to it. */

import { LedgerError } from "../ledger/errors.js";
import { readSettings, type Settings } from "../ledger/stores/postgres/settings.js";
import { isPostgres } from "../ledger/stores/target.js";

export const AREAS = ["urls"];

interface Given {
  target: string;
  environment?: Settings;
  look_for?: string[];
}

export function readUrl({ target, environment = {}, look_for = [] }: Given): unknown {
  try {
    return isPostgres(target) ? readSettings(target, environment) : null;
  } catch (error) {
    if (!(error instanceof LedgerError)) throw error;
    return { refused: error.code, quoted: look_for.filter((text) => error.message.includes(text)) };
  }
}
