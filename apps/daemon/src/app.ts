import type { Engine } from "@respool/engine";
import { createServer, useDoor } from "@respool/server";
import type { FastifyInstance } from "fastify";
import { checkAccess } from "./access.ts";
import { Calls } from "./calls.ts";
import { Logins } from "./logins.ts";
import { useOpenApi } from "./openapi.ts";
import { usePage } from "./page.ts";
import { Router } from "./router.ts";
import { auditRoutes } from "./routes/audit.ts";
import { branchRoutes } from "./routes/branches.ts";
import { daemonRoutes } from "./routes/daemon.ts";
import { eventRoutes } from "./routes/events.ts";
import { loginRoutes } from "./routes/logins.ts";
import { moveRoutes } from "./routes/move.ts";
import { readRoutes } from "./routes/read.ts";
import { recordRoutes } from "./routes/record.ts";
import { recordingRoutes } from "./routes/recordings.ts";
import { reviewRoutes } from "./routes/review.ts";
import { rewriteRoutes } from "./routes/rewrite.ts";
import { sessionRoutes } from "./routes/sessions.ts";
import { shareRoutes, syncRoute } from "./routes/share.ts";
import { storageRoutes } from "./routes/storage.ts";
import { taskRoutes } from "./routes/tasks.ts";
import { timelineRoutes } from "./routes/timeline.ts";
import { transcriptRoutes } from "./routes/transcripts.ts";
import { worktreeRoutes } from "./routes/worktrees.ts";

export interface AppOptions {
  engine: Engine;
  /** The owner's token. */
  token: string;
  /** The address or name that it will listen on. */
  host: string;
  /** Called when a client asks the daemon to end. */
  stop: () => void;
  /** Throws if the home has been deleted. */
  requireHome: () => void;
  /** No client may replace it with a newer one. */
  foreground?: boolean;
}

/** The daemon's HTTP API, not yet listening. */
export async function buildApp({
  engine,
  token,
  host,
  stop,
  requireHome,
  foreground,
}: AppOptions): Promise<FastifyInstance> {
  const app = createServer({ level: "warn" });
  usePage(app);
  useOpenApi(app);
  const logins = new Logins(token);
  const { allowedHosts, allowedOrigins } = engine.config;
  useDoor(app, { hosts: [host, ...allowedHosts], origins: allowedOrigins }, (request) => {
    requireHome();
    return checkAccess(engine.store, token, logins, request);
  });

  const calls = new Calls(engine.store);
  app.addHook("preClose", async () => calls.cancelAll());
  const router = new Router(app, engine, calls);
  await syncRoute(app, router);
  daemonRoutes(router, stop, foreground);
  loginRoutes(router, logins);
  for (const routes of [
    sessionRoutes,
    recordRoutes,
    recordingRoutes,
    moveRoutes,
    readRoutes,
    timelineRoutes,
    auditRoutes,
    eventRoutes,
    shareRoutes,
    branchRoutes,
    rewriteRoutes,
    reviewRoutes,
    storageRoutes,
    taskRoutes,
    worktreeRoutes,
    transcriptRoutes,
  ])
    routes(router);
  return app;
}
