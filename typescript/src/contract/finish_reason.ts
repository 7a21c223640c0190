/** Providers' finish reasons, in one vocabulary (FINISH rules). */

import { checkOptionalText } from "./checks.js";

const BLOCKS = Object.freeze(["content_filtered", "refused", "length_truncated"] as const);

export type FinishProblem = (typeof BLOCKS)[number] | "provider_error";

/** Such a run's `reason` is "failed", and its `code` is one of these. */
export const PROVIDER_BLOCK_REASONS: readonly string[] = BLOCKS;

const PROBLEMS: Record<string, FinishProblem | null> = {
  stop: null,
  end_turn: null,
  stop_sequence: null,
  pause_turn: null,
  tool_calls: null,
  tool_use: null,
  function_call: null,
  tool_call: null,
  eos: null,
  eos_token: null,
  complete: null,
  completed: null,
  compaction: null,
  length: "length_truncated",
  max_tokens: "length_truncated",
  max_output_tokens: "length_truncated",
  model_context_window_exceeded: "length_truncated",
  model_length: "length_truncated",
  output_truncated: "length_truncated",
  error_limit: "length_truncated",
  content_filter: "content_filtered",
  content_filtered: "content_filtered",
  guardrail_intervened: "content_filtered",
  safety: "content_filtered",
  image_safety: "content_filtered",
  recitation: "content_filtered",
  blocklist: "content_filtered",
  prohibited_content: "content_filtered",
  spii: "content_filtered",
  image_prohibited_content: "content_filtered",
  image_recitation: "content_filtered",
  model_armor: "content_filtered",
  error_toxic: "content_filtered",
  refusal: "refused",
};

/** What went wrong with a model's turn, or `null` if the provider reported nothing wrong. */
export function classifyFinishReason(
  reason: string | null | undefined,
  refusal?: string | boolean | null,
): FinishProblem | null {
  if (refusal) return "refused";
  const text = checkOptionalText("reason", reason);
  if (!text) return null;
  const word = text.replace(/:.*/s, "").toLowerCase().replaceAll("-", "_");
  return Object.hasOwn(PROBLEMS, word) ? (PROBLEMS[word] ?? null) : "provider_error";
}
