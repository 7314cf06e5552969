import type { RequestListener } from "node:http";
import { json } from "node:stream/consumers";
import type { BareLog } from "./bare-log.ts";
import { idOf, opText } from "./messages.ts";

/** The least that the SDK's `append`, `events` and `context` need, so that a bare log is timed just as a daemon is. */
export function bareRoutes(log: BareLog): RequestListener {
  let last = idOf("");
  return async (request, response) => {
    const route = request.url?.split("/").at(-1);
    if (route === "messages") {
      const { author, content } = (await json(request)) as { author: string; content: string };
      const text = opText({ parents: [last], author, time: Date.now() }, content);
      last = idOf(text);
      log.push([text]);
      response.end(JSON.stringify({ op: last }));
    } else if (route === "events") {
      const send = (text: string): void =>
        void response.write(`data: ${JSON.stringify({ id: idOf(text), kind: "message.appended" })}\n\n`);
      log.on("op", send);
      response.on("close", () => log.off("op", send)).write(": subscribed\n\n");
    } else {
      const messages = log.texts().map((text) => (JSON.parse(text) as { body: unknown }).body);
      response.end(JSON.stringify({ messages }));
    }
  };
}
