export { createServer } from "./create-server.ts";
export { bearerToken, newToken, sameToken, unauthorized } from "./tokens.ts";
