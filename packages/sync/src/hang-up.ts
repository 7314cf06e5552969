import type { WebSocket } from "ws";

const GRACE = 500;

/** Closes a socket soon. A peer that never answers the close would hold it, and a stopping daemon, for half a minute. */
export function hangUp(socket: WebSocket, code?: number): void {
  socket.resume();
  socket.close(code);
  setTimeout(() => socket.terminate(), GRACE).unref();
}
