import { connect } from "node:net";
import type { HttpReply, HttpRequest } from "./transport.ts";

/**
 * One request to the daemon on a bare socket. Loading `node:http` would be a good part of a hook's whole cost.
 * HTTP/1.0 keeps the reply simple: it is never chunked, and ends when the connection does.
 */
export function socketTransport({ method, url, headers, body = "", signal }: HttpRequest): Promise<HttpReply> {
  const { host, hostname, port, pathname, search } = new URL(url);
  const fields = Object.entries({ ...headers, host, "content-length": Buffer.byteLength(body) });
  const head = [`${method} ${pathname}${search} HTTP/1.0`, ...fields.map(([name, value]) => `${name}: ${value}`)];
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    connect({ host: hostname.replace(/^\[|\]$/g, ""), port: Number(port), signal })
      .on("data", (chunk: Buffer) => chunks.push(chunk))
      .on("error", reject)
      .on("end", () => {
        const reply = Buffer.concat(chunks);
        const start = reply.indexOf("\r\n\r\n");
        if (start < 0) reject(new Error("the connection closed before a reply"));
        else resolve({ status: Number(reply.toString("latin1", 9, 12)), body: whole(reply.subarray(start + 4)) });
      })
      .write(`${head.join("\r\n")}\r\n\r\n${body}`);
  });
}

async function* whole(bytes: Buffer): AsyncGenerator<Uint8Array> {
  yield bytes;
}
