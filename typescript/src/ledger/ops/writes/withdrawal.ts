/** Takes back the start with a given token, if that has landed. */

import { tokens } from "./start.js";
import type { WriteKind } from "./write.js";

export interface WithdrawalWrite {
  type: "withdrawal";
  runId: string;
  key: string | undefined;
  token: number;
}

export const WITHDRAWAL: WriteKind<WithdrawalWrite> = {
  type: "withdrawal",
  steps: (withdrawals) => [["withdraw", tokens(withdrawals)]],
  answer: (withdrawals) => withdrawals.map(() => ({ records: [] })),
};
