import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { createServer as createTlsServer } from "node:tls";
import { onTestFinished } from "vitest";

/** Listens on loopback until the test ends, and gives the port. */
export async function listening(server: Server) {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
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

  static async to(daemon: { url: string }, tls?: { key: string; cert: string }) {
    const wire = new Wire();
    const accept = (socket: Socket) => wire.#accept(socket, Number(new URL(daemon.url).port));
    const port = await listening(tls ? createTlsServer(tls, accept) : createServer(accept));
    wire.url = `${tls ? "https" : "http"}://127.0.0.1:${port}`;
    return wire;
  }

  get isFull() {
    return this.down >= this.limit;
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
    near.on("close", () => far.destroy());
    far.on("close", () => near.end());
    near.on("data", (data) => {
      this.up += data.length;
      far.write(data);
    });
    far.on("data", (data) => {
      if (this.isFull) return;
      this.down += data.length;
      near.write(data);
    });
  }
}
