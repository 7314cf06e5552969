import * as api from "@respool/client/api";
import { init, relocate, sessions, status } from "@respool/engine";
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
    async ({ call, input }) => {
      const started = await init(router.engine, call, input);
      const warnings = [...started.warnings, ...((await router.engine.upkeep.freshWarnings()) ?? [])];
      return { ...started, warnings: warnings.length > 0 ? warnings : undefined };
    },
  );
  router.add(
    {
      name: "relocate",
      method: "POST",
      path: "/v1/relocate",
      summary: "Go on recording a folder that was moved or replaced",
      input: api.relocateBody,
      reply: api.relocateReply,
    },
    ({ call, input }) => relocate(router.engine, call, input),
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
