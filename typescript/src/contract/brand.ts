/**
 * A program may load this package twice: as ESM and as CommonJS, or within a bundle and beside it.
 * A brand makes `instanceof` hold across the copies.
 */

export function brand(branded: { prototype: object }, name: string): void {
  const mark = Symbol.for(`run-terminal.${name}`);
  Object.defineProperty(branded.prototype, mark, { value: true });
  Object.defineProperty(branded, Symbol.hasInstance, {
    value(this: { prototype: object }, value: unknown) {
      const isOwn = Function.prototype[Symbol.hasInstance].call(this, value);
      // A user's subclass inherits this method, and must not match the whole family.
      return isOwn || (this === branded && mark in Object(value));
    },
  });
}

/** The ledger's method for supervisors, which may come from another copy of this package. */
export const CONNECT_SUPERVISOR = Symbol.for("run-terminal.line");
