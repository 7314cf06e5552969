import { LIMITS, nameSchema } from "@respool/model";
import { z } from "zod";
import { documentUrlSchema } from "../invites.ts";

export const publishBody = z.strictObject({ document: documentUrlSchema });
export const hubSession = z.object({
  id: z.string(),
  /** Both in bytes. */
  size: z.number(),
  quota: z.number(),
  created: z.number(),
  active: z.number(),
});
/** `hub` is the id that all hubs on one database have. */
export const publishReply = hubSession.extend({ hub: z.string().regex(/^\w{1,32}$/) });

export const inviteBody = z.strictObject({
  readOnly: z.boolean().optional(),
  /** Seconds until it expires. */
  ttl: z.number().positive().max(LIMITS.inviteSeconds).optional(),
  label: nameSchema.optional(),
});
export const hubInvite = z.object({
  id: z.string().regex(/^\w{1,32}$/),
  readOnly: z.boolean(),
  created: z.number(),
  expires: z.number().nullable(),
  label: nameSchema.nullable(),
});
export const inviteReply = hubInvite.extend({ token: z.string().regex(/^[\w-]{1,200}$/) });
export const invitesReply = z.object({ invites: z.array(hubInvite) });

export type HubSession = z.infer<typeof hubSession>;
export type HubInvite = z.infer<typeof hubInvite>;
export type InviteRequest = z.infer<typeof inviteBody>;
