import * as api from "@respool/client/api";
import { compact, draftPlan, drop, pick, pin, rebase, rebaseByPlan, stats } from "@respool/engine";
import type { Router } from "../router.ts";

export function rewriteRoutes(router: Router): void {
  router.addToSession(
    {
      name: "plan",
      method: "GET",
      path: "plan",
      access: "read",
      summary: "A rebase plan that keeps every message, to edit",
      input: api.planQuery,
      reply: api.planReply,
    },
    (scope, { input }) => draftPlan(scope, input),
  );
  router.addToSession(
    {
      name: "rebase",
      method: "POST",
      path: "rebase",
      access: "move",
      summary: "Replay messages with their file changes, onto a point or by a plan",
      input: api.rebaseBody,
      reply: api.rewriteReply,
    },
    (scope, { call, input: { onto, plan = "", ...rest } }) =>
      onto === undefined ? rebaseByPlan(scope, call, { ...rest, plan }) : rebase(scope, call, { ...rest, onto }),
  );
  router.addToSession(
    {
      name: "pick",
      method: "POST",
      path: "pick",
      access: "move",
      summary: "Replay a range of messages here, with their file changes",
      input: api.pickBody,
      reply: api.rewriteReply,
    },
    (scope, { call, input }) => pick(scope, call, input),
  );
  router.addToSession(
    {
      name: "compact",
      method: "POST",
      path: "compact",
      access: "write",
      summary: "Replace ranges of messages with summaries",
      input: api.compactBody,
      reply: api.compactReply,
    },
    (scope, { call, input }) => compact(scope, call, input),
  );
  router.addToSession(
    {
      name: "drop",
      method: "POST",
      path: "drop",
      access: "write",
      summary: "Take a range of messages out of the conversation",
      input: api.dropBody,
      reply: api.dropReply,
    },
    (scope, { call, input }) => drop(scope, call, input),
  );
  router.addToSession(
    {
      name: "pin",
      method: "POST",
      path: "pin",
      access: "write",
      summary: "Keep a message out of automatic compaction",
      input: api.pinBody,
      reply: api.pinReply,
    },
    (scope, { call, input }) => pin(scope, call, input.ref, true),
  );
  router.addToSession(
    {
      name: "unpin",
      method: "POST",
      path: "unpin",
      access: "write",
      summary: "Let automatic compaction take a message again",
      input: api.pinBody,
      reply: api.pinReply,
    },
    (scope, { call, input }) => pin(scope, call, input.ref, false),
  );
  router.addToSession(
    {
      name: "stats",
      method: "GET",
      path: "stats",
      access: "read",
      summary: "Where a conversation's tokens go",
      input: api.statsQuery,
      reply: api.statsReply,
    },
    (scope, { input }) => stats(scope, input),
  );
}
