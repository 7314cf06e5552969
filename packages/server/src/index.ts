export { createServer } from "./create-server.ts";
export { SYNC_PATH, useSyncRoute } from "./sync-route.ts";
export { bearerToken, newToken, sameToken, unauthorized } from "./tokens.ts";
