import * as api from "@respool/client/api";
import {
  append,
  checkpoint,
  patch,
  releaseLease,
  renewLease,
  type Scope,
  takeLease,
  withHeld,
  withPurgeWarnings,
} from "@respool/engine";
import type { Router } from "../router.ts";

export function recordRoutes(router: Router): void {
  const withWarnings = <Reply extends { warnings?: string[] }>(reply: Reply): Reply => {
    const { warnings } = router.engine.upkeep;
    return warnings ? { ...reply, warnings: [...(reply.warnings ?? []), ...warnings] } : reply;
  };
  const report = async <Reply extends { changed: { path: string }[]; warnings?: string[] }>(
    scope: Scope,
    reply: Reply,
  ): Promise<Reply> => withWarnings(withPurgeWarnings(scope, await withHeld(scope, reply)));
  router.addToSession(
    {
      name: "append",
      method: "POST",
      path: "messages",
      access: "write",
      summary: "Capture, then append a message",
      input: api.messageBody,
      reply: api.messageReply,
    },
    async (scope, { call, input }) => report(scope, await append(scope, call, input)),
  );
  router.addToSession(
    {
      name: "checkpoint",
      method: "POST",
      path: "checkpoints",
      access: "write",
      summary: "Capture, then take a snapshot",
      input: api.checkpointBody,
      reply: api.checkpointReply,
    },
    async (scope, { call, input }) => report(scope, await checkpoint(scope, call, input)),
  );
  router.addToSession(
    {
      name: "patch",
      method: "POST",
      path: "patches",
      access: "move",
      summary: "Change files by a diff or by their contents",
      input: api.patchBody,
      reply: api.patchReply,
    },
    async (scope, { call, input }) => withHeld(scope, await patch(scope, call, input)),
  );
  router.addToSession(
    {
      name: "lease",
      method: "POST",
      path: "leases",
      access: "write",
      summary: "Capture, then credit file changes to this author",
      input: api.leaseBody,
      reply: api.leaseReply,
    },
    (scope, { call, input }) => takeLease(scope, call, input),
  );
  router.addToSession(
    {
      name: "renew",
      method: "PUT",
      path: "leases/:lease",
      access: "read",
      summary: "Put off a lease's expiry",
      input: api.renewBody,
      reply: api.leaseReply,
    },
    (scope, { params, input }) => renewLease(scope, params.lease ?? "", input),
  );
  router.addToSession(
    {
      name: "release",
      method: "DELETE",
      path: "leases/:lease",
      access: "read",
      summary: "Capture, then end a lease",
      reply: api.releaseReply,
    },
    async (scope, { call, params }) => withHeld(scope, await releaseLease(scope, call.work, params.lease ?? "")),
  );
}
