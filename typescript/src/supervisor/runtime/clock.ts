/** Monotonic time and timers, which tests can replace. */

export type Cancel = () => void;

export interface Clock {
  now(): number;
  /** Calls back once, after this many milliseconds. Without `ref`, the process may exit first. */
  after(delayMs: number, callback: () => void, options?: { ref: boolean }): Cancel;
}

// `setTimeout` fires at once for any delay above this.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => performance.now(),
  after(delayMs, callback, options) {
    let timer: ReturnType<typeof setTimeout>;
    const wait = (left: number) => {
      const next = left > LONGEST_TIMER_MS ? () => wait(left - LONGEST_TIMER_MS) : callback;
      timer = setTimeout(next, Math.max(0, Math.min(Math.ceil(left), LONGEST_TIMER_MS)));
      if (options?.ref === false) timer.unref?.();
    };
    wait(delayMs);
    return () => clearTimeout(timer);
  },
};

/** Waits for a promise that never rejects, and tells whether it settled within this time. */
export function within(clock: Clock, limitMs: number, awaited: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const cancel = clock.after(limitMs, () => resolve(false));
    void awaited.then(cancel).then(() => resolve(true));
  });
}
