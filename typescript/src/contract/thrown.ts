/** What a thrown value says about a run (OUTCOME-5 to OUTCOME-9). Anything can be thrown. */

export type ThrownReason = "hard_timeout" | "cancelled" | "aborted" | "failed";

// An abort in JavaScript is a cancel, which is why those two names come before the `abort` rule.
const NAME_RULES: readonly [ThrownReason, RegExp][] = [
  ["hard_timeout", /hardtimeout|runtimeout|budgettimeout/i],
  ["cancelled", /supersed|interrupt|cancelled|^AbortError$|^APIUserAbortError$/i],
  ["aborted", /abort|drain|shutdown/i],
];

export function reasonOf(thrown: unknown): ThrownReason {
  if (textAt(thrown, "syscall")) return "failed"; // ECONNABORTED is a lost request, not a shutdown.
  const names = namesOf(thrown);
  const rule = NAME_RULES.find(([, pattern]) => names.some((name) => pattern.test(name)));
  return rule?.[0] ?? "failed";
}

export function messageOf(thrown: unknown): string {
  if (Object(thrown) !== thrown) return String(thrown) || "Error";
  const specificName = namesOf(thrown).find((name) => name !== "Error");
  return textAt(thrown, "message") || specificName || "Error";
}

/** Some libraries leave `name` as "Error", and a DOMException's class says nothing: read both. */
function namesOf(thrown: unknown): string[] {
  const names = [textAt(thrown, "name"), textAt(thrown, "constructor", "name")];
  return names.filter((name): name is string => Boolean(name));
}

function textAt(thrown: unknown, ...path: string[]): string | undefined {
  try {
    const value = path.reduce((owner, key) => Object(owner)[key], thrown);
    return typeof value === "string" ? value : undefined;
  } catch {
    return undefined; // A getter or a proxy threw.
  }
}
