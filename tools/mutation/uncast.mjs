// Drops each `as Type` from the given files. Stryker takes all of such an expression for a type,
// and so would leave every `as const` table alone.

import { readFileSync, writeFileSync } from "node:fs";
import ts from "typescript";

function* casts(node) {
  for (const child of node.getChildren()) yield* casts(child);
  if (ts.isAsExpression(node)) yield node;
}

for (const file of process.argv.slice(2)) {
  let text = readFileSync(file, "utf8");
  const tree = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true);
  // From the end, so that the places of the others hold.
  for (const cast of [...casts(tree)].reverse()) {
    text = text.slice(0, cast.expression.end) + text.slice(cast.end);
  }
  writeFileSync(file, text);
}
