import { once } from "node:events";
import * as api from "@respool/client/api";
import { events } from "@respool/engine";
import type { Router } from "../router.ts";

/** Keeps proxies and clients from timing out a quiet stream. */
const HEARTBEAT = 15_000;

export function eventRoutes(router: Router): void {
  router.addToSession(
    {
      name: "events",
      method: "GET",
      path: "events",
      access: "read",
      summary: "Server-sent ops; resumes from `Last-Event-ID` with no gap",
      input: api.eventsQuery,
      reply: "text/event-stream",
    },
    async (scope, { input, call, request, reply }) => {
      // It may stay open for days, and must not keep gc from what others use meanwhile.
      router.engine.store.objects.uses.end(call.work);
      const { signal } = router.calls.cancellationFor(reply);
      const ops = events(scope, request.headers["last-event-id"]?.toString() || input.after, signal);
      const { raw } = reply.hijack();
      raw.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-store", connection: "close" });
      raw.write(": subscribed\n\n");
      const heartbeat = setInterval(() => raw.write(":\n\n"), HEARTBEAT);
      try {
        for await (const op of ops) {
          if (!raw.write(`id: ${op.id}\ndata: ${JSON.stringify(op)}\n\n`)) await once(raw, "drain", { signal });
        }
        raw.end();
      } catch (error) {
        if (!signal.aborted) request.log.error(error);
        raw.destroy();
      } finally {
        clearInterval(heartbeat);
      }
    },
  );
}
