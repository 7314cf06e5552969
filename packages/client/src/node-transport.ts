import { socketTransport } from "./socket-transport.ts";
import type { HttpReply, HttpRequest } from "./transport.ts";

/** Unlike `fetch` it costs a command no start-up time, and it waits as long as the work takes. */
export function nodeTransport(request: HttpRequest): Promise<HttpReply> {
  return request.streams ? stream(request) : socketTransport(request);
}

async function stream({ url, method, headers, body, signal }: HttpRequest): Promise<HttpReply> {
  const { request } = await import("node:http");
  return new Promise((resolve, reject) => {
    request(url, { method, headers, signal }, (reply) => resolve({ status: reply.statusCode ?? 0, body: reply }))
      .on("error", reject)
      .end(body);
  });
}
