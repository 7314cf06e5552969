import * as api from "@respool/client/api";
import { addGuard, approve, bisect, discard, guardsOf, protect, removeGuard, review } from "@respool/engine";
import type { Router } from "../router.ts";

export function reviewRoutes(router: Router): void {
  router.addToSession(
    {
      name: "review",
      method: "POST",
      path: "review",
      access: "write",
      summary: "Capture a branch, and show what merging it would do",
      input: api.reviewBody,
      about: ({ source }) => source,
      reply: api.reviewReply,
    },
    (scope, { call, input }) => review(scope, call, input),
  );
  router.addToSession(
    {
      name: "approve",
      method: "POST",
      path: "approve",
      access: "write",
      summary: "Approve a branch's head",
      input: api.approveBody,
      about: ({ source }) => source,
      reply: api.approveReply,
    },
    (scope, { call, input }) => approve(scope, call, input),
  );
  router.addToSession(
    {
      name: "discard",
      method: "POST",
      path: "discard",
      access: "write",
      summary: "Take a branch and its worktree away",
      input: api.discardBody,
      about: ({ source }) => source,
      reply: api.discardReply,
    },
    (scope, { call, input }) => discard(scope, call, input),
  );
  router.addToSession(
    {
      name: "protect",
      method: "POST",
      path: "protect",
      access: "write",
      summary: "Make merges into a branch need an approval, or lift that",
      input: api.protectBody,
      reply: api.protectReply,
    },
    (scope, { call, input }) => protect(scope, call, input),
  );
  router.addToSession(
    {
      name: "addGuard",
      method: "POST",
      path: "guards",
      access: "read",
      summary: "Add or replace a guard",
      input: api.guardBody,
      reply: api.guard,
    },
    (scope, { input }) => addGuard(scope, input),
  );
  router.addToSession(
    {
      name: "guards",
      method: "GET",
      path: "guards",
      access: "read",
      summary: "List the project's guards",
      reply: api.guardsReply,
    },
    (scope) => ({ guards: guardsOf(scope) }),
  );
  router.addToSession(
    {
      name: "removeGuard",
      method: "DELETE",
      path: "guards/:name",
      access: "read",
      summary: "Remove a guard",
      reply: api.guard,
    },
    (scope, { params }) => removeGuard(scope, params.name ?? ""),
  );
  router.addToSession(
    {
      name: "bisect",
      method: "POST",
      path: "bisect",
      access: "read",
      summary: "Find the first change at which a command fails",
      input: api.bisectBody,
      reply: api.bisectReply,
    },
    (scope, { call, input }) => bisect(scope, call, input),
  );
}
