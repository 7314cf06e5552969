import * as api from "@respool/client/api";
import { blame, brief, gitExport } from "@respool/engine";
import type { Router } from "../router.ts";

export function auditRoutes(router: Router): void {
  router.addToSession(
    {
      name: "blame",
      method: "GET",
      path: "blame",
      access: "read",
      summary: "The change and the prompt behind each line of a file",
      input: api.blameQuery,
      reply: api.blameReply,
    },
    (scope, { call, input }) => blame(scope, call, input),
  );
  router.addToSession(
    {
      name: "brief",
      method: "GET",
      path: "brief",
      access: "read",
      summary: "What changed and why, written for the next prompt",
      input: api.briefQuery,
      reply: api.briefReply,
    },
    (scope, { call, input }) => brief(scope, call, input),
  );
  router.addToSession(
    {
      name: "gitExport",
      method: "POST",
      path: "git-export",
      access: "write",
      summary: "Commit the way to a point on a new git branch",
      input: api.gitExportBody,
      reply: api.gitExportReply,
    },
    (scope, { call, input }) => gitExport(scope, call, input),
  );
}
