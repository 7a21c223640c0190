/**
 * Effects are put off to the end of the outermost dispatch and carried out in order, so a signal
 * reaches a tree of any depth without recursion. No user's code and no I/O runs within it.
 */

const waiting: (() => void)[] = [];
let isDispatching = false;

export function dispatch<T>(action: () => T): T {
  if (isDispatching) return action();
  isDispatching = true;
  try {
    return action();
  } finally {
    carryOutEffects();
  }
}

export function putOff(effect: () => void): void {
  waiting.push(effect);
}

function carryOutEffects(): void {
  try {
    for (const effect of waiting) effect(); // The list may grow meanwhile.
  } finally {
    waiting.length = 0;
    isDispatching = false;
  }
}
