import { connect, type Socket } from "node:net";
import type { HttpReply, HttpRequest } from "./transport.ts";

/** Well within the time for which the daemon keeps an idle connection. */
const KEEP_FOR = 30_000;
const MAX_IDLE = 8;
const URL_PARTS = /^http:\/\/([^/?#]+)([^#]*)/;
/** What a request line may hold as it is. */
const PLAIN_TARGET = /^\/[!-~]*$/;

/** By host and port. They do not keep the process alive. */
const idle = new Map<string, Line[]>();

/**
 * Requests on bare sockets that stay open. `node:http` would be a third of a checkpoint's whole time, and loading it a
 * good part of a command's. It reads only replies that state their length, and gives each whole.
 */
export async function socketTransport({ method, url, headers, body = "", signal }: HttpRequest): Promise<HttpReply> {
  signal?.throwIfAborted();
  const [, host, target = ""] = URL_PARTS.exec(url) ?? [];
  if (host === undefined) throw new TypeError("its address does not start with http://");
  let head = `${method} ${PLAIN_TARGET.test(target) ? target : encodeTarget(url)} HTTP/1.1\r\nhost: ${host}\r\n`;
  for (const name in headers) {
    if (/[^\t -~]/.test(headers[name] ?? "")) throw new TypeError(`the header ${name} is not plain text`);
    head += `${name}: ${headers[name]}\r\n`;
  }
  const line = idle.get(host)?.pop() ?? new Line(host);
  return await line.send(`${head}content-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`, signal);
}

function encodeTarget(url: string): string {
  const { pathname, search } = new URL(url);
  return pathname + search;
}

interface Awaited {
  resolve(reply: HttpReply): void;
  reject(error: unknown): void;
  chunks: Buffer[];
  received: number;
  /** Known once the reply's head has come. */
  head?: { status: number; start: number; end: number; closes: boolean };
}

/** One connection, which carries one request at a time. */
class Line {
  readonly #host: string;
  readonly #socket: Socket;
  #awaited: Awaited | undefined;
  #expiry: NodeJS.Timeout | undefined;

  constructor(host: string) {
    const { hostname, port } = new URL(`http://${host}`);
    this.#host = host;
    this.#socket = connect({ host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || 80), noDelay: true })
      .on("data", (chunk: Buffer) => {
        try {
          this.#take(chunk);
        } catch (error) {
          this.#end(error);
        }
      })
      .on("error", (error) => this.#end(error))
      .on("end", () => this.#end(new Error("the connection closed before a reply")));
  }

  send(request: string, signal?: AbortSignal): Promise<HttpReply> {
    this.#socket.ref().write(request);
    const reply = new Promise<HttpReply>((resolve, reject) => {
      this.#awaited = { resolve, reject, chunks: [], received: 0 };
    });
    if (!signal) return reply;
    const abort = (): void => void (this.#awaited && this.#end(signal.reason));
    signal.addEventListener("abort", abort);
    return reply.finally(() => signal.removeEventListener("abort", abort));
  }

  #take(chunk: Buffer): void {
    const awaited = this.#awaited;
    if (!awaited) throw new Error("nothing was asked");
    awaited.chunks.push(chunk);
    awaited.received += chunk.length;
    const joined = (): Buffer => (awaited.chunks.length === 1 ? chunk : Buffer.concat(awaited.chunks));
    awaited.head ??= headOf(joined());
    const { head } = awaited;
    if (!head || awaited.received < head.end) return;
    this.#awaited = undefined;
    awaited.resolve({ status: head.status, body: joined().subarray(head.start, head.end) });
    if (head.closes || idle.get(this.#host)?.length === MAX_IDLE) this.#end(undefined);
    else this.#rest();
  }

  #rest(): void {
    idle.set(this.#host, [...(idle.get(this.#host) ?? []), this]);
    this.#socket.unref();
    if (this.#expiry) this.#expiry.refresh();
    else this.#expiry = setTimeout(() => this.#awaited ?? this.#end(undefined), KEEP_FOR).unref();
  }

  #end(error: unknown): void {
    const others = idle.get(this.#host)?.filter((line) => line !== this) ?? [];
    if (others.length > 0) idle.set(this.#host, others);
    else idle.delete(this.#host);
    clearTimeout(this.#expiry);
    this.#socket.destroy();
    this.#awaited?.reject(error);
    this.#awaited = undefined;
  }
}

/** `undefined` until all of the head has come. */
function headOf(bytes: Buffer): Awaited["head"] {
  const start = bytes.indexOf("\r\n\r\n") + 4;
  if (start < 4) return undefined;
  const text = bytes.toString("latin1", 0, start);
  const length = /^content-length: *(\d+)/im.exec(text)?.[1];
  if (!text.startsWith("HTTP/1.") || length === undefined) throw new TypeError("what answers there is something else");
  const closes = /^connection: *close/im.test(text);
  return { status: Number(text.slice(9, 12)), start, end: start + Number(length), closes };
}
