/** The adapter's side of the protocol: one JSON line in, one JSON line out. */

import { createInterface } from "node:readline";

// biome-ignore lint/suspicious/noExplicitAny: inputs reach the SDK unchecked, to test its checks.
export type Given = any;
export type Operation = (given: Given) => unknown;
export type Answer =
  { result: unknown } | { error: { code: string; field: string | null; message: string } };

export function pick(row: Given, keys: string[]): object {
  return Object.fromEntries(keys.map((key) => [key, row[key]]));
}

export function camelKeys(row: object): Given {
  const camel = (name: string) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(row).map(([name, value]) => [camel(name), value]));
}

export async function answer(operation: Operation, given: Given): Promise<Answer> {
  try {
    return { result: (await operation(given)) ?? null };
  } catch (thrown) {
    const { name, code = name, field = null, message } = thrown as Given;
    return { error: { code, field, message } };
  }
}

export async function serve(hello: object, operations: Record<string, Operation>): Promise<void> {
  console.log(JSON.stringify({ protocol: 1, ...hello }));
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, op, input } = JSON.parse(line);
    console.log(JSON.stringify({ id, ...(await answer(operations[op] as Operation, input)) }));
  }
}
