import { Readable } from "node:stream";
import * as api from "@respool/client/api";
import { exportTranscript, importTranscript } from "@respool/engine";
import { inert } from "@respool/server";
import type { Router } from "../router.ts";

const TEXT = "text/plain";

export function transcriptRoutes(router: Router): void {
  router.add(
    {
      name: "import",
      method: "POST",
      path: "/v1/import",
      summary: "Make a session of an agent's transcript, or add what is new in it",
      input: api.importBody,
      reply: api.importReply,
    },
    async ({ call, input }) => {
      const imported = await importTranscript(router.engine, call, input);
      imported.warnings.push(...((await router.engine.upkeep.freshWarnings()) ?? []));
      return imported;
    },
  );
  router.addToSession(
    {
      name: "export",
      method: "GET",
      path: "export",
      access: "read",
      summary: "The conversation at a point, as an agent's session file",
      input: api.exportQuery,
      reply: TEXT,
    },
    async (scope, { call, input, reply }) => {
      const pieces = await exportTranscript(scope, call, input);
      inert(reply, `${TEXT}; charset=utf-8`);
      return Readable.from(pieces, { objectMode: false });
    },
  );
}
