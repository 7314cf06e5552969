import { RespoolError } from "@respool/model";
import { bearerToken, type Caller, SYNC_PATH, sameToken, unauthorized } from "@respool/server";
import type { InviteRow, Store } from "@respool/store";
import { inviteOf } from "@respool/sync";
import type { FastifyRequest } from "fastify";
import type { Logins } from "./logins.ts";

export const INVITE_PATH = "/v1/invite";
export const LOGIN_PATH = "/v1/login";
/** The timeline's own files, which hold nothing of the user's. */
export const PAGE_PATH = "/ui/";
const OBJECT_PATH = "/v1/sessions/:id/objects/:hash";

/** By their names, the routes that the timeline uses. None takes a command, or a folder to read or write. */
const FOR_PAGES = new Set([
  ...["sessions", "storage", "status", "branches", "events", "timeline", "point", "log", "context", "stats"],
  ...["folder", "file", "object", "diff", "blame"],
  ...["rewind", "revert", "undo", "redo", "branch", "switch", "compact", "drop"],
  ...["review", "approve", "merge", "discard", "resolve", "patch"],
]);

const invites = new WeakMap<FastifyRequest, InviteRow>();

/** The invite that a request came by. `undefined` for the owner. */
export function inviteFor(request: FastifyRequest): InviteRow | undefined {
  return invites.get(request);
}

/**
 * Lets the owner do anything, the timeline use its own routes, and an invite reach its session's documents and objects.
 * Throws for all else.
 */
export function checkAccess(store: Store, ownerToken: string, logins: Logins, request: FastifyRequest): Caller {
  const route = request.routeOptions.url;
  if (route === "/health" || route === `${PAGE_PATH}:file?`) return "anyone";
  const { token: inUrl, ...query } = request.query as Record<string, unknown>;
  // A stock Automerge client cannot send a header, and an invite is a link.
  const forInvites = route === SYNC_PATH || route === INVITE_PATH;
  const token = bearerToken(request) ?? (forInvites && typeof inUrl === "string" ? inUrl : undefined);
  if (sameToken(token, ownerToken)) return "owner";
  if (token !== undefined && route === LOGIN_PATH && logins.isCode(token)) return "page";
  if (token !== undefined && logins.isPageToken(token)) return asPage(request);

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

function asPage({ routeOptions, query }: FastifyRequest): Caller {
  const { operationId = "" } = (routeOptions.schema ?? {}) as { operationId?: string };
  if (FOR_PAGES.has(operationId) && !("secrets" in (query as object))) return "page";
  throw new RespoolError(
    "FORBIDDEN",
    "The timeline's token reaches only the routes that the timeline uses, and no secrets.",
    "Use the owner's token, which is in daemon.json in the home.",
  );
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
