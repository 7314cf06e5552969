import { RespoolError } from "@respool/model";
import { bearerToken, type Caller, SYNC_PATH, sameToken, unauthorized } from "@respool/server";
import type { InviteRow, Store } from "@respool/store";
import { inviteOf } from "@respool/sync";
import type { FastifyRequest } from "fastify";

export const INVITE_PATH = "/v1/invite";
const OBJECT_PATH = "/v1/sessions/:id/objects/:hash";

const invites = new WeakMap<FastifyRequest, InviteRow>();

/** The invite that a request came by. `undefined` for the owner. */
export function inviteFor(request: FastifyRequest): InviteRow | undefined {
  return invites.get(request);
}

/** Lets the owner do anything, and an invite reach its session's documents and objects. Throws for all else. */
export function checkAccess(store: Store, ownerToken: string, request: FastifyRequest): Caller {
  const route = request.routeOptions.url;
  if (route === "/health") return "anyone";
  const { token: inUrl, ...query } = request.query as Record<string, unknown>;
  // A stock Automerge client cannot send a header, and an invite is a link.
  const forInvites = route === SYNC_PATH || route === INVITE_PATH;
  const token = bearerToken(request) ?? (forInvites && typeof inUrl === "string" ? inUrl : undefined);
  if (sameToken(token, ownerToken)) return "owner";

  const invite = inviteOf(store, token);
  if (!invite) throw unauthorized();
  const isOwnObject = route === OBJECT_PATH && (request.params as { id: string }).id === invite.session;
  if (!forInvites && !(isOwnObject && Object.keys(query).length === 0)) {
    throw new RespoolError(
      "FORBIDDEN",
      "An invite reaches only its session's documents and objects.",
      "Use `respool join`, and work through your own daemon.",
    );
  }
  invites.set(request, invite);
  return { invite: invite.id, isHandshake: forInvites };
}

export function requireInvite(request: FastifyRequest): InviteRow {
  const invite = inviteFor(request);
  if (invite) return invite;
  throw new RespoolError(
    "FORBIDDEN",
    "This route takes an invite's token, which names the session.",
    "`respool share` makes one.",
  );
}
