export { createServer } from "./create-server.ts";
export { type Caller, useDoor } from "./door.ts";
export { inert } from "./inert.ts";
export * from "./invite-access.ts";
export { LOOPBACK, listen, localUrl, publicUrl } from "./listen.ts";
export { SYNC_PATH, useSyncRoute } from "./sync-route.ts";
export { bearerToken, newToken, sameToken, TOKEN_PREFIX, unauthorized } from "./tokens.ts";
