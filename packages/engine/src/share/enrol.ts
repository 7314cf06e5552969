import type { Folder } from "@respool/checkout";
import { EMPTY_TREE, RespoolError } from "@respool/model";
import type { Log } from "@respool/store";
import { hold, type Invitation } from "@respool/sync";
import { type Call, OUTSIDE } from "../call.ts";
import type { Engine } from "../engine.ts";
import { folderShared } from "../locate.ts";
import { advanceCheckout, advanceFolder, observe } from "../record/capture.ts";
import { Scope } from "../scope.ts";
import { holdOn } from "./hold.ts";

/** The first step of a join: remembers the session and its peer. The folder's files join the holdings, so that none is transferred, unless they look like secrets. */
export async function enrol(
  engine: Engine,
  call: Call,
  folder: Folder,
  invitation: Invitation & { sync: string },
  isOurs: boolean,
): Promise<Log> {
  const { store } = engine;
  const { session, replica, sync: url, readOnly } = invitation;
  const other = store.shares.in(folder.id)?.session;
  if (other && other !== session) throw folderShared(folder.dir, other);
  const root = await requireRoot(engine, invitation);

  const checkout = store.folders.checkout(session, folder.id);
  const tree = await folder.observe(call.work);
  const log = store.transaction(() => {
    const log = store.sessions.find(session) ?? store.sessions.create(session);
    if (!store.documents.find(root)) store.documents.put({ id: root, session, heads: "" });
    if (!checkout) advanceFolder({ engine, log }, folder, tree, OUTSIDE);
    return log;
  });
  call.work.begin("Looking for secrets");
  const harmless = checkout ? [] : await engine.screening.harmlessIn(log, tree, call.work);
  call.work.begin("Listing files");
  await hold(store, log, harmless, call.work);
  store.transaction(() => {
    const share = store.shares.find(session);
    store.shares.put({ session, author: share?.author ?? call.author, paused: holdOn(share) });
    const holds = store.shares.peer(session, replica.id)?.holds ?? [];
    const peer = { session, id: replica.id, name: replica.name, url, invite: null, readOnly: Number(readOnly) };
    if (!isOurs) store.shares.putPeer({ ...peer, holds, seen: null });
  });

  if (checkout) {
    const scope = new Scope(engine, log, checkout.branch, folder);
    // Whoever joins again in an emptied folder wants its files back, so they count as unwritten and not as deleted.
    // Any other change is captured now, where it can still pause the session.
    if (tree === EMPTY_TREE) store.transaction(() => advanceCheckout(scope, folder, tree, OUTSIDE));
    else store.transaction((await observe(scope, folder, call)).record);
  }
  return log;
}

/** The id of the invite's document. Only a replica of a session knows it, so an invite cannot claim one that is private here. */
async function requireRoot({ store, replica }: Engine, { session, document }: Invitation): Promise<string> {
  const root = document.slice("automerge:".length);
  const isKnown = store.sessions.find(session) !== undefined;
  if (isKnown) await (await replica.documentsOf(session)).fold();
  if (isKnown ? store.documents.of(session)[0]?.id === root : !store.documents.find(root)) return root;
  throw new RespoolError(
    "BAD_INVITE",
    `The invite's document is not that of session ${session}.`,
    "Ask for a new invite.",
  );
}
