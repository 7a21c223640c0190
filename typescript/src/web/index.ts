/** `run-terminal/web`: a chat's back end, as a function from a `Request` to a `Response`. */

export { type ChatRoutesOptions, chatRoutes } from "./routes.js";
