import type { FastifyInstance } from "fastify";
import type { Hub } from "../hub.ts";

/** The routes for load balancers and Prometheus. They take no token, and touch no store. */
export function statusRoutes(app: FastifyInstance, { rooms, readiness, monitor }: Hub): void {
  monitor.gauge("connections", "Connected peers.", () => rooms.counts.connections);
  monitor.gauge("sessions", "Sessions with a connected peer.", () => rooms.counts.sessions);
  monitor.gauge("documents", "Automerge documents in memory.", () => rooms.counts.documents);
  monitor.gauge("database_up", "1 while the database answers.", () => Number(readiness.isUp("database")));
  monitor.gauge("object_store_up", "1 while the object store answers.", () => Number(readiness.isUp("object store")));
  app.addHook("onResponse", async ({ routeOptions }, { statusCode }) =>
    monitor.answered(routeOptions.url ?? "", statusCode),
  );

  app.get("/health", async () => ({ ok: true, pid: process.pid }));
  app.get("/ready", async () => {
    readiness.require();
    return { ok: true };
  });
  app.get("/metrics", (_, reply) => {
    reply.type(monitor.registry.contentType);
    return monitor.registry.metrics();
  });
}
