/** Says where a user's files may be. A framework or a provider fetches them from its own network. */

import { ContractError } from "../contract/errors.js";
import type { Post } from "../screen/client.js";

const ORIGIN = /^https?:\/\/[^\s/\\?#@*]+$/;
const ORIGINS = 'a list of origins with no path, such as "https://files.example.com"';
const A_FILES_URL = "a data URL, or one at an origin that this server takes files from";

export function checkOrigins(field: string, origins: unknown): string[] {
  const isOrigin = (each: unknown) => typeof each === "string" && ORIGIN.test(each);
  if (Array.isArray(origins) && origins.every(isOrigin)) return [...origins];
  throw new ContractError("not_a_list", field, origins, ORIGINS);
}

export function checkFiles(post: Post, origins: string[]): void {
  const starts = ["data:", ...origins.map((origin) => `${origin}/`)];
  for (const [at, { type, url }] of (post.parts ?? []).entries()) {
    if (type === "file" && !starts.some((start) => url.startsWith(start))) {
      throw new ContractError("not_a_message", `input[${at}].url`, url, A_FILES_URL);
    }
  }
}
