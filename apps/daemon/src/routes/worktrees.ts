import * as api from "@respool/client/api";
import { addWorktree, removeWorktree, worktrees } from "@respool/engine";
import type { Router } from "../router.ts";

export function worktreeRoutes(router: Router): void {
  router.addToSession(
    {
      name: "worktrees",
      method: "GET",
      path: "worktrees",
      access: "read",
      summary: "List worktrees",
      reply: api.worktreesReply,
    },
    (scope) => worktrees(scope),
  );
  router.addToSession(
    {
      name: "addWorktree",
      method: "POST",
      path: "worktrees",
      access: "aside",
      summary: "Check a new branch out in a folder of its own",
      input: api.addWorktreeBody,
      reply: api.addWorktreeReply,
    },
    (scope, { call, input }) => addWorktree(scope, call, input),
  );
  router.addToSession(
    {
      name: "removeWorktree",
      method: "DELETE",
      path: "worktrees/:name",
      access: "read",
      summary: "Capture a worktree, and delete its folder",
      input: api.removeWorktreeQuery,
      reply: api.removeWorktreeReply,
    },
    (scope, { call, input, params }) => removeWorktree(scope, call, params.name ?? "", input),
  );
}
