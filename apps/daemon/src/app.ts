import swagger from "@fastify/swagger";
import type { Engine } from "@respool/engine";
import { bearerToken, createServer, sameToken, unauthorized } from "@respool/server";
import type { FastifyInstance } from "fastify";
import { jsonSchemaTransform } from "fastify-type-provider-zod";
import { Calls } from "./calls.ts";
import { Router } from "./router.ts";
import { daemonRoutes, VERSION } from "./routes/daemon.ts";
import { eventRoutes } from "./routes/events.ts";
import { moveRoutes } from "./routes/move.ts";
import { readRoutes } from "./routes/read.ts";
import { recordRoutes } from "./routes/record.ts";
import { sessionRoutes } from "./routes/sessions.ts";

export interface AppOptions {
  engine: Engine;
  /** The owner's token. */
  token: string;
  /** Called when a client asks the daemon to end. */
  stop: () => void;
}

/** The daemon's HTTP API, not yet listening. */
export async function buildApp({ engine, token, stop }: AppOptions): Promise<FastifyInstance> {
  const app = createServer({ level: "warn" });
  await app.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "Respool", version: VERSION },
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
      security: [{ token: [] }],
    },
    transform: jsonSchemaTransform,
  });
  app.addHook("onRequest", (request, _reply, done) => {
    done(request.routeOptions.url === "/health" || sameToken(bearerToken(request), token) ? undefined : unauthorized());
  });

  const calls = new Calls(engine.store);
  app.addHook("preClose", async () => calls.cancelAll());
  const router = new Router(app, engine, calls);
  daemonRoutes(router, stop);
  for (const routes of [sessionRoutes, recordRoutes, moveRoutes, readRoutes, eventRoutes]) routes(router);
  app.get("/openapi.json", { schema: { hide: true } }, () => app.swagger());
  return app;
}
