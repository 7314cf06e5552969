import { RespoolError } from "@respool/model";
import type { FastifyRequest } from "fastify";
import { SYNC_PATH } from "./sync-route.ts";
import { bearerToken } from "./tokens.ts";

export const INVITE_PATH = "/v1/invite";
export const OBJECT_PATH = "/v1/sessions/:id/objects/:hash";

/** Whether it is for one of the two routes at which an invite's token names the session. */
export function isHandshake({ routeOptions: { url } }: FastifyRequest): boolean {
  return url === SYNC_PATH || url === INVITE_PATH;
}

/** A stock Automerge client cannot send a header, and an invite is a link, so a handshake may have it in its URL. */
export function tokenIn(request: FastifyRequest): string | undefined {
  const { token } = request.query as Record<string, unknown>;
  return bearerToken(request) ?? (isHandshake(request) && typeof token === "string" ? token : undefined);
}

export function isObjectOf({ routeOptions, params }: FastifyRequest, session: string): boolean {
  return routeOptions.url === OBJECT_PATH && (params as { id: string }).id === session;
}

export function beyondInvite(): RespoolError {
  const hint = "Use `respool join`, and work through your own daemon.";
  return new RespoolError("FORBIDDEN", "An invite reaches only its session's documents and objects.", hint);
}

/** `command` is the one that makes an invite to this server. */
export function inviteNeeded(command: string): RespoolError {
  const message = "This route takes an invite's token, which names the session.";
  return new RespoolError("FORBIDDEN", message, `\`${command}\` makes one.`);
}
