import * as api from "@respool/client/api";
import { record, recordings } from "@respool/engine";
import type { Router } from "../router.ts";

export function recordingRoutes(router: Router): void {
  router.add(
    {
      name: "record",
      method: "POST",
      path: "/v1/recordings",
      summary: "Report one moment of a running agent",
      input: api.recordBody,
      reply: api.recordReply,
    },
    ({ call, input }) => record(router.engine, call, input),
  );
  router.add(
    {
      name: "recordings",
      method: "GET",
      path: "/v1/recordings",
      summary: "List agents' conversations, most recently heard from first",
      input: api.recordingsQuery,
      reply: api.recordingsReply,
    },
    ({ input }) => recordings(router.engine, input),
  );
}
