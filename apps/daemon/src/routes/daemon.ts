import type { AddressInfo } from "node:net";
import * as api from "@respool/client/api";
import { VERSION } from "@respool/client/version";
import { doctor, gc, realPath, verify } from "@respool/engine";
import { RespoolError, sized } from "@respool/model";
import { z } from "zod";
import { watchReplacement } from "../own-files.ts";
import type { Router } from "../router.ts";

const healthQuery = z.object({ home: api.hostPath.optional().describe("Fail unless this is the daemon's home.") });

export function daemonRoutes(router: Router, stop: () => void, foreground = false): void {
  const { engine, calls } = router;
  const isStale = watchReplacement([new URL(import.meta.url)], true);
  router.add(
    {
      name: "health",
      method: "GET",
      path: "/health",
      summary: "Whether the daemon is up; needs no token",
      input: healthQuery,
      reply: api.healthReply,
    },
    ({ input, request }) => {
      const host = (request.server.server.address() as AddressInfo).address;
      if (input.home === undefined || realPath(input.home) === engine.home)
        return { ok: true as const, version: VERSION, pid: process.pid, host, stale: isStale() || undefined };
      throw new RespoolError("NOT_FOUND", "This daemon serves another home.", "Start that home's own daemon.");
    },
  );
  router.add(
    {
      name: "progress",
      method: "GET",
      path: "/v1/progress/:call",
      summary: "How far the request with this `Respool-Progress` header has come",
      reply: api.progressReply,
    },
    ({ params }) => ({ progress: calls.progressOf(params.call ?? "") }),
  );
  router.add(
    { name: "doctor", method: "GET", path: "/v1/doctor", summary: "Diagnose the home", reply: api.doctorReply },
    () => doctor(engine),
  );
  router.add(
    {
      name: "verify",
      method: "POST",
      path: "/v1/verify",
      summary: "Check every hash and cache, and repair damage",
      input: api.verifyBody,
      reply: api.verifyReply,
    },
    ({ call, input }) => verify(engine, call.work, input),
  );
  router.add(
    {
      name: "gc",
      method: "POST",
      path: "/v1/gc",
      summary: "Repack the store, and drop what no session reaches",
      input: api.gcBody,
      reply: api.gcReply,
    },
    async ({ call, input }) => {
      const { lacking, ...done } = await gc(engine, call.work, input);
      const warnings = [...((await engine.upkeep.freshWarnings()) ?? [])];
      if (lacking > 0)
        warnings.push(
          `Repacking needs up to ${sized(lacking)} more free room. Make some, and run \`respool gc\` again.`,
        );
      return { ...done, warnings: warnings.length > 0 ? warnings : undefined };
    },
  );
  router.add(
    { name: "stop", method: "POST", path: "/v1/stop", summary: "End the daemon", reply: api.stopReply },
    ({ reply }) => {
      reply.raw.once("close", stop);
      return { pid: process.pid };
    },
  );

  const whyNeeded = (): string | null => {
    if (foreground) return "it was started by `respool serve`";
    if (engine.leases.all().length > 0) return "an agent's tool is running";
    return calls.writing > 1 ? "it is at work" : null;
  };
  router.add(
    {
      name: "retire",
      method: "POST",
      path: "/v1/retire",
      summary: "End the daemon to make way for a newer one, unless that would cut work short",
      input: api.retireBody,
      reply: api.retireReply,
    },
    ({ input, reply }) => {
      if (input.pid !== process.pid) return { obstacle: null };
      const obstacle = whyNeeded();
      if (obstacle === null) reply.raw.once("close", stop);
      return { obstacle };
    },
  );
}
