/** Adds to the journal of an open run, if the writer still owns it. */

import type { NewEntry } from "../../model/journal.js";
import type { Step } from "../../stores/store.js";
import { readBack, type WriteKind } from "./write.js";

export interface JournalWrite {
  type: "journal";
  runId: string;
  key?: never;
  token: number;
  entries: NewEntry[];
  toolsBegun: number;
  unfinishedTools: string[] | undefined;
}

export const JOURNAL: WriteKind<JournalWrite> = {
  type: "journal",
  isReadBack: true,
  steps(writes) {
    const latest = new Map(writes.map((each) => [`${each.token} ${each.runId}`, each]));
    return [
      appendJournal(writes),
      ["keep_tallies", { tallies: Array.from(latest.values(), tally) }],
    ];
  },
  answer: readBack,
};

export function appendJournal(ofRuns: Pick<JournalWrite, "runId" | "token" | "entries">[]): Step {
  const entries = ofRuns.flatMap(({ runId, token, entries }) =>
    entries.map((each) => ({ ...each, run_id: runId, token })),
  );
  return ["append_journal", { entries }];
}

function tally({ runId, token, toolsBegun, unfinishedTools }: JournalWrite) {
  return {
    run_id: runId,
    token,
    tools_begun: toolsBegun || undefined,
    unfinished_tools: unfinishedTools && JSON.stringify(unfinishedTools),
  };
}
