import { RespoolError, systemCode } from "@respool/model";
import { fetchInvitation, HubClient, type HubInvite, inviteUrls, nameIn } from "@respool/sync";
import type { Call } from "../call.ts";
import type { Scope } from "../scope.ts";
import { heldIn } from "./held.ts";
import { type Consent, documentOf, prepareToShare, type Shared, startSharing } from "./share.ts";

export interface AtHub {
  via: string;
  hubToken: string;
}

export interface ViaRequest extends Consent, Partial<AtHub> {
  readOnly?: boolean;
  ttl?: number;
  base?: string;
}

/** Publishes the session at a hub, which becomes its peer. The invite is made once the hub holds everything. */
export async function shareVia(
  scope: Scope,
  call: Call,
  request: ViaRequest,
): Promise<Shared & { expires: number | null }> {
  const { engine, log } = scope;
  const { via, hubToken, readOnly = false, ttl, base } = request;
  if (via === undefined || hubToken === undefined || base !== undefined) {
    const message = "An invite through a hub needs `via` and `hubToken`, and takes no `base`.";
    throw new RespoolError("BAD_REQUEST", message, "`ttl` too is only for a hub's invites.");
  }
  const paused = engine.store.shares.find(log.id)?.paused;
  if (paused) throw new RespoolError("PAUSED", `The session is paused here: ${paused}.`, "Run `respool sync` first.");
  const hub = new HubClient(via, hubToken, log.id);
  await prepareToShare(scope, call, request);
  const document = documentOf(engine, log.id);
  const { hub: id } = await hub.publish(document);
  await enlist(scope, call, hub, id);
  await deliver(scope, call, id, hub.base);
  const { id: invite, token, expires } = await hub.invite({ readOnly, ttl });
  return {
    session: log.id,
    id: invite,
    readOnly,
    ...inviteUrls(hub.base, token),
    document,
    expires,
    held: heldIn(log),
  };
}

export async function hubInvites({ log }: Scope, { via, hubToken }: AtHub): Promise<{ invites: HubInvite[] }> {
  return { invites: await new HubClient(via, hubToken, log.id).invites() };
}

export async function revokeAtHub(
  { engine, log }: Scope,
  { via, hubToken, invite }: AtHub & { invite: string },
): Promise<{ id: string; shared: boolean }> {
  await new HubClient(via, hubToken, log.id).revoke(invite);
  return { id: invite, shared: engine.store.shares.find(log.id) !== undefined };
}

/** Has this daemon connect by an invite of its own, which never expires. So the hub's token need not be kept. */
async function enlist(scope: Scope, call: Call, hub: HubClient, id: string): Promise<void> {
  const { engine, log } = scope;
  const { shares } = engine.store;
  const address = inviteUrls(hub.base, "").sync;
  const known = shares.peer(log.id, id);
  if (known?.url?.startsWith(address) && !known.readOnly && (await isValid(known.url))) return;
  const label = nameIn(engine.store, log.id, engine.name, call.author).name;
  const url = inviteUrls(hub.base, (await hub.invite({ label })).token).sync;
  await startSharing(scope, call, () => {
    // A hub that has lost its store comes back with another id.
    for (const peer of shares.peers(log.id)) if (peer.url?.startsWith(address)) shares.removePeer(log.id, peer.id);
    shares.putPeer({ session: log.id, id, name: "hub", url, invite: null, readOnly: 0, holds: [], seen: null });
  });
}

async function isValid(invite: string): Promise<boolean> {
  try {
    return Boolean(await fetchInvitation(invite));
  } catch (error) {
    if (systemCode(error) === "BAD_INVITE") return false;
    throw error;
  }
}

async function deliver({ engine, log }: Scope, { work }: Call, id: string, base: string): Promise<void> {
  const network = await engine.replica.network();
  await engine.screening.catchUp(log);
  await network.connect(log.id, work);
  const settled = await network.settle(log.id, work);
  if (settled.includes(id)) return;
  const { problem = "it closed the connection" } = (await network.peers(log.id)).find((peer) => peer.id === id) ?? {};
  const hint = "No invite was made. Run this again once that is mended.";
  throw new RespoolError(
    "PEER_FAILED",
    `The hub at ${base} has not taken the session: ${problem.replace(/\.+$/, "")}.`,
    hint,
  );
}
