/**
 * Names a provider's error by what it carries: its status, its body and its headers (ERROR rules).
 *
 * The error may be any package's, a framework's wrapper around one, or JSON from a stream. Each
 * package keeps the same few facts in places of its own, so all of those places are searched.
 */

export const LONGEST_WAIT_MS = 365 * 86_400_000;

const INNER = [
  ...["response", "body", "error", "details", "message"],
  ...["$metadata", "$response", "responseBody", "data", "lastError", "cause"],
];
const STATUSES = ["status_code", "status", "code", "statusCode", "httpStatusCode"];
const WORDS = ["error_code", "code", "type", "status", "name"];
const HEADERS = ["headers", "responseHeaders"];
const MOST_PLACES = 50;
const LONGEST_BODY = 100_000;
const MOST_CAUSES = 10;
const LOST_CONNECTION = new RegExp(
  "Connect|Timeout|Socket|^HTTPParser|^ERR_HTTP2|^UND_ERR_(?!INVALID)|" +
    "^E(CONN|PIPE|TIMEDOUT|NOTFOUND|AI_AGAIN|(HOST|NET)UNREACH)",
);
// Anthropic answers these with a 400 that has no word of its own.
const NO_CREDIT = /credit balance is too low|reached your specified (workspace )?API usage/;
const POLICY = /^(content_filter|moderation_blocked|.*(_policy|policy_?violation))$/;

// 409 is a lock that timed out, and 424 is how Bedrock says that the model behind it failed.
const CODE_OF_STATUS: Record<number, string> = {
  402: "quota_exhausted",
  408: "provider_error",
  409: "provider_error",
  424: "provider_error",
  429: "rate_limited",
};
const WORDS_OF_CODE = {
  quota_exhausted: `
    insufficient_quota credit_balance_exhausted billing_not_active billing_error
    organization_spend_limit_exceeded project_spend_limit_exceeded enforced_spend_limit_reached
    organization_usage_limit_exceeded usage_limit_exceeded servicequotaexceededexception`,
  rate_limited: `
    rate_limit_exceeded rate_limit_error resource_exhausted throttlingexception`,
  bad_request: `
    context_length_exceeded invalid_request_error invalid_request invalid_prompt
    request_too_large authentication_error permission_error not_found_error invalid_argument
    validationexception data_residency_mismatch
    invalid_image invalid_image_format invalid_base64_image invalid_image_url invalid_image_mode
    image_too_large image_too_small image_parse_error image_file_too_large image_file_not_found
    unsupported_image_media_type empty_image_file failed_to_download_image`,
  provider_error: `
    server_error api_error overloaded_error timeout_error`,
};
const CODE_OF_WORD = new Map(
  Object.entries(WORDS_OF_CODE).flatMap(([code, words]) =>
    Array.from(words.match(/\w+/g) ?? [], (word) => [word, code] as const),
  ),
);

export interface Complaint {
  status: number | undefined;
  /** Nothing, if nothing in the error tells of a provider's answer. */
  code: string | undefined;
  retryAfterMs?: number | undefined;
}

export function complaintIn(error: unknown): Complaint {
  const places = placesOf(error);
  const status = valuesOf(places, STATUSES).map(statusOf).find(Boolean);
  const words = textsOf(places, WORDS).map((word) => word.toLowerCase());
  const codes = words.flatMap((word) => CODE_OF_WORD.get(word) ?? []);
  const hasNoCredit = textsOf(places, ["message"]).some((text) => NO_CREDIT.test(text));
  if (status === 402 || codes.includes("quota_exhausted") || hasNoCredit) {
    return { status, code: "quota_exhausted" };
  }
  let code = status ? codeOfStatus(status) : codes[0];
  if ((code === "bad_request" || !status) && words.some((word) => POLICY.test(word))) {
    return { status, code: "content_filtered" };
  }
  const [advice] = status ? headerIn(places, "x-should-retry") : [];
  if (advice === "false" && code !== "bad_request") return { status, code: "provider_rejected" };
  if (advice === "true" && code === "bad_request") code = "provider_error";
  return { status, code, retryAfterMs: waitIn(places) };
}

/** An error with no status is a lost connection, or came within a stream. */
export function codeOfStatus(status: unknown): string {
  const isOurs = typeof status === "number" && status >= 400 && status < 500;
  return isOurs ? (CODE_OF_STATUS[status] ?? "bad_request") : "provider_error";
}

/** It carries a provider's answer, or it or a cause is a lost connection. */
export function cameFromTheNetwork(error: unknown): boolean {
  const chain = withCauses(error);
  const classes = valuesOf(chain, ["constructor"]);
  const marks = [...textsOf(chain, ["name", "code"]), ...textsOf(classes, ["name"])];
  return complaintIn(error).code !== undefined || marks.some((mark) => LOST_CONNECTION.test(mark));
}

export function withCauses(error: unknown): unknown[] {
  const chain = [error];
  for (const each of chain) {
    const cause = attempt(() => Object(each).cause);
    if (cause && chain.length < MOST_CAUSES) chain.push(cause);
  }
  return chain;
}

export function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined; // A getter or a proxy threw.
  }
}

/** The outermost come first. */
function placesOf(error: unknown): unknown[] {
  const found = [error];
  for (const place of found) {
    const inner = valuesOf([place], INNER).flatMap(parsed);
    const objects = inner.filter((each) => typeof each === "object" && each !== null);
    found.push(...objects.slice(0, MOST_PLACES - found.length));
  }
  return found;
}

function valuesOf(places: unknown[], names: string[]): unknown[] {
  return places.flatMap((place) => names.map((name) => attempt(() => Object(place)[name])));
}

function textsOf(places: unknown[], names: string[]): string[] {
  return valuesOf(places, names).filter((value) => typeof value === "string");
}

function parsed(body: unknown): unknown {
  const mayBeJson = typeof body === "string" && /^[{[]/.test(body) && body.length <= LONGEST_BODY;
  return mayBeJson ? attempt(() => JSON.parse(body)) : body;
}

function statusOf(value: unknown): number | undefined {
  const isPlain = typeof value === "number" || typeof value === "string";
  return isPlain && /^[45]\d\d$/.test(String(value)) ? Number(value) : undefined;
}

function headerIn(places: unknown[], name: string): string[] {
  return valuesOf(places, HEADERS)
    .map((all) => attempt(() => Object(all).get?.(name) ?? Object(all)[name]))
    .filter((value) => typeof value === "string");
}

function waitIn(places: unknown[]): number | undefined {
  const header = (name: string) => headerIn(places, name);
  for (const [given, pattern, milliseconds] of [
    [header("retry-after-ms"), /^\d{1,15}(\.\d+)?$/, 1],
    [header("retry-after"), /^\d{1,15}(\.\d+)?$/, 1000],
    [valuesOf(places, ["retryDelay"]), /^\d{1,15}(\.\d+)?s$/, 1000], // Google says it in the body.
  ] as const) {
    const text = given.find((each) => typeof each === "string" && pattern.test(each));
    if (text)
      return Math.min(Math.round(Number.parseFloat(String(text)) * milliseconds), LONGEST_WAIT_MS);
  }
  // A date is on the server's clock, so it is compared with the date of the server's answer.
  const wait = dateOf(header("retry-after")) - dateOf(header("date"));
  return wait > 0 ? Math.min(wait, LONGEST_WAIT_MS) : undefined;
}

function dateOf([text = ""]: string[]): number {
  const date = new Date(text);
  return date.toUTCString() === text ? date.getTime() : Number.NaN;
}
