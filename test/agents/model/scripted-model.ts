import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { Api, Reply } from "./script.ts";

/** Ids never repeat, as a conversation may go from one model to another. */
let count = 0;

/** A model on loopback that says what it has been told to, and keeps the requests. It ends with the test. */
export async function scriptedModel(...apis: Api[]) {
  const script: (Reply | (() => Reply | Promise<Reply>))[] = [];
  const requests: Record<string, unknown>[] = [];
  /** Requests for titles, summaries and the like. */
  const asides: Record<string, unknown>[] = [];

  const server = createServer(async (request, response) => {
    const path = new URL(request.url ?? "", "http://localhost").pathname;
    const api = apis.find(({ matches }) => request.method === "POST" && matches(path));
    if (!api) return void response.writeHead(404).end("{}");
    const body = (await json(request)) as Record<string, unknown>;
    (api.isTurn(body) ? requests : asides).push(body);
    const next = api.isTurn(body) ? (script.shift() ?? { text: "The script has ended." }) : { text: "An aside." };
    const { type, text } = api.respond(typeof next === "function" ? await next() : next, `${++count}`, { path, body });
    response.writeHead(200, { "content-type": type }).end(text);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    asides,
    /** Adds replies. A function is called when its request comes, and may do something meanwhile. */
    say: (...replies: typeof script) => void script.push(...replies),
    /** The conversation of the latest request, as JSON. */
    heard() {
      const { messages, input, contents } = requests.at(-1) ?? {};
      return JSON.stringify(messages ?? input ?? contents);
    },
  };
}

export type ScriptedModel = Awaited<ReturnType<typeof scriptedModel>>;
