// Writes each route that the daemon's own Fastify app gets to the file $ROUTES, hidden ones included.
import { subscribe } from "node:diagnostics_channel";
import { appendFileSync } from "node:fs";

let isFirst = true;
subscribe("fastify.initialization", ({ fastify }) => {
  if (!isFirst) return;
  isFirst = false;
  fastify.addHook("onRoute", ({ method, url, websocket }) => {
    for (const one of [method].flat())
      appendFileSync(process.env.ROUTES, `${websocket && one === "GET" ? "WS" : one} ${url}\n`);
  });
});
