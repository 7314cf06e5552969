import { RespoolError } from "@respool/model";
import {
  beyondInvite,
  type Caller,
  inviteNeeded,
  isHandshake,
  isObjectOf,
  sameToken,
  tokenIn,
  unauthorized,
} from "@respool/server";
import type { InviteRow, Store } from "@respool/store";
import { inviteOf } from "@respool/sync";
import type { FastifyRequest } from "fastify";
import type { Logins } from "./logins.ts";

export const LOGIN_PATH = "/v1/login";
/** The timeline's own files, which hold nothing of the user's. */
export const PAGE_PATH = "/ui/";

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
  const token = tokenIn(request);
  if (sameToken(token, ownerToken)) return "owner";
  if (token !== undefined && route === LOGIN_PATH && logins.isCode(token)) return "page";
  if (token !== undefined && logins.isPageToken(token)) return asPage(request);

  const invite = inviteOf(store, token);
  if (!invite) throw unauthorized();
  const isOwnObject =
    isObjectOf(request, invite.session) && Object.keys(request.query as object).every((name) => name === "token");
  if (!isHandshake(request) && !isOwnObject) throw beyondInvite();
  invites.set(request, invite);
  return { invite: invite.id, isHandshake: isHandshake(request) };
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
  throw inviteNeeded("respool share");
}
