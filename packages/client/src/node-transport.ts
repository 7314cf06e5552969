import { request } from "node:http";
import type { HttpReply, HttpRequest } from "./transport.ts";

/** Plain `node:http`. Unlike `fetch` it costs a command no start-up time, and it waits as long as the work takes. */
export function nodeTransport({ url, body, ...options }: HttpRequest): Promise<HttpReply> {
  return new Promise((resolve, reject) => {
    request(url, options, (reply) => resolve({ status: reply.statusCode ?? 0, body: reply }))
      .on("error", reject)
      .end(body);
  });
}
