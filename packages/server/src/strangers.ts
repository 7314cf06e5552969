import type { Server, Socket } from "node:net";
import { LIMITS } from "@respool/model";

/** Milliseconds in which any client has sent its first request, even one of hundreds that connect at once. */
const GRACE = 3000;

/** Connections that have shown no valid token. The oldest are closed, so that they cannot use up the descriptors. */
export class Strangers {
  /** When each came, oldest first. */
  readonly #since = new Map<Socket, number>();
  #sweep: NodeJS.Timeout | undefined;

  constructor(server: Server) {
    server.on("connection", (socket) => {
      this.#since.set(socket, performance.now());
      socket.once("close", () => this.#since.delete(socket));
      this.#sweepSoon();
    });
  }

  admit(socket: Socket): void {
    this.#since.delete(socket);
  }

  #sweepSoon(): void {
    if (this.#since.size <= LIMITS.strangers) return;
    // Timers run before sockets are read, so after a busy spell it must first hear the requests that have come.
    this.#sweep ??= setTimeout(() => setImmediate(() => this.#closeOldest()), GRACE / 3).unref();
  }

  #closeOldest(): void {
    this.#sweep = undefined;
    for (const [socket, since] of this.#since) {
      if (this.#since.size <= LIMITS.strangers || performance.now() - since < GRACE) break;
      this.#since.delete(socket);
      socket.destroy();
    }
    this.#sweepSoon();
  }
}
