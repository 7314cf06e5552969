import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { createServer as createTlsServer } from "node:tls";
import { onTestFinished } from "vitest";
import type { AtEnd } from "../support/files.ts";

/** Listens on loopback until the test ends, and gives the port. */
export async function listening(server: Server, atEnd: AtEnd = onTestFinished) {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  atEnd(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return (server.address() as AddressInfo).port;
}

/** Stands between a daemon and its peers: counts their bytes, and holds back or cuts their connections. */
export class Wire {
  url = "";
  /** Bytes from the daemon, and to it. */
  down = 0;
  up = 0;
  /** Once `down` has reached this, nothing more comes from the daemon. */
  limit = Number.POSITIVE_INFINITY;
  /** If set, it gets each new connection in the daemon's place. */
  intercept: ((socket: Socket) => void) | undefined;
  /** When each connection came, by `performance.now()`. */
  readonly attempts: number[] = [];
  readonly #sockets = new Set<Socket>();
  /** What a stall is holding back. */
  #held: (() => void)[] | undefined;

  static async to(daemon: { url: string }, tls?: { key: string; cert: string }, atEnd?: AtEnd) {
    const wire = new Wire();
    const accept = (socket: Socket) => wire.#accept(socket, Number(new URL(daemon.url).port));
    const port = await listening(tls ? createTlsServer(tls, accept) : createServer(accept), atEnd);
    wire.url = `${tls ? "https" : "http"}://127.0.0.1:${port}`;
    return wire;
  }

  get isFull() {
    return this.down >= this.limit;
  }

  /** Holds back all bytes, both ways, until the function that it gives is called. */
  stall() {
    const held: (() => void)[] = [];
    this.#held = held;
    return () => {
      this.#held = undefined;
      for (const pass of held) pass();
    };
  }

  /** Ends every connection. New ones have no limit. */
  cut() {
    for (const socket of this.#sockets) socket.destroy();
    this.#sockets.clear();
    this.limit = Number.POSITIVE_INFINITY;
  }

  #accept(near: Socket, port: number) {
    this.attempts.push(performance.now());
    this.#sockets.add(near.setNoDelay().on("error", () => {}));
    if (this.intercept) return this.intercept(near);
    const far = connect({ port, host: "127.0.0.1", noDelay: true }).on("error", () => {});
    const inTurn = (pass: () => void) => (this.#held ? this.#held.push(pass) : pass());
    near.on("close", () => inTurn(() => far.destroy()));
    far.on("close", () => inTurn(() => near.end()));
    near.on("data", (data) => {
      this.up += data.length;
      inTurn(() => far.write(data));
    });
    far.on("data", (data) => {
      if (this.isFull) return;
      this.down += data.length;
      inTurn(() => near.write(data));
    });
  }
}
