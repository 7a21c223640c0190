/**
 * Masks secrets in error text (REDACT rules).
 *
 * Every pattern starts at a fixed word and either succeeds or fails before the next place where it
 * could start again, which keeps the time linear in the text.
 */

export const MASK = "[REDACTED]";

const URL_PASSWORD = String.raw`(://[^\x00-\x20:/"]*:)[^\x00-\x20/"]+(?=@)`;
// Digits that a path follows are a port. The bound keeps many URLs in one word linear.
const URL_PASSWORD_WITH_SLASH = String.raw`(://[^\x00-\x20:/"\[]*:)(?![0-9]+[/?#]|\[REDACTED\])[^\x00-\x20"]{1,256}(?=@)`;
const WEBHOOK = String.raw`(/(?:hooks?|webhooks?|webhookb2)/|hooks\.slack\.com/[a-z]+/)[\w/@-]{20,}`;

const QUOTE = String.raw`(?:\\?["'])`;
const KEY_NAME =
  "(?:api|access|secret|private|account|subscription|auth|master|signing|encryption)[ _-]?key";
const SECRET_NAME =
  `(?:${KEY_NAME}(?: provided)?|secret|token|password|passwd|passphrase|authorization)` +
  String.raw`${QUOTE}?[ \t]*(?:=>|[=:])|(?<![a-z0-9])(?:key|pwd|sig|signature)=` +
  String.raw`|(?:-key|authorization)${QUOTE},(?=[ \t]*b?${QUOTE})`;
// The quote that opens a value decides where it ends: \"…\", "…", '…' or none.
const SECRET_VALUE =
  String.raw`(?<=\\")[^"\\\n]+` +
  String.raw`|(?<=[^\\]")(?!")[^"\\\n]*(?:\\[^\n][^"\\\n]*)*` +
  String.raw`|(?<=')[^'\n]+` +
  String.raw`|(?<!["'])(?![bru]?${QUOTE}|\[REDACTED\]|(?<==)>)` +
  String.raw`(?:(?:basic|bearer|bot) +)?[^\x00-\x20"'&,;]+`;
const NAMED_SECRET = String.raw`((?:${SECRET_NAME})[ \t]*(?:[bru]?${QUOTE})?)(?:${SECRET_VALUE})`;
const AUTHORIZATION = String.raw`(authorization[ \t]*[=:][ \t]*)[a-z][a-z0-9-]{0,19} +[^\x00-\x20"'&,;]+`;

const BEARER_TOKEN = String.raw`(\bbearer[ \t]+)[a-z0-9._~+/=-]+`;

const KEY_PREFIX =
  "AIza|AKIA|ASIA|gh[opsru]_|github_pat_|glpat-|gsk_|hf_|[rs]k_|whsec_|xai-|xapp-|xox[abceprs]-" +
  "|csk-|fw_|lsv2_|nvapi-|pcsk_|pplx-|r8_|tgp_v1_|tvly-";
const API_KEY =
  String.raw`()(?:\bsk-[\w*-]{6,}` +
  String.raw`|\b(?:${KEY_PREFIX})[\w*-]{16,}` +
  String.raw`|\b(?:ABSK|bedrock-api-key-)[\w+/=]{16,}` +
  String.raw`|\b(?:eyJ|ya29\.)[\w.-]{20,}` +
  String.raw`|[0-9]{8,10}:AA[\w-]{30,})`;

// Group 1 of each pattern is the part that stays.
const PATTERNS = [
  new RegExp(URL_PASSWORD, "g"),
  new RegExp(URL_PASSWORD_WITH_SLASH, "gu"),
  new RegExp(WEBHOOK, "g"),
  new RegExp(AUTHORIZATION, "gi"),
  new RegExp(NAMED_SECRET, "gi"),
  new RegExp(BEARER_TOKEN, "gi"),
  new RegExp(API_KEY, "g"),
];

/** Replace API keys, bearer tokens, URL passwords and named secrets with `[REDACTED]`. */
export function redact(text: string): string {
  return PATTERNS.reduce((masked, pattern) => masked.replace(pattern, `$1${MASK}`), text);
}
