/** Makes the exception that a case describes. */

import { RunFailedError } from "../index.js";
import type { Given } from "./serve.js";

class APIError extends Error {
  status = undefined;
  headers = undefined;
  requestID = undefined;
  error = undefined;
}

const FAMILIES: Given = { declared: RunFailedError, provider: APIError };

export function buildException({ type, message = "", family, members, ...rest }: Given): Error {
  const fields = { ...rest, cause: rest.cause && buildException(rest.cause) };
  if (family === "cancellation" && type === "AbortError") {
    // Like the platform's own, this one is told only by its name.
    return Object.assign(new Error(message), fields, { name: type });
  }
  // Like the errors of many libraries, this one has a class of its own but the name "Error".
  const Base: Given = members ? AggregateError : (FAMILIES[family] ?? Error);
  const Named: Given = Object.defineProperty(class extends Base {}, "name", { value: type });
  const error = members ? new Named(members.map(buildException), message) : new Named(message);
  return Object.assign(error, fields, { name: "Error" }, family === "os" && { syscall: "read" });
}
