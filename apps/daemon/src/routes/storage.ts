import * as api from "@respool/client/api";
import { archiveSession, prune, removeSession, restoreSession } from "@respool/engine";
import type { Router } from "../router.ts";

export function storageRoutes(router: Router): void {
  const { engine } = router;
  router.add(
    {
      name: "storage",
      method: "GET",
      path: "/v1/storage",
      summary: "Measure the sessions, and hold the store to its budget",
      input: api.storageQuery,
      reply: api.storageReply,
    },
    ({ call, input }) => (input.exact ? engine.upkeep.checkFully(call.work) : engine.upkeep.checkBriefly()),
  );
  router.add(
    {
      name: "removeSession",
      method: "DELETE",
      path: "/v1/sessions/:id",
      summary: "Remove a session for good",
      input: api.removeSessionQuery,
      reply: api.removedSession,
    },
    ({ call, params, input }) => removeSession(engine, call.work, params.id ?? "", input),
  );
  router.addToSession(
    {
      name: "archive",
      method: "POST",
      path: "archive",
      access: "read",
      summary: "Write the session to one file",
      input: api.archiveBody,
      reply: api.archiveReply,
    },
    (scope, { call, input }) => archiveSession(scope, call, input),
  );
  router.add(
    {
      name: "restore",
      method: "POST",
      path: "/v1/restore",
      summary: "Bring in an archived session",
      input: api.restoreBody,
      reply: api.restoreReply,
    },
    async ({ call, input }) => ({
      ...(await restoreSession(engine, call, input)),
      warnings: await engine.upkeep.freshWarnings(),
    }),
  );
  router.add(
    {
      name: "prune",
      method: "POST",
      path: "/v1/prune",
      summary: "Remove sessions by age or size",
      input: api.pruneBody,
      reply: api.pruneReply,
    },
    ({ call, input }) => prune(engine, call.work, input),
  );
}
