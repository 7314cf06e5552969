import { RespoolError } from "@respool/model";
import { bearerToken, type Caller, SYNC_PATH, sameToken, TOKEN_PREFIX } from "@respool/server";
import type { FastifyRequest } from "fastify";
import type { Hub } from "./hub.ts";
import type { Invite } from "./storage/invites.ts";

export const INVITE_PATH = "/v1/invite";
export const OBJECT_PATH = "/v1/sessions/:id/objects/:hash";
const INVITES_PATH = "/v1/sessions/:id/invites";
const OPEN = ["/health", "/ready", "/metrics"];

const invites = new WeakMap<FastifyRequest, Invite>();

/** Lets the hub's token manage sessions, and an invite reach its session's documents and objects. Throws for all else. */
export async function checkAccess({ store, readiness, token: own }: Hub, request: FastifyRequest): Promise<Caller> {
  const route = request.routeOptions.url ?? "";
  if (OPEN.includes(route)) return "anyone";
  // A stock Automerge client cannot send a header, and an invite is a link.
  const isHandshake = route === SYNC_PATH || route === INVITE_PATH;
  const { token: inUrl } = request.query as Record<string, unknown>;
  const token = bearerToken(request) ?? (isHandshake && typeof inUrl === "string" ? inUrl : undefined);
  const isOwn = sameToken(token, own);
  if (!isOwn && !token?.startsWith(TOKEN_PREFIX)) throw unauthorized();
  // Open connections outlast the object store, so revoking must too.
  readiness.require(!route.startsWith(INVITES_PATH));
  if (isOwn) return "owner";

  const invite = await store.invites.withToken(token ?? "");
  if (!invite) throw unauthorized();
  if (!isHandshake && !(route === OBJECT_PATH && (request.params as { id: string }).id === invite.session)) {
    const hint = "Use `respool join`, and work through your own daemon.";
    throw new RespoolError("FORBIDDEN", "An invite reaches only its session's documents and objects.", hint);
  }
  invites.set(request, invite);
  return { invite: invite.id, isHandshake };
}

export function requireInvite(request: FastifyRequest): Invite {
  const invite = invites.get(request);
  if (invite) return invite;
  const message = "This route takes an invite's token, which names the session.";
  throw new RespoolError("FORBIDDEN", message, "`respool share --via <hub>` makes one.");
}

function unauthorized(): RespoolError {
  const hint = "Send `Authorization: Bearer <token>`, with an invite's token or the hub's own.";
  return new RespoolError("UNAUTHORIZED", "The token is missing, wrong, revoked or expired.", hint);
}
