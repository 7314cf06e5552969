import * as api from "@respool/client/api";
import { branches, createBranch, deleteBranch, merge, switchBranch } from "@respool/engine";
import type { Router } from "../router.ts";

export function branchRoutes(router: Router): void {
  router.addToSession(
    {
      name: "branches",
      method: "GET",
      path: "branches",
      access: "read",
      summary: "List branches",
      reply: api.branchesReply,
    },
    (scope) => branches(scope),
  );
  router.addToSession(
    {
      name: "branch",
      method: "POST",
      path: "branches",
      access: "write",
      summary: "Capture, and create a branch",
      input: api.branchBody,
      reply: api.branchReply,
    },
    (scope, { call, input }) => createBranch(scope, call, input),
  );
  router.addToSession(
    {
      name: "deleteBranch",
      method: "DELETE",
      path: "branches/:name",
      access: "read",
      summary: "Delete a branch; its ops stay",
      input: api.deleteBranchQuery,
      reply: api.deleteBranchReply,
    },
    (scope, { call, params }) => deleteBranch(scope, call, params.name ?? ""),
  );
  router.addToSession(
    {
      name: "switch",
      method: "POST",
      path: "switch",
      access: "move",
      summary: "Move a checkout to another branch",
      input: api.switchBody,
      reply: api.switchReply,
    },
    (scope, { call, input }) => switchBranch(scope, call, input),
  );
  router.addToSession(
    {
      name: "merge",
      method: "POST",
      path: "merge",
      access: "move",
      summary: "Bring in a branch: its files, and its messages or a summary",
      input: api.mergeBody,
      about: ({ from }) => from,
      reply: api.rewriteReply,
    },
    (scope, { call, input }) => merge(scope, call, input),
  );
}
