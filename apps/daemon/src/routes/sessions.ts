import * as api from "@respool/client/api";
import { sessions, start, status } from "@respool/engine";
import type { Router } from "../router.ts";

export function sessionRoutes(router: Router): void {
  router.add(
    {
      name: "init",
      method: "POST",
      path: "/v1/sessions",
      summary: "Start a session",
      input: api.startBody,
      reply: api.startReply,
    },
    async ({ call, input }) => ({
      ...(await start(router.engine, call, input)),
      warnings: await router.engine.upkeep.freshWarnings(),
    }),
  );
  router.add(
    {
      name: "sessions",
      method: "GET",
      path: "/v1/sessions",
      summary: "List sessions, most recently active first",
      input: api.sessionsQuery,
      reply: api.sessionsReply,
    },
    ({ input }) => sessions(router.engine, input),
  );
  router.addToSession(
    {
      name: "status",
      method: "GET",
      path: "status",
      access: "read",
      summary: "Where a checkout stands",
      reply: api.statusReply,
    },
    (scope, { call }) => status(scope, call),
  );
}
