import * as api from "@respool/client/api";
import { point, timeline } from "@respool/engine";
import type { Router } from "../router.ts";

const reading = { method: "GET", access: "read" } as const;

export function timelineRoutes(router: Router): void {
  router.addToSession(
    {
      ...reading,
      name: "timeline",
      path: "timeline",
      summary: "A stretch of all ops, oldest first, each with what has become of it",
      input: api.timelineQuery,
      reply: api.timelineReply,
    },
    (scope, { call, input }) => timeline(scope, call, input),
  );
  router.addToSession(
    {
      ...reading,
      name: "point",
      path: "point",
      summary: "A point's place in the timeline, and in its turn",
      input: api.pointQuery,
      reply: api.pointReply,
    },
    (scope, { input }) => point(scope, input),
  );
}
