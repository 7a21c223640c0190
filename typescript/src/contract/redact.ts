/**
 * Masks secrets in error text (REDACT rules).
 *
 * Every pattern starts at a fixed word and either succeeds or fails before the next place where it
 * could start again, which keeps the time linear in the text.
 */

export const MASK = "[REDACTED]";

const URL_PASSWORD = String.raw`(://[^\x00-\x20:/"]*:)[^\x00-\x20/"]+(?=@)`;

const SECRET_NAME =
  "(?:(?:api|access|secret|private)[_-]?key|secret|token|password|passwd|authorization)" +
  String.raw`(?:\\?["'])?[ \t]*[=:]|(?<![a-z0-9])(?:key|pwd|sig|signature)=`;
// The quote that opens a value decides where it ends: \"…\", "…", '…' or none.
const SECRET_VALUE =
  String.raw`(?<=\\")[^"\\\n]+` +
  String.raw`|(?<=[^\\]")(?!")[^"\\\n]*(?:\\[^\n][^"\\\n]*)*` +
  String.raw`|(?<=')[^'\n]+` +
  String.raw`|(?<!["'])(?!\\["']|\[REDACTED\])(?:(?:basic|bearer|bot) +)?[^\x00-\x20"'&,;]+`;
const NAMED_SECRET = String.raw`((?:${SECRET_NAME})[ \t]*(?:\\?["'])?)(?:${SECRET_VALUE})`;

const BEARER_TOKEN = String.raw`(\bbearer[ \t]+)[a-z0-9._~+/=-]+`;

const API_KEY =
  String.raw`()(?:\bsk-[\w*-]{6,}` +
  String.raw`|\b(?:AIza|AKIA|ASIA|gh[opsru]_|github_pat_|gsk_|hf_|sk_|xai-|xox[abprs]-)[\w*-]{16,}` +
  String.raw`|\beyJ[\w.-]{20,}` +
  String.raw`|[0-9]{8,10}:AA[\w-]{30,})`;

// Group 1 of each pattern is the part that stays.
const PATTERNS = [
  new RegExp(URL_PASSWORD, "g"),
  new RegExp(NAMED_SECRET, "gi"),
  new RegExp(BEARER_TOKEN, "gi"),
  new RegExp(API_KEY, "g"),
];

/** Replace API keys, bearer tokens, URL passwords and named secrets with `[REDACTED]`. */
export function redact(text: string): string {
  return PATTERNS.reduce((masked, pattern) => masked.replace(pattern, `$1${MASK}`), text);
}
