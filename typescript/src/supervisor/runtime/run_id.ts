/**
 * Run ids of 32 hex digits. An id must be unique, not secret. The time comes first, so
 * that the runs of one moment share the pages of a ledger's index.
 */

const RANDOM_LENGTH = 20;
const DIGITS = new TextEncoder().encode("0123456789abcdef");

// Drawn in bulk: making a UUID for each run would be the dearest step in supervising it.
let unused = "";
let [madeAt, time] = [0, ""];

export function newRunId(): string {
  const now = Date.now();
  if (now !== madeAt) [madeAt, time] = [now, now.toString(16).padStart(12, "0")];
  unused ||= randomDigits(RANDOM_LENGTH * 64);
  const id = time + unused.slice(0, RANDOM_LENGTH);
  unused = unused.slice(RANDOM_LENGTH);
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
