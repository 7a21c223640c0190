/** JSON Patch (RFC 6902), with which AG-UI changes an activity. */

import { sameJson } from "../contract/json_value.js";
import type { Json } from "./client.js";

/** A copy. It throws if the patch does not fit. */
export function patched(document: Json, patch: Json[]): Json {
  const root = { "": structuredClone(document) };
  for (const { op, path, from, value: given } of patch) {
    const value = op === "move" || op === "copy" ? read(placeOf(root, from)) : given;
    if (op === "move") remove(placeOf(root, from));
    const [owner, key] = placeOf(root, path);
    if (op === "remove" || op === "replace") remove([owner, key]);
    if (["add", "replace", "move", "copy"].includes(op)) {
      check(value !== undefined && (!Array.isArray(owner) || Number(key) <= owner.length));
      if (Array.isArray(owner)) owner.splice(Number(key), 0, structuredClone(value));
      else owner[key] = structuredClone(value);
    } else check(op === "remove" || (op === "test" && sameJson(read([owner, key]), value)));
  }
  return root[""];
}

type Place = [owner: Json, key: string];

function placeOf(root: Json, pointer: string): Place {
  let place: Place = [[root], "0"];
  for (const name of pointer.split("/")) {
    const [owner, key] = [read(place), name.replaceAll("~1", "/").replaceAll("~0", "~")];
    check(key !== "__proto__");
    place = [owner, Array.isArray(owner) && key === "-" ? String(owner.length) : key];
  }
  return place;
}

function read([owner, key]: Place): Json {
  check(Object.hasOwn(owner, key));
  return owner[key];
}

function remove([owner, key]: Place): void {
  read([owner, key]);
  if (Array.isArray(owner)) owner.splice(Number(key), 1);
  else delete owner[key];
}

function check(fits: boolean): void {
  if (!fits) throw new RangeError("the patch does not fit");
}
