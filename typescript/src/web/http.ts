/** Reads a request's body within its limit, and says what went wrong with a request. */

import { ContractError } from "../contract/errors.js";
import { KeyBusyError, LedgerError } from "../ledger/errors.js";
import { isOutage } from "../ledger/outages.js";
import { DrainingError } from "../supervisor/errors.js";
import type { Warn } from "../supervisor/runtime/log.js";

export const MAX_BODY = 64_000_000; // Bytes. By default, a client posts the whole chat with all its files.

const STATUSES: Record<string, number> = {
  forbidden: 403,
  not_found: 404,
  wrong_method: 405,
  not_resumable: 409,
  not_replaceable: 409,
  already_started: 409,
  too_large: 413,
  too_many_inputs: 413,
  wrong_content_type: 415,
  not_registered: 500,
};

/** An empty body counts as an empty object. */
export async function readBody(request: Request, limit: number): Promise<unknown> {
  const tooLarge = () => new ContractError("too_large", "body", "more", `at most ${limit} bytes`);
  if (Number(request.headers.get("content-length")) > limit) throw tooLarge();
  const [type, reader] = [request.headers.get("content-type") ?? "", request.body?.getReader()];
  // Any site can post another type, or nothing, with the user's cookies. For JSON it needs CORS.
  const isJson = type.split(";")[0]?.trim().toLowerCase() === "application/json";
  const wrongType = () =>
    new ContractError("wrong_content_type", "content-type", type, "application/json");
  if (!isJson && isFromAnotherOrigin(request)) throw wrongType();
  const pieces: Uint8Array[] = [];
  let length = 0;
  for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
    length += read.value.length;
    if (length && !isJson) throw wrongType();
    if (length > limit) throw tooLarge();
    pieces.push(read.value);
  }
  const body = Buffer.concat(pieces);
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(body) || "{}");
  } catch {
    throw new ContractError("not_json", "body", body.toString("utf8", 0, 100), "JSON in UTF-8");
  }
}

/** Over plain HTTP a browser sends only `Origin`, and other clients send neither header. */
function isFromAnotherOrigin({ headers, url }: Request): boolean {
  const [site, origin] = [headers.get("sec-fetch-site"), headers.get("origin")];
  if (site) return site !== "same-origin";
  const hosts = [headers.get("host") ?? new URL(url).host, headers.get("x-forwarded-host")];
  return origin !== null && !hosts.includes(origin.split("://")[1] ?? "");
}

export function asJson(value: unknown, status = 200): Response {
  const headers = {
    "content-type": "application/json",
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
  };
  return new Response(JSON.stringify(value), { status, headers });
}

/** Only a client's own mistake is told in full. */
export function refusal(error: unknown, warn: Warn): Response {
  const { code, message } = Object(error);
  const status = STATUSES[code] ?? 400;
  if (error instanceof ContractError && status < 500) return asJson({ code, message }, status);
  if (error instanceof KeyBusyError) return asJson({ code, message: "A reply is under way." }, 409);
  if (error instanceof DrainingError) {
    return asJson({ code, message: "The server is shutting down." }, 503);
  }
  warn("a chat's request failed", { error });
  if (error instanceof LedgerError && (isOutage(error) || code === "closed")) {
    return asJson({ code: "unavailable", message: "The chat cannot be reached." }, 503);
  }
  return asJson({ code: "failed", message: "The request failed." }, 500);
}
