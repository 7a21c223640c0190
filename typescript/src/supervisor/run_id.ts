/** Random run ids of 32 hex digits, as in Python. An id must be unique, not secret. */

const LENGTH = 32;
const DIGITS = new TextEncoder().encode("0123456789abcdef");

// Drawn in bulk: making a UUID for each run would be the dearest step in supervising it.
let unused = "";

export function newRunId(): string {
  unused ||= randomDigits(LENGTH * 64);
  const id = unused.slice(0, LENGTH);
  unused = unused.slice(LENGTH);
  return id;
}

function randomDigits(count: number): string {
  const { crypto } = globalThis as { crypto?: { getRandomValues(into: Uint8Array): Uint8Array } };
  const empty = new Uint8Array(count);
  // Node 18 has no global `crypto`.
  const bytes = crypto?.getRandomValues(empty) ?? empty.map(() => Math.random() * 256);
  for (let at = 0; at < count; at++) bytes[at] = DIGITS[(bytes[at] as number) & 15] as number;
  return new TextDecoder().decode(bytes);
}
