import { randomBytes } from "node:crypto";
import { hashOf, nameSchema, RespoolError } from "@respool/model";
import type { InviteRow, Store } from "@respool/store";
import { z } from "zod";
import type { ReplicaName } from "./frames.ts";
import { askPeer, failureIn } from "./replies.ts";

export const sessionIdSchema = z.string().regex(/^[0-9a-f]{20}$/);
export const documentUrlSchema = z.string().regex(/^automerge:[1-9A-HJ-NP-Za-km-z]{16,64}$/);

/** Why a peer cannot be reached, when waiting will not mend that. */
export const INVITE_REFUSED = "it refused the invite, which may have been revoked or expired";

/** What a daemon or a hub tells the holder of an invite. */
export const invitationSchema = z.object({
  session: sessionIdSchema,
  document: documentUrlSchema,
  readOnly: z.boolean(),
  /** The daemon that answers. `instance` is new with each start. */
  replica: z.object({ id: z.string().regex(/^\w{1,32}$/), name: nameSchema, instance: z.string() }),
});
export type Invitation = z.infer<typeof invitationSchema>;

/** How a session's peers know this replica: by who shared or joined it, and on which machine. */
export function nameIn(store: Store, session: string, { id, name }: ReplicaName, sharer?: string): ReplicaName {
  return { id, name: `${store.shares.find(session)?.author ?? sharer}@${name}`.slice(0, 200).toWellFormed() };
}

/** Makes an invite. Only its token's hash is kept, and the prefix marks it as a secret. Call in a transaction. */
export function addInvite(store: Store, session: string, readOnly: boolean): { id: string; token: string } {
  const [id, token] = [randomBytes(4).toString("hex"), `respool_${randomBytes(24).toString("base64url")}`];
  store.shares.addInvite({ id, session, tokenHash: hashOf(token), readOnly: Number(readOnly), created: Date.now() });
  return { id, token };
}

export function inviteOf(store: Store, token: string | undefined): InviteRow | undefined {
  return token === undefined ? undefined : store.shares.inviteWith(hashOf(token));
}

/** An invite's two URLs, under the address at which others reach the daemon. */
export function inviteUrls(base: string, token: string): { url: string; sync: string } {
  const root = base.replace(/\/+$/, "");
  return { url: `${root}/v1/invite?token=${token}`, sync: `${root.replace(/^http/, "ws")}/v1/sync?token=${token}` };
}

/** Asks the daemon that made an invite what it is for. Takes either of the invite's URLs. */
export async function fetchInvitation(invite: string): Promise<Invitation & { sync: string }> {
  const [, scheme, rest, token] =
    /^(?:http|ws)(s?):\/\/([^?#\s]+)\/v1\/(?:invite|sync)\?token=([\w-]+)$/.exec(invite.trim()) ?? [];
  const base = `http${scheme}://${rest}`;
  if (token === undefined || !URL.canParse(base)) throw badInvite("That is not the URL of an invite.");
  const hint = "Check that its daemon or hub runs, and listens where this machine can reach it (`--host`).";
  const { status, json } = await askPeer({ base, token, path: "/v1/invite", hint });
  const [invitation, failure] = [invitationSchema.safeParse(json), failureIn(json)];
  if (status === 401) throw badInvite(`${base} refused the invite, which may have been revoked or expired.`);
  if (failure?.code === "HUB_UNAVAILABLE") throw new RespoolError(failure.code, failure.message, failure.hint);
  if (!invitation.success) throw badInvite(`${base} answered ${status}, and not as a Respool daemon does.`);
  return { ...invitation.data, sync: inviteUrls(base, token).sync };
}

function badInvite(message: string): RespoolError {
  return new RespoolError(
    "BAD_INVITE",
    message,
    "Ask for the `url` that a new `respool share` prints, and quote it in the shell.",
  );
}
