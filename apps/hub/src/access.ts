import { RespoolError } from "@respool/model";
import {
  beyondInvite,
  type Caller,
  inviteNeeded,
  isHandshake,
  isObjectOf,
  sameToken,
  TOKEN_PREFIX,
  tokenIn,
} from "@respool/server";
import type { FastifyRequest } from "fastify";
import type { Hub } from "./hub.ts";
import type { Invite } from "./storage/invites.ts";

const INVITES_PATH = "/v1/sessions/:id/invites";
const OPEN = ["/health", "/ready", "/metrics"];

const invites = new WeakMap<FastifyRequest, Invite>();

/** Lets the hub's token manage sessions, and an invite reach its session's documents and objects. Throws for all else. */
export async function checkAccess({ store, readiness, token: own }: Hub, request: FastifyRequest): Promise<Caller> {
  const route = request.routeOptions.url ?? "";
  if (OPEN.includes(route)) return "anyone";
  const token = tokenIn(request);
  const isOwn = sameToken(token, own);
  if (!isOwn && !token?.startsWith(TOKEN_PREFIX)) throw unauthorized();
  // Open connections outlast the object store, so revoking must too.
  readiness.require(!route.startsWith(INVITES_PATH));
  if (isOwn) return "owner";

  const invite = await store.invites.withToken(token ?? "");
  if (!invite) throw unauthorized();
  if (!isHandshake(request) && !isObjectOf(request, invite.session)) throw beyondInvite();
  invites.set(request, invite);
  return { invite: invite.id, isHandshake: isHandshake(request) };
}

export function requireInvite(request: FastifyRequest): Invite {
  const invite = invites.get(request);
  if (invite) return invite;
  throw inviteNeeded("respool share --via <hub>");
}

function unauthorized(): RespoolError {
  const hint = "Send `Authorization: Bearer <token>`, with an invite's token or the hub's own.";
  return new RespoolError("UNAUTHORIZED", "The token is missing, wrong, revoked or expired.", hint);
}
