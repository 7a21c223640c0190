/** Makes the exception that a case describes. */

import { RunFailedError } from "../index.js";
import type { Given } from "./serve.js";

class APIError extends Error {
  status = undefined;
  headers = undefined;
  requestID = undefined;
  error = undefined;
}

class BedrockError extends Error {
  static shapeId = "com.amazonaws.bedrockruntime#";
}

const FAMILIES: Given = {
  declared: RunFailedError,
  provider: APIError,
  anthropic: APIError,
  bedrock: BedrockError,
};

/** Where the family's client keeps what it was sent. */
function fieldsOf(family: string, type: string, message: string, sent: Given): object {
  const { status, headers } = sent;
  switch (family) {
    case "google":
      return { name: "ApiError", status, message: JSON.stringify({ error: { message } }) };
    case "ollama":
      return { name: "ResponseError", error: message, status_code: status };
    case "bedrock":
      return { name: type, $metadata: { httpStatusCode: status }, $response: { headers } };
    default:
      return { ...sent, name: "Error", ...(family === "os" && { syscall: "read" }) };
  }
}

export function buildException({ type, message = "", family, members, ...rest }: Given): Error {
  const cause = rest.cause && buildException(rest.cause);
  if (family === "cancellation" && type === "AbortError") {
    // Like the platform's own, this one is told only by its name.
    return Object.assign(new Error(message), rest, { cause, name: type });
  }
  // Like the errors of many libraries, this one has a class of its own but the name "Error".
  const Base: Given = members ? AggregateError : (FAMILIES[family] ?? Error);
  const Named: Given = Object.defineProperty(class extends Base {}, "name", { value: type });
  const error = members ? new Named(members.map(buildException), message) : new Named(message);
  return Object.assign(error, fieldsOf(family, type, message, rest), { cause });
}
