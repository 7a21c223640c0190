/**
 * Effects are put off to the end of the outermost turn and carried out in order, so a signal reaches
 * a tree of any depth without recursion. No user's code and no I/O runs within a turn.
 */

const waiting: (() => void)[] = [];
let isInTurn = false;

export function inTurn<T>(action: () => T): T {
  if (isInTurn) return action();
  isInTurn = true;
  try {
    return action();
  } finally {
    endTurn();
  }
}

export function putOff(effect: () => void): void {
  waiting.push(effect);
}

function endTurn(): void {
  try {
    for (const effect of waiting) effect(); // The list may grow meanwhile.
  } finally {
    waiting.length = 0;
    isInTurn = false;
  }
}
