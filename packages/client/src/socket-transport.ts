import { connect, type Socket } from "node:net";
import type { HttpReply, Transport } from "./transport.ts";

/**
 * Requests to one daemon, one at a time, on a bare socket that stays open until the process ends. Loading `node:http`,
 * or closing a socket, would be a good part of a hook's whole cost. It reads only replies that state their length.
 */
export function socketTransport(): Transport {
  let socket: Socket | undefined;
  return ({ method, url, headers, body = "", signal }) => {
    const { host, hostname, port, pathname, search } = new URL(url);
    const fields = Object.entries({ ...headers, host, "content-length": Buffer.byteLength(body) });
    const head = [`${method} ${pathname}${search} HTTP/1.1`, ...fields.map(([name, value]) => `${name}: ${value}`)];
    socket ??= connect({ host: hostname.replace(/^\[|\]$/g, ""), port: Number(port) });
    const open = socket.removeAllListeners("data");
    signal?.addEventListener("abort", () => open.destroy(signal.reason as Error));
    return new Promise((resolve, reject) => {
      let received = Buffer.alloc(0);
      open
        .on("data", (chunk: Buffer) => {
          received = Buffer.concat([received, chunk]);
          const reply = replyIn(received);
          if (reply) resolve(reply);
        })
        .on("error", reject)
        .on("close", () => reject(new Error("the connection closed before a reply")))
        .write(`${head.join("\r\n")}\r\n\r\n${body}`);
    });
  };
}

/** `undefined` until all of it has come. */
function replyIn(bytes: Buffer): HttpReply | undefined {
  const start = bytes.indexOf("\r\n\r\n") + 4;
  const head = bytes.toString("latin1", 0, start);
  if (start < 4 || bytes.length - start < Number(/^content-length: *(\d+)/im.exec(head)?.[1] ?? 0)) return undefined;
  return { status: Number(head.slice(9, 12)), body: whole(bytes.subarray(start)) };
}

async function* whole(bytes: Buffer): AsyncGenerator<Uint8Array> {
  yield bytes;
}
