import * as api from "@respool/client/api";
import {
  allow,
  findSecretFiles,
  forgetPeer,
  hubInvites,
  invitation,
  invites,
  join,
  pause,
  purge,
  resolve,
  revoke,
  revokeAtHub,
  share,
  shareVia,
  sync,
} from "@respool/engine";
import { INVITE_PATH, publicUrl, useSyncRoute } from "@respool/server";
import { invitationSchema } from "@respool/sync";
import type { FastifyInstance } from "fastify";
import { requireInvite } from "../access.ts";
import type { Router } from "../router.ts";

export function shareRoutes(router: Router): void {
  const { engine } = router;
  router.addToSession(
    {
      name: "share",
      method: "POST",
      path: "invites",
      access: "read",
      summary: "Capture, and make an invite, here or at a hub",
      input: api.shareBody,
      reply: api.shareReply,
    },
    (scope, { call, input, request }) =>
      (input.via ?? input.hubToken ?? input.ttl) === undefined
        ? share(scope, call, { ...input, base: input.base ?? publicUrl(request.server) })
        : shareVia(scope, call, input),
  );
  router.addToSession(
    {
      name: "hubInvites",
      method: "POST",
      path: "hub/invites",
      access: "read",
      summary: "List the invites at a hub",
      input: api.hubBody,
      reply: api.invitesReply,
    },
    (scope, { input }) => hubInvites(scope, input),
  );
  router.addToSession(
    {
      name: "revokeAtHub",
      method: "POST",
      path: "hub/revoke",
      access: "read",
      summary: "Revoke an invite at a hub",
      input: api.revokeAtHubBody,
      reply: api.removedReply,
    },
    (scope, { input }) => revokeAtHub(scope, input),
  );
  router.addToSession(
    {
      name: "screen",
      method: "POST",
      path: "screen",
      access: "read",
      summary: "Capture, and list the files that look like secrets",
      input: api.screenBody,
      reply: api.heldReply,
    },
    (scope, { call, input }) => findSecretFiles(scope, call, input),
  );
  router.addToSession(
    {
      name: "allow",
      method: "POST",
      path: "allow",
      access: "read",
      summary: "Let peers have files that are held back",
      input: api.allowBody,
      reply: api.heldReply,
    },
    (scope, { call, input }) => allow(scope, call, input),
  );
  router.addToSession(
    {
      name: "purge",
      method: "POST",
      path: "purge",
      access: "read",
      summary: "Erase a file's content from the store",
      input: api.purgeBody,
      reply: api.purgeReply,
    },
    (scope, { call, input }) => purge(scope, call, input),
  );
  router.addToSession(
    {
      name: "invites",
      method: "GET",
      path: "invites",
      access: "read",
      summary: "List invites",
      reply: api.invitesReply,
    },
    (scope) => invites(scope),
  );
  router.addToSession(
    {
      name: "revoke",
      method: "DELETE",
      path: "invites/:invite",
      access: "read",
      summary: "Revoke an invite",
      reply: api.removedReply,
    },
    (scope, { params }) => revoke(scope, params.invite ?? ""),
  );
  router.addToSession(
    {
      name: "forgetPeer",
      method: "DELETE",
      path: "peers/:peer",
      access: "read",
      summary: "Stop connecting to a peer",
      reply: api.removedReply,
    },
    (scope, { params }) => forgetPeer(scope, params.peer ?? ""),
  );
  router.addToSession(
    {
      name: "sync",
      method: "POST",
      path: "sync",
      access: "move",
      summary: "Capture, exchange and apply, or pause",
      input: api.syncBody,
      reply: api.syncReply,
    },
    (scope, { call, input }) => (input.pause ? pause(scope) : sync(scope, call)),
  );
  router.addToSession(
    {
      name: "resolve",
      method: "POST",
      path: "resolve",
      access: "move",
      summary: "Settle a conflict",
      input: api.resolveBody,
      reply: api.resolveReply,
    },
    (scope, { call, input }) => resolve(scope, call, input),
  );
  router.add(
    {
      name: "join",
      method: "POST",
      path: "/v1/join",
      summary: "Attach a folder to a shared session",
      input: api.joinBody,
      reply: api.joinReply,
    },
    ({ call, input }) => join(engine, call, input),
  );
  router.add(
    {
      name: "invitation",
      method: "GET",
      path: INVITE_PATH,
      summary: "What an invite's token is for",
      reply: invitationSchema,
    },
    ({ request }) => invitation(engine, requireInvite(request)),
  );
}

export function syncRoute(app: FastifyInstance, { engine }: Router): Promise<void> {
  return useSyncRoute(app, async (request) => {
    const { id, session, readOnly } = requireInvite(request);
    const exchange = await (await engine.replica.network()).exchange(session);
    exchange.requireRoomFor(id);
    return (socket) => {
      exchange.accept(socket, { invite: id, readOnly: readOnly === 1 }, request.ip);
      // The invite may have been revoked during the upgrade.
      exchange.refresh();
    };
  });
}
