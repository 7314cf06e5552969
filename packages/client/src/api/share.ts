import { LIMITS, nameSchema } from "@respool/model";
import { z } from "zod";
import { author, changedPath, conflictedPath, held, hostPath, opId, skippedPath, treePath, where } from "./common.ts";

export const peerStatus = z.object({
  id: z.string().nullable().describe("Null for a stock Automerge client."),
  name: z.string(),
  url: z.string().nullable().describe("Where this daemon connects to it. Null if it connects here."),
  state: z.enum(["connected", "paused", "offline"]),
  readOnly: z.boolean().describe("Whether the side that connects may only read."),
  lacks: z.int().nullable().describe("How many ops it is not known to hold. Null for a stock client."),
  seen: z.number().nullable().describe("When it last said what it holds."),
  problem: z.string().optional().describe("Why it cannot be reached."),
});

const via = z
  .url({ protocol: /^https?$/ })
  .regex(/^[^?#@]+$/)
  .describe("A hub's address.");
const hubToken = z
  .string()
  .regex(/^[!-~]{1,1000}$/)
  .describe("That hub's token. It is passed on, and never stored.");
const expires = z.number().nullable().optional().describe("When a hub's invite ends.");

export const shareBody = z.strictObject({
  ...where,
  readOnly: z.boolean().optional(),
  via: via.optional(),
  hubToken: hubToken.optional(),
  ttl: z
    .number()
    .positive()
    .max(LIMITS.inviteSeconds)
    .optional()
    .describe("With `via`: seconds until the invite expires."),
  base: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("The address at which others reach this daemon, such as a TLS proxy's."),
  allow: z.array(treePath).optional().describe("Files and folders to send although they look like secrets."),
  holdBack: z.boolean().optional().describe("Share without the other files that do, in place of `SECRETS_FOUND`."),
  author,
});
export const shareReply = z.object({
  session: z.string(),
  id: z.string().describe("Names the invite, to revoke it."),
  readOnly: z.boolean(),
  url: z.string().describe("For `respool join`. It holds the token."),
  sync: z.string().describe("The WebSocket URL for a stock automerge-repo client. It holds the token."),
  document: z.string().describe("The `automerge:` URL of the session's root document."),
  expires,
  held,
});
export const screenBody = z.strictObject({
  ...where,
  allow: z.array(treePath).optional().describe("Leave out what allowing these would send. It allows nothing."),
  author,
});
export const allowBody = z.strictObject({ ...where, paths: z.array(treePath).min(1), author });
export const heldReply = z.object({ held });
export const hubBody = z.strictObject({ ...where, via, hubToken });
export const revokeAtHubBody = hubBody.extend({ invite: z.string().regex(/^\w{1,32}$/) });
export const invitesReply = z.object({
  invites: z.array(
    z.object({
      id: z.string(),
      readOnly: z.boolean(),
      created: z.number(),
      expires,
      label: z.string().nullable().optional().describe("At a hub: the daemon that publishes the session by it."),
    }),
  ),
});
export const removedReply = z.object({
  id: z.string(),
  shared: z.boolean().describe("Whether the session is still shared."),
});

export const joinBody = z.strictObject({
  url: z.string().max(2000).describe("An invite."),
  dir: hostPath,
  branch: nameSchema.optional(),
  author,
});
export const joinReply = z.object({
  session: z.string(),
  head: opId,
  branch: z.string(),
  dir: z.string(),
  readOnly: z.boolean(),
  conflicts: z.array(conflictedPath),
  skipped: z.array(skippedPath),
  held,
});

export const syncBody = z.strictObject({
  ...where,
  pause: z.boolean().optional().describe("Work offline until the next sync."),
  author,
});
export const syncReply = z.object({
  head: opId,
  conflicts: z.array(conflictedPath),
  paused: z.boolean(),
  peers: z.array(peerStatus),
  held,
  skipped: z
    .array(skippedPath)
    .describe("What `status` lists as skipped, if a path could not be written. Otherwise empty."),
  warnings: z.array(z.string()),
});

export const resolveBody = z.strictObject({
  ...where,
  path: hostPath.describe("Relative to the checkout, or absolute."),
  take: z.int().min(1).optional().describe("The side to keep, counting from 1. Otherwise the file stays as it is."),
  author,
});
export const resolveReply = z.object({
  op: opId,
  changed: z.array(changedPath),
  conflicts: z.array(conflictedPath).describe("The conflicts that remain."),
  warnings: z.array(z.string()),
});

export type PeerStatus = z.infer<typeof peerStatus>;
export type ShareBody = z.input<typeof shareBody>;
export type ShareReply = z.infer<typeof shareReply>;
export type ScreenBody = z.input<typeof screenBody>;
export type AllowBody = z.input<typeof allowBody>;
export type HeldReply = z.infer<typeof heldReply>;
export type HubBody = z.input<typeof hubBody>;
export type RevokeAtHubBody = z.input<typeof revokeAtHubBody>;
export type InvitesReply = z.infer<typeof invitesReply>;
export type RemovedReply = z.infer<typeof removedReply>;
export type JoinBody = z.input<typeof joinBody>;
export type JoinReply = z.infer<typeof joinReply>;
export type SyncBody = z.input<typeof syncBody>;
export type SyncReply = z.infer<typeof syncReply>;
export type ResolveBody = z.input<typeof resolveBody>;
export type ResolveReply = z.infer<typeof resolveReply>;
