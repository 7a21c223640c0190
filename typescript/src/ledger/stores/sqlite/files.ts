/** A SQLite database's files, seen from outside. To open and close one would drop SQLite's locks. */

import { accessSync, chmodSync, constants, realpathSync, statSync } from "node:fs";
import { storeFailure } from "../../errors.js";

/** Which file each path led to when it was opened. */
export type Identities = [path: string, identity: string][];

export function identify(...paths: string[]): Identities {
  return paths.flatMap((path): Identities => {
    const identity = identityOf(path);
    return identity ? [[path, identity]] : [];
  });
}

/** SQLite would go on writing to a file that nobody can find again. */
export function checkInPlace(place: string, identities: Identities): void {
  for (const [path, identity] of identities) {
    if ((identityOf(path) ?? identity) !== identity) {
      const problem = `${path} was deleted, moved or replaced while the ledger was open`;
      throw storeFailure(place, "unreachable", problem);
    }
  }
}

export function sideFiles(path: string): [wal: string, shm: string] {
  const real = may(path, constants.F_OK) ? realpathSync(path) : path;
  return [`${real}-wal`, `${real}-shm`];
}

export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** SQLite gives them the database's mode, and leaves them behind while that is read-only. */
export function unlockSideFiles(path: string): void {
  for (const side of sideFiles(path)) {
    try {
      if (may(path, constants.W_OK) && !may(side, constants.W_OK))
        chmodSync(side, statSync(path).mode);
    } catch {} // It is missing, or another user's.
  }
}

export function may(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

/** Empty for a missing file, and `undefined` where a process may no longer look. */
function identityOf(path: string): string | undefined {
  try {
    const { dev, ino } = statSync(path);
    return `${dev} ${ino}`;
  } catch (error) {
    return ["ENOENT", "ENOTDIR"].includes(Object(error).code) ? "" : undefined;
  }
}
