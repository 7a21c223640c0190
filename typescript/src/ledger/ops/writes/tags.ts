/** Replaces the tags of an open run. */

import type { Tags } from "../../model/tags.js";
import { tagRows, tagsColumn } from "../rows.js";
import type { WriteKind } from "./write.js";

export interface TagsWrite {
  type: "tags";
  runId: string;
  key?: never;
  /** That of a named run's owner. With another's, it does nothing. */
  token?: number | undefined;
  tags: Tags;
}

export const TAGS: WriteKind<TagsWrite> = {
  type: "tags",
  steps: (writes) =>
    writes.map(({ runId, tags, token }) => [
      "set_tags",
      { run_id: runId, token, as_json: tagsColumn(tags) ?? null, tags: tagRows(runId, tags) },
    ]),
  answer: (writes) => writes.map(() => ({})),
};
