import { listed, RespoolError } from "@respool/model";
import type { InviteRow, Log } from "@respool/store";
import { addInvite, type Invitation, inviteUrls, nameIn } from "@respool/sync";
import type { Call } from "../call.ts";
import type { Engine } from "../engine.ts";
import { folderShared } from "../locate.ts";
import type { Scope } from "../scope.ts";
import { allowedPaths, findSecretFiles, type HeldPath, heldIn, release } from "./held.ts";

export interface Invite {
  id: string;
  readOnly: boolean;
  created: number;
}

export interface Shared {
  session: string;
  id: string;
  readOnly: boolean;
  url: string;
  sync: string;
  document: string;
  held: HeldPath[];
}

export interface Consent {
  /** Files and folders to send although they look like secrets. */
  allow?: string[];
  /** Share without the other files that do. */
  holdBack?: boolean;
}

export interface ShareRequest extends Consent {
  readOnly?: boolean;
  /** The address at which others reach this daemon. */
  base: string;
}

/** Captures, and makes an invite to the session. */
export async function share(
  scope: Scope,
  call: Call,
  { readOnly = false, base, ...consent }: ShareRequest,
): Promise<Shared> {
  const { engine, log } = scope;
  await prepareToShare(scope, call, consent);
  const { id, token } = await startSharing(scope, call, () => addInvite(engine.store, log.id, readOnly));
  return {
    session: log.id,
    id,
    readOnly,
    ...inviteUrls(base, token),
    document: documentOf(engine, log.id),
    held: heldIn(log),
  };
}

/** Captures, and folds the log into its documents. A private session needs a decision on each file that looks like a secret. */
export async function prepareToShare(scope: Scope, call: Call, { allow = [], holdBack }: Consent): Promise<void> {
  const { engine, log } = scope;
  const { store } = engine;
  for (const { folder } of store.folders.checkoutsOf(log.id)) {
    const other = store.shares.in(folder)?.session;
    if (other && other !== log.id) throw folderShared(store.folders.find(folder)?.dir ?? "", other);
  }
  const { held } = await findSecretFiles(scope, call, { allow });
  if (held.length > 0 && !holdBack && !store.shares.find(log.id)) throw secretsFound(held);
  await release(scope, allowedPaths(scope, allow), call.work);
  await (await engine.replica.documentsOf(log.id)).fold();
}

/** Adds an invite or a peer. With the first of them the session is shared. */
export async function startSharing<T>({ engine, log }: Scope, call: Call, add: () => T): Promise<T> {
  const { store } = engine;
  const added = store.transaction(() => {
    if (!store.shares.find(log.id)) store.shares.put({ session: log.id, author: call.author, paused: null });
    engine.screening.announce(log);
    return add();
  });
  await engine.following.attend(log);
  return added;
}

function secretsFound(held: readonly HeldPath[]): RespoolError {
  const paths = held.map(({ path }) => path);
  return new RespoolError(
    "SECRETS_FOUND",
    `The session's history has files that look like secrets: ${listed(paths, 100)}. No invite was made.`,
    "Send them with `respool share --allow <path>…`, or share without their content with `respool share --hold-back`.",
  );
}

export function invites({ engine, log }: Scope): { invites: Invite[] } {
  return {
    invites: engine.store.shares
      .invites(log.id)
      .map(({ id, readOnly, created }) => ({ id, readOnly: readOnly === 1, created })),
  };
}

/** Ends an invite, and the connections that use it. What its holders already have stays with them. */
export async function revoke({ engine, log }: Scope, id: string): Promise<{ id: string; shared: boolean }> {
  const { store } = engine;
  if (!store.shares.invites(log.id).some((invite) => invite.id === id)) {
    throw new RespoolError("NOT_FOUND", `The session has no invite "${id}".`, "`respool share --list` shows them.");
  }
  return { id, shared: await changeSharing(engine, log, () => store.shares.removeInvite(id)) };
}

/** What the holder of an invite needs in order to join. */
export function invitation(engine: Engine, { session, readOnly }: InviteRow): Invitation {
  return {
    session,
    document: documentOf(engine, session),
    readOnly: readOnly === 1,
    replica: { ...nameIn(engine.store, session, engine.name), instance: engine.instance },
  };
}

/** Removes an invite or a peer. With the last of them the session is private again. Gives whether it is still shared. */
export async function changeSharing(engine: Engine, log: Log, remove: () => void): Promise<boolean> {
  const { shares } = engine.store;
  const shared = engine.store.transaction(() => {
    remove();
    const remains = shares.invites(log.id).length > 0 || shares.peers(log.id).some(({ url }) => url !== null);
    if (!remains) shares.remove(log.id);
    return remains;
  });
  await engine.following.attend(log);
  return shared;
}

export function documentOf({ store }: Engine, session: string): string {
  return `automerge:${store.documents.of(session)[0]?.id}`;
}
